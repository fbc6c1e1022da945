import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { of, tap } from 'rxjs';
import { ApiError } from 'rxkube';
import { Pod, Secret } from 'rxkube/kinds';
import { mutating, validating } from 'rxkube/webhooks';
import { noteRoundedIntegers } from '../../../src/model/largeIntegers.js';
import { jsonPatch } from '../../../src/testing/memory/patch/jsonPatch.js';
import { everythingIn } from '../../support/failures.js';
import { judge, pod } from './reviews.js';

describe('a mutator', () => {
  const side = { name: 'side', image: 'side:1' };

  it.each<[string, (draft) => unknown, object[] | undefined]>([
    ['nothing, and returns the reply to a request', async () => Object.freeze(pod({}, { name: 'other' })), undefined],
    ['nothing', (draft) => (draft.metadata.name = 'web'), undefined],
    [
      'a new map',
      (draft) => (draft.metadata.labels = { a: 'b' }),
      [{ op: 'add', path: '/metadata/labels', value: { a: 'b' } }],
    ],
    ['a key with a slash', (draft) => (draft.spec['a/b~'] = 1), [{ op: 'add', path: '/spec/a~1b~0', value: 1 }]],
    [
      'a field set to undefined',
      (draft) => (draft.spec.containers = undefined),
      [{ op: 'remove', path: '/spec/containers' }],
    ],
    [
      'a field of an item',
      (draft) => (draft.spec.containers[0].image = 'app:2'),
      [{ op: 'add', path: '/spec/containers/0/image', value: 'app:2' }],
    ],
    [
      'an item before a changed one',
      (draft) => draft.spec.containers.unshift(side) && delete draft.spec.containers[1].image,
      [
        { op: 'add', path: '/spec/containers/0', value: side },
        { op: 'remove', path: '/spec/containers/1/image' },
      ],
    ],
    [
      'a field after an await',
      async (draft) => (draft.spec.priority = await Promise.resolve(1)),
      [{ op: 'add', path: '/spec/priority', value: 1 }],
    ],
    [
      'a map into a Date, and adds an item that is undefined',
      (draft) => [(draft.spec.unknown = new Date(0)), draft.spec.containers.push(undefined)],
      [
        { op: 'add', path: '/spec/containers/1', value: null },
        { op: 'add', path: '/spec/unknown', value: '1970-01-01T00:00:00.000Z' },
      ],
    ],
  ])('that changes %s sends that alone', async (_, recipe, expected) => {
    const { result, response, patch } = await judge(mutating(Pod, recipe), pod({ unknown: { field: 1 } }));
    expect([result, response.allowed, patch]).toEqual([expected ? 'patched' : 'allowed', true, expected]);
  });

  it('sends a patch that makes just what the recipe made, whatever it does to a list', async () => {
    const item = fc.oneof(
      fc.nat(3),
      fc.record({ name: fc.constantFrom('a', 'b'), ports: fc.array(fc.nat(2), { maxLength: 3 }) }),
    );
    const edit = fc.record({ how: fc.constantFrom('insert', 'remove', 'change', 'reverse'), at: fc.nat(5), item });
    const change = (object, edits) => {
      for (const { how, at, item } of edits) {
        const { list } = object.spec;
        if (how === 'reverse') list.reverse();
        else if (how === 'change' && list[at]?.ports) list[at].ports.unshift(at);
        else list.splice(at, how === 'insert' ? 0 : 1, ...(how === 'remove' ? [] : [structuredClone(item)]));
      }
    };
    const property = fc.asyncProperty(
      fc.array(item, { maxLength: 6 }),
      fc.array(edit, { maxLength: 5 }),
      async (list, edits) => {
        const [before, expected] = [0, 1].map(() => JSON.parse(JSON.stringify(pod({ list }))));
        change(expected, edits);
        const { patch = [] } = await judge(
          mutating(Pod, (draft) => change(draft, edits)),
          before,
        );
        expect(jsonPatch(before, patch)).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 14, numRuns: 500 });
  });

  it('leaves a 64-bit integer on the server, and cannot copy one that was rounded', async () => {
    const text = '{"list":[{"id":9007199254740993}]}';
    noteRoundedIntegers(text);
    const run = (recipe) => judge(mutating(Pod, recipe), pod(JSON.parse(text)));
    expect((await run(({ spec }) => spec.list.unshift({}))).patch).toEqual([
      { op: 'add', path: '/spec/list/0', value: {} },
    ]);
    expect((await run(({ spec }) => (spec.id = spec.list[0].id))).response.status!.message).toContain('rounded');
  });

  it('can deny, and then sends no patch', async () => {
    const hook = mutating(Pod, (draft, { deny }) => deny((draft.spec!.nodeName = 'no node is free')));
    expect((await judge(hook, pod())).response).toEqual({
      uid: 'u1',
      allowed: false,
      status: { code: 403, reason: 'Forbidden', message: 'no node is free' },
    });
  });

  it('fails when it returns a new object in place of changing its draft', async () => {
    const { response } = await judge(
      mutating(Pod, (draft) => ({ ...draft, spec: {} })),
      pod(),
    );
    expect(response.status).toMatchObject({ code: 500, message: expect.stringContaining('must change its draft') });
  });

  it('cannot change the kind', async () => {
    const { response } = await judge(
      mutating(Pod, (draft: any) => (draft.apiVersion = 'v2')),
      pod(),
    );
    expect(response.status).toMatchObject({ code: 500, message: expect.stringContaining('cannot change apiVersion') });
  });
});

describe('a validator', () => {
  it('sends all its denials as causes, with its warnings on one line each', async () => {
    const hook = validating(Pod, (_, { deny, warn }) => {
      deny('spec.a', 'is wrong');
      warn('two\nlines');
      deny('and so is the rest');
    });
    const causes = [
      { reason: 'FieldValueInvalid', field: 'spec.a', message: 'is wrong' },
      { reason: 'FieldValueInvalid', message: 'and so is the rest' },
    ];
    const details = { group: '', kind: 'Pod', name: 'web', causes };
    expect((await judge(hook, pod())).response).toEqual({
      uid: 'u1',
      allowed: false,
      status: { code: 422, reason: 'Invalid', message: 'spec.a: is wrong; and so is the rest', details },
      warnings: ['two lines'],
    });
  });

  it('gets the stored object and its name for a DELETE that names none', async () => {
    let given;
    const hook = validating(Pod, (...all) => (given = all), { operations: ['DELETE'] });
    await judge(hook, null, { operation: 'DELETE', name: '', oldObject: pod() });
    expect(given).toMatchObject([pod(), { operation: 'DELETE', name: 'web', old: pod(), dryRun: false }]);
    expect(Object.isFrozen(given[0].spec.containers)).toBe(true);
  });

  it('is told of a dry run that an eviction asks for in its body', async () => {
    const eviction = { kind: 'Eviction', metadata: { name: 'web' }, deleteOptions: { dryRun: ['All'] } };
    const hook = validating(Pod, (_, { dryRun, warn }) => warn(String(dryRun)), { subresources: ['eviction'] });
    expect((await judge(hook, eviction, { subResource: 'eviction' })).response.warnings).toEqual(['true']);
  });

  it('is logged when it denies after it has returned', async () => {
    let denyLater;
    const { result, logger } = await judge(
      validating(Pod, (_, { deny }) => void (denyLater = deny)),
      pod(),
    );
    denyLater('no');
    expect([result, logger.complaints()]).toEqual([
      'allowed',
      [expect.stringMatching(/^error: hook called deny after/)],
    ]);
  });

  it('may return an Observable, which is run to its end', async () => {
    const hook = validating(Pod, (_, { deny }) => of('late').pipe(tap((message) => deny(message))));
    expect((await judge(hook, pod())).result).toBe('denied');
  });
});

describe.each([mutating, validating])('%p', (hookOf: any) => {
  const denying = hookOf(Pod, (_, { deny }) => deny('no'));

  it.each([
    ['removes a finalizer', pod({}, { finalizers: ['b'], managedFields: [{}] }), 'allowed'],
    ['removes the last finalizers', pod(), 'allowed'],
    ['removes one and changes the spec', pod({ priority: 1 }, { finalizers: ['b'] }), 'denied'],
    ['removes one and adds a label', pod({}, { finalizers: ['b'], labels: { a: 'b' } }), 'denied'],
    ['removes two and adds one', pod({}, { finalizers: ['c'] }), 'denied'],
    ['changes nothing', pod({}, { finalizers: ['a', 'b'] }), 'denied'],
  ])('has an update that %s %s', async (_, object, result) => {
    const oldObject = pod({}, { finalizers: ['a', 'b'] });
    expect((await judge(denying, object, { operation: 'UPDATE', oldObject })).result).toBe(result);
  });

  it.each([404, 429])('denies with a 500, and logs it, when the hook throws a %i', async (code) => {
    const error = new ApiError({ code, cluster: 'c', verb: 'get', path: '/p', retryAfter: 1000 });
    const verdict = await judge(
      hookOf(Pod, () => Promise.reject(error)),
      pod(),
    );
    expect(verdict).toMatchObject({ result: 'failed', error, response: { allowed: false } });
    expect(verdict.response.status).toEqual({
      code: 500,
      reason: 'InternalError',
      message: `the hook failed: ${error.message}`,
    });
    expect(verdict.logger.entries).toMatchObject([
      { level: 'error', err: error, hook: 'test', object: 'Pod shop/web' },
    ]);
  });

  it.each<[string, (text) => unknown]>([
    ['a parser', (text) => JSON.parse(text)],
    ['a cause and a field', (text) => Promise.reject(Object.assign(new Error('bad', { cause: text }), { text }))],
    ['a message that looks like a stack', (text) => Promise.reject(new TypeError(`bad\n    at ${text} (file:1:1)`))],
    ['a plain string', (text) => Promise.reject(text)],
  ])('shows nothing of a Secret that an error quotes through %s', async (_, fail) => {
    const secret = { kind: 'Secret', metadata: { name: 's' }, data: { password: btoa('hunter2') } };
    const verdict = await judge(
      hookOf(Secret, ({ data }) => fail(atob(data.password))),
      secret,
    );
    expect(verdict.response.status!.message).toMatch(
      /Error, whose message is not shown because the object is a Secret/,
    );
    expect(everythingIn(verdict)).not.toContain('hunter2');
  });
});
