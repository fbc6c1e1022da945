import { describe, expect, test } from '@jest/globals';
import { VirtualTimeScheduler } from 'rxjs';
import { ConfigMap, CoreEvent, Event, HorizontalPodAutoscaler, Secret } from '../../../src/kinds/index.js';
import { fixture } from '../../../src/testing/memory/index.js';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { bodyOf } from '../../conformance/client.js';
import { Widget } from '../../conformance/kinds.js';

function serverWith(...objects: object[]) {
  const scheduler = new VirtualTimeScheduler();
  const server = new MemoryServer({ objects, scheduler });
  const send = (request): any => server.handle({ kind: Widget, namespace: 'default', ...request });
  const create = (name: string, content = {}) => send({ verb: 'create', body: bodyOf(Widget, name, content) });
  const watch = (query = {}, onFrame = (_frame: any) => {}) => {
    const frames: any[] = [];
    server.watch({ verb: 'watch', kind: Widget, query }).subscribe((frame) => {
      if (frame.type === 'OPENED') return;
      onFrame(frame);
      frames.push(frame);
    });
    return frames;
  };
  return { server, scheduler, send, create, watch };
}
const namesIn = (frames) => frames.map(({ object }) => object.metadata.name);

test('a write from inside a watch’s callback reaches every watch after the event that caused it', () => {
  const { create, watch } = serverWith();
  const writing = watch({}, ({ object }) => object.metadata.name === 'a' && create('b'));
  const other = watch();
  create('a');
  expect([writing, other].map(namesIn)).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ]);
});

test('a long chain of such writes, and of owners, does not grow the stack', () => {
  const { server, create, send, watch } = serverWith();
  watch(
    {},
    ({
      type,
      object: {
        apiVersion,
        kind,
        metadata: { name, uid },
      },
    }) => {
      if (type === 'ADDED' && Number(name) < 3000)
        create(`${Number(name) + 1}`, { metadata: { ownerReferences: [{ apiVersion, kind, name, uid }] } });
    },
  );
  create('1');
  expect(server.objects().size).toBe(3000);
  send({ verb: 'delete', name: '1' });
  expect(server.objects().size).toBe(0);
});

test('bodies, replies and events are the caller’s own to change', () => {
  const { create, send, watch } = serverWith();
  const [first, second] = [watch({}, ({ object }) => object.spec.list.push('event')), watch()];
  const spec = { list: ['sent'] };
  create('a', { spec }).body.spec.list.push('reply');
  spec.list.push('body');
  send({ verb: 'list' }).body.items[0].spec.list.push('list');
  expect(first[0].object.spec.list).toEqual(['sent', 'event']);
  expect([second[0].object.spec, send({ verb: 'get', name: 'a' }).body.spec]).toEqual([
    { list: ['sent'] },
    { list: ['sent'] },
  ]);
});

test('a watch gets a bookmark a minute after a change that it did not see, and none while nothing changes', () => {
  const { scheduler, create, watch } = serverWith();
  const frames = watch({ labelSelector: 'a', allowWatchBookmarks: 'true' });
  const { resourceVersion } = create('a').body.metadata;
  scheduler.flush();
  expect([scheduler.now(), frames]).toMatchObject([
    60_000,
    [{ type: 'BOOKMARK', object: { metadata: { resourceVersion } } }],
  ]);
});

test('a page token expires with the history', () => {
  const { server, send } = serverWith(...['a', 'b'].map((name) => fixture(Widget, { metadata: { name } })));
  const query = { limit: '1', continue: send({ verb: 'list', query: { limit: '1' } }).body.metadata.continue };
  expect(send({ verb: 'list', query }).code).toBe(200);
  server.expireHistory();
  expect(send({ verb: 'list', query }).body).toMatchObject({ code: 410, reason: 'Expired' });
});

test('history is bounded: the last 10,000 changes of a kind can be replayed, and older ones expire', () => {
  const { send, watch } = serverWith(fixture(Widget, { metadata: { name: 'a' } }));
  for (let spec = 0; spec < 20_000; spec++) send({ verb: 'patch', name: 'a', body: { spec } });
  expect(watch({ resourceVersion: '10001' })).toHaveLength(10_000);
  expect(watch({ resourceVersion: '10000' })).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
});

describe('what is not modelled fails with 501 and says so', () => {
  const review = {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'TokenReview',
    plural: 'tokenreviews',
    namespaced: false,
  };
  const firstVersion = { ...HorizontalPodAutoscaler, apiVersion: 'autoscaling/v1' };

  test.each([
    ['the subresource "token"', { verb: 'create', name: 'widget', subresource: 'token' }],
    ['the subresource "scale" of a kind without a definition', { verb: 'get', name: 'widget', subresource: 'scale' }],
    ['a patch without a name', { verb: 'patch' }],
    ['the query parameter "fieldValidation"', { verb: 'create', query: { fieldValidation: 'Strict' } }],
    ['orphanDependents', { verb: 'delete', name: 'widget', body: { orphanDependents: true } }],
    ['TokenReview', { verb: 'create', kind: review, namespace: undefined }],
    ['the conversion of a HorizontalPodAutoscaler', { verb: 'list', kind: firstVersion }],
    ['changing through events.k8s.io/v1 the Event', { verb: 'patch', kind: Event, name: 'event', body: {} }],
    [
      '$setElementOrder',
      {
        verb: 'patch',
        patchType: 'strategic',
        kind: ConfigMap,
        name: 'configmap',
        body: { metadata: { '$setElementOrder/finalizers': [] } },
      },
    ],
    ['a kind with two scopes', { verb: 'list', kind: { ...Widget, namespaced: false }, namespace: undefined }],
  ])('%s', (what, request) => {
    const { send } = serverWith(
      ...[Widget, ConfigMap, CoreEvent, HorizontalPodAutoscaler].map((kind) => fixture(kind)),
    );
    expect(send(request).body).toMatchObject({ code: 501, message: expect.stringContaining(`does not model ${what}`) });
  });

  test('a streaming list', () => {
    expect(serverWith().watch({ sendInitialEvents: 'true' })).toMatchObject([
      { type: 'REFUSED', reply: { code: 501 } },
    ]);
  });
});

test.each([
  ['create', undefined],
  ['update', undefined],
  ['patch', 'merge'],
  ['patch', 'strategic'],
  ['patch', 'apply'],
])('a refused %s %s never quotes a Secret’s data', (verb, patchType) => {
  const { send } = serverWith(fixture(Secret));
  const body = bodyOf(Secret, 'secret', { data: { a: 'hunter2!' } });
  const reply = send({
    verb,
    patchType,
    kind: Secret,
    name: verb === 'create' ? undefined : 'secret',
    query: { fieldManager: 'me' },
    body,
  });
  expect(reply.body.message).toContain('data.a must be base64');
  expect(JSON.stringify(reply)).not.toContain('hunter2');
});

test.each(
  [
    null,
    'text',
    1,
    [],
    [1],
    { metadata: 1 },
    { metadata: { labels: [] } },
    { metadata: { name: 'widget', managedFields: [{ operation: 'Apply', fieldsV1: 1 }] } },
  ].map((body) => [body]),
)('the malformed body %j is answered, not thrown', (body) => {
  for (const kind of [Widget, ConfigMap]) {
    const { send } = serverWith(fixture(kind, { metadata: { name: 'widget' } }));
    const whole =
      typeof body === 'object' && body && !Array.isArray(body) ? { ...bodyOf(kind, 'widget'), ...body } : body;
    const patches = ['merge', 'json', 'strategic', 'apply'].map((patchType) => ({ verb: 'patch', patchType }));
    for (const request of [{ verb: 'create', name: undefined }, { verb: 'update' }, ...patches]) {
      expect(
        send({ kind, name: 'widget', body: whole, query: { fieldManager: 'me' }, ...request }).code,
      ).toBeGreaterThanOrEqual(200);
    }
  }
});
