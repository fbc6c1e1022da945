import { describe, expect, test } from '@jest/globals';
import { evict, exec, request, scale } from 'rxkube';
import { ConfigMap, Deployment, Namespace, Pod } from 'rxkube/kinds';
import { eventually } from '../../support/eventually.js';
import { failureOf } from '../../support/failures.js';
import { Ticket, type Stage } from './stage.js';

/** When hooks are called, what they are given, and what comes of their answers. */
export function admissionRules(stage: Stage): void {
  const { at, last } = stage;
  const ticket = (name = 'a', spec: object = {}, metadata = {}, options = {}) =>
    stage.cluster.create(Ticket, { metadata: { ...at(name), ...metadata }, spec: { seats: 1, ...spec } }, options);
  const stored = (name = 'a') => stage.cluster.get(Ticket, at(name));
  const called = () => stage.heard.splice(0).map(({ hook }) => hook);
  const pathOf = (name: string) => `/apis/${Ticket.apiVersion}/namespaces/${stage.namespace}/tickets/${name}`;
  const once = (work: () => unknown) => {
    let done = false;
    return async () => void (done || ((done = true), await work()));
  };

  describe('the order', () => {
    test('mutators run in order, and validators after them', async () => {
      stage.script.first = (draft) => void (draft.spec.note ??= 'first');
      await ticket();
      expect(last('second').object.spec.note).toBe('first');
      expect(called()).toEqual(['first', 'second', 'check']);
    });

    test('a mutator gets an object that is pruned and defaulted, but not validated', async () => {
      stage.script.first = (draft) => void (draft.spec.seats = 2);
      expect((await ticket('a', { seats: 'many', stray: true })).spec).toEqual({ seats: 2, tier: 'basic' });
      expect(last('first').object.spec).toEqual({ seats: 'many', tier: 'basic' });
    });

    test('what a mutator makes is pruned and defaulted again', async () => {
      stage.script.second = (draft) => void (draft.spec = { seats: 1, stray: true });
      expect((await ticket('a', { tier: 'gold' })).spec).toEqual({ seats: 1, tier: 'basic' });
    });

    test('what a mutator makes must pass the CEL rules, or no validator is called', async () => {
      stage.script.first = (draft) => void (draft.spec.seats = 11);
      expect(await failureOf(ticket())).toMatchObject({ code: 422, message: expect.stringContaining('too many') });
      expect(called()).toEqual(['first', 'second']);
    });

    test('a mutator that asks for it is called once more when a later one changes the object', async () => {
      stage.script.second = (draft) => void (draft.spec.note = 'second');
      stage.script.first = (draft) => void (draft.spec.seats += 1);
      expect((await ticket()).spec.seats).toBe(3);
      expect(called()).toEqual(['first', 'second', 'first', 'check']);
    });

    test('a mutator that denies ends the write', async () => {
      stage.script.first = (_, { deny }) => deny('no');
      expect((await failureOf(ticket())).code).toBe(403);
      expect(called()).toEqual(['first']);
    });

    test('validators hear of a create before it is found that the name is taken', async () => {
      await ticket();
      called();
      expect((await failureOf(ticket())).reason).toBe('AlreadyExists');
      expect(called()).toContain('check');
    });
  });

  describe('mutations', () => {
    test('nobody owns what a mutator adds', async () => {
      stage.script.first = (draft) => void (draft.spec.note = 'added');
      await stage.cluster.apply(Ticket, { metadata: at('a'), spec: { seats: 1 } }, { fieldManager: 'me' });
      const { metadata, spec } = (await request(stage.cluster, { path: pathOf('a') })) as any;
      expect(spec.note).toBe('added');
      expect(metadata.managedFields.map(({ fieldsV1 }) => fieldsV1)).toEqual([{ 'f:spec': { 'f:seats': {} } }]);
    });

    test('a write that a mutator undoes changes nothing', async () => {
      stage.script.first = (draft) => void (draft.spec.seats = 1);
      const before = await ticket('a', {}, {}, { fieldManager: 'me' });
      const after = await stage.cluster.patch(Ticket, at('a'), { spec: { seats: 2 } }, { fieldManager: 'me' });
      expect(after.metadata).toEqual(before.metadata);
    });

    test('a mutator may name a new object', async () => {
      stage.script.first = (draft) => void (draft.metadata.name = 'b');
      expect((await ticket()).metadata.name).toBe('b');
    });

    test('a mutator cannot rename a stored object', async () => {
      await ticket();
      stage.script.first = (draft) => void (draft.metadata.name = 'b');
      expect((await failureOf(stage.cluster.patch(Ticket, at('a'), { spec: { seats: 2 } }))).code).toBe(422);
    });

    test('a mutator cannot move an object to another namespace', async () => {
      stage.script.first = (draft) => void (draft.metadata.namespace = 'default');
      expect((await failureOf(ticket())).code).toBe(400);
    });

    test('a value of the wrong type in a built-in kind is a 500', async () => {
      stage.script['mutate-map'] = (draft) => void (draft.data = { count: 1 });
      expect((await failureOf(stage.cluster.create(ConfigMap, { metadata: at('a') }))).code).toBe(500);
    });
  });

  describe('operations', () => {
    test('with generateName a mutator gets no name and no uid, and a validator gets both', async () => {
      const { name, uid } = (await ticket('', {}, { name: undefined, generateName: 'made-' })).metadata;
      expect([last('first').name, last('first').object.metadata.uid]).toEqual([undefined, undefined]);
      expect(last('check')).toMatchObject({ operation: 'CREATE', name, object: { metadata: { name, uid } } });
    });

    test('an apply is a CREATE and then an UPDATE, with its field manager', async () => {
      const apply = (seats) =>
        stage.cluster.apply(Ticket, { metadata: at('a'), spec: { seats } }, { fieldManager: 'me' });
      await apply(1);
      expect(last('check')).toMatchObject({
        operation: 'CREATE',
        options: { kind: 'CreateOptions', fieldManager: 'me' },
      });
      await apply(2);
      expect(last('check')).toMatchObject({
        operation: 'UPDATE',
        old: { spec: { seats: 1 } },
        options: { kind: 'UpdateOptions' },
      });
    });

    test('a patch that changes nothing is still admitted', async () => {
      await ticket();
      await stage.cluster.patch(Ticket, at('a'), {});
      expect(last('check').operation).toBe('UPDATE');
    });

    test('a dry run is admitted as one, and shows what the mutators did', async () => {
      stage.script.first = (draft) => void (draft.spec.note = 'added');
      expect((await ticket('a', {}, {}, { dryRun: true })).spec.note).toBe('added');
      expect([last('check').dryRun, await stored()]).toEqual([true, undefined]);
    });

    test('a validator can refuse a delete', async () => {
      await ticket();
      stage.script.check = (_, { deny }) => deny('stays');
      expect((await failureOf(stage.cluster.delete(Ticket, at('a')))).code).toBe(403);
      expect(last('check')).toMatchObject({ operation: 'DELETE', name: 'a' });
      expect(await stored()).toBeDefined();
    });

    test('the delete of a missing object calls no hook', async () => {
      await stage.cluster.delete(Ticket, at('a'));
      expect(called()).toEqual([]);
    });

    test('the delete of a collection is admitted object by object, and stops at a refusal', async () => {
      for (const name of ['a', 'b', 'c']) await ticket(name);
      stage.script.check = (_, { name, deny }) => name === 'b' && deny('stays');
      expect((await failureOf(request(stage.cluster, { verb: 'delete', path: pathOf('').slice(0, -1) }))).code).toBe(
        403,
      );
      expect([await stored('a'), (await stored('b'))?.kind, (await stored('c'))?.kind]).toEqual([
        undefined,
        'Ticket',
        'Ticket',
      ]);
    });

    test('the removal of the last finalizer calls no hook, and is no second DELETE', async () => {
      await ticket('a', {}, { finalizers: ['example.com/keep'] });
      await stage.cluster.delete(Ticket, at('a'));
      called();
      await stage.cluster.patch(Ticket, at('a'), { metadata: { finalizers: null } });
      expect([called(), await stored()]).toEqual([[], undefined]);
    });
  });

  describe('subresources', () => {
    const pod = () =>
      stage.cluster.create(Pod, { metadata: at('web'), spec: { containers: [{ name: 'app', image: 'none' }] } });

    test('a write of the status goes to the hooks for that, with the whole object', async () => {
      const created = await ticket();
      called();
      stage.script['mutate-part'] = (draft) => void (draft.status.sold = 2);
      expect((await stage.cluster.patchStatus(Ticket, created, { sold: 1 })).status).toEqual({ sold: 2 });
      expect(last('check-part')).toMatchObject({ subresource: 'status', object: { spec: { seats: 1 } } });
      expect(called()).not.toContain('check');
    });

    test('scaling goes to the hooks for that, with a Scale', async () => {
      await ticket();
      called();
      stage.script['mutate-part'] = (draft) => void (draft.spec.replicas = 4);
      await scale(stage.cluster, Ticket, at('a'), 3);
      expect(last('check-part')).toMatchObject({
        object: { kind: 'Scale', spec: { replicas: 4 } },
        old: { spec: { replicas: 1 } },
      });
      expect(called()).not.toContain('check');
      expect((await stored())!.spec.seats).toBe(4);
    });

    test('a validator can refuse the scaling of a built-in kind', async () => {
      const labels = { app: 'web' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'none' }] } };
      await stage.cluster.create(Deployment, {
        metadata: at('web'),
        spec: { selector: { matchLabels: labels }, template },
      });
      stage.script['check-scale'] = (_, { deny }) => deny('no');
      expect((await failureOf(scale(stage.cluster, Deployment, at('web'), 3))).code).toBe(403);
    });

    test('an eviction is a CREATE of an Eviction, and no DELETE', async () => {
      await pod();
      called();
      await evict(stage.cluster, at('web'));
      expect(stage.heard).toMatchObject([
        { operation: 'CREATE', subresource: 'eviction', object: { kind: 'Eviction' } },
      ]);
    });

    test('a command is a CONNECT, which a validator can refuse', async () => {
      await pod();
      stage.script['check-pod'] = (_, { deny }) => deny('no commands');
      expect((await failureOf(exec(stage.cluster, at('web'), ['ls', '/'], { container: 'app' }))).code).toBe(403);
      expect(last('check-pod')).toMatchObject({
        operation: 'CONNECT',
        name: 'web',
        object: { kind: 'PodExecOptions', command: ['ls', '/'] },
      });
    });
  });

  describe('selectors', () => {
    test('an object selector matches the object before or after the write', async () => {
      const label = async (watched: string | null) => {
        await stage.cluster.patch(Ticket, at('a'), { metadata: { labels: { watched } } });
        return called().includes('labelled');
      };
      await ticket();
      expect([await label('no'), await label('yes'), await label(null)]).toEqual([false, true, true]);
    });

    test('an object selector sees the labels that a mutator adds', async () => {
      stage.script.second = (draft) => void (draft.metadata.labels = { watched: 'yes' });
      await ticket();
      expect(called()).toContain('labelled');
    });

    test("a namespace selector reads the namespace's labels, and a Namespace's own", async () => {
      await ticket();
      expect(called()).not.toContain('guarded');
      await stage.cluster.patch(Namespace, { name: stage.namespace }, { metadata: { labels: { guarded: 'yes' } } });
      expect(called()).toContain('check-namespace');
      await eventually(async () => (await stage.cluster.patch(Ticket, at('a'), {}), called().includes('guarded')));
    });

    test('kube-system is spared for a kind that pods need', async () => {
      stage.script['check-map'] = (_, { deny }) => deny('no');
      const create = (namespace) =>
        stage.cluster.create(ConfigMap, { metadata: { namespace, name: 'a' } }, { dryRun: true });
      await create('kube-system');
      expect((await failureOf(create(stage.namespace))).code).toBe(403);
    });
  });

  describe('answers', () => {
    test("a denial of fields is a 422 with causes, and has the webhook's name before its message", async () => {
      stage.script.check = (_, { deny }) => (deny('spec.seats', 'is odd'), deny('spec.note', 'is missing'));
      const { status } = await failureOf(ticket());
      expect(status).toMatchObject({
        code: 422,
        reason: 'Invalid',
        message:
          'admission webhook "check.memory.rxkube" denied the request: spec.seats: is odd; spec.note: is missing',
        details: { kind: 'Ticket', name: 'a', causes: [{ field: 'spec.seats' }, { field: 'spec.note' }] },
      });
    });

    test('warnings reach the client, also with a denial', async () => {
      stage.script.first = (_, { warn }) => warn('from the mutator');
      stage.script.check = (_, { warn, deny }) => (warn('from the validator'), deny('no'));
      await failureOf(ticket());
      expect(stage.logged.join()).toMatch(/from the mutator.*from the validator/);
    });

    test('a hook that throws denies with a 500, whatever its failure policy', async () => {
      stage.script.lenient = () => Promise.reject(new Error('oops'));
      const { code, message } = await failureOf(ticket('a', {}, { labels: { slow: 'ignore' } }));
      expect([code, message]).toEqual([500, expect.stringContaining('denied the request: the hook failed: oops')]);
    });

    test('at its deadline the signal of a hook aborts, and the write fails', async () => {
      let reason: any;
      stage.script.hasty = (_, { signal }) =>
        new Promise(() => signal.addEventListener('abort', () => (reason = signal.reason)));
      const { code, status } = await failureOf(ticket('a', {}, { labels: { slow: 'fail' } }));
      expect([code, status.message]).toEqual([
        500,
        expect.stringMatching(/^Internal error occurred: failed calling webhook "hasty.memory.rxkube"/),
      ]);
      await eventually(() => expect(reason?.name).toBe('TimeoutError'));
    });

    test('with the policy Ignore, a write goes on without a hook that is too slow', async () => {
      stage.script.lenient = () => new Promise(() => undefined);
      expect((await ticket('a', {}, { labels: { slow: 'ignore' } })).metadata.name).toBe('a');
    });
  });

  describe.each(['first', 'check'])('a write that is overtaken while the hook %s runs', (hook) => {
    const overtake = () =>
      void (stage.script[hook] = once(() => stage.cluster.patch(Ticket, at('a'), { spec: { note: 'other' } })));

    test('is admitted again on the new object, if it is a patch', async () => {
      await ticket();
      overtake();
      expect((await stage.cluster.patch(Ticket, at('a'), { spec: { seats: 2 } })).spec).toMatchObject({
        seats: 2,
        note: 'other',
      });
      expect(last('check')).toMatchObject({ object: { spec: { seats: 2 } }, old: { spec: { note: 'other' } } });
    });

    test('meets a conflict, if it names a resource version', async () => {
      const body = { ...(await ticket()), spec: { seats: 2 } };
      overtake();
      expect((await failureOf(request(stage.cluster, { verb: 'update', path: pathOf('a'), body }))).reason).toBe(
        'Conflict',
      );
    });

    test('finds the name taken, if it is a create', async () => {
      stage.script[hook] = once(() => ticket());
      expect((await failureOf(ticket())).reason).toBe('AlreadyExists');
    });

    test('becomes an update, if it is an apply that would have created', async () => {
      stage.script[hook] = once(() => ticket('a', { note: 'other' }));
      const applied = await stage.cluster.apply(
        Ticket,
        { metadata: at('a'), spec: { seats: 1 } },
        { fieldManager: 'me' },
      );
      expect([applied.spec.note, last('check').operation]).toEqual(['other', 'UPDATE']);
    });

    test('finds nothing, if the object was deleted', async () => {
      await ticket();
      stage.script[hook] = once(() => stage.cluster.delete(Ticket, at('a')));
      expect((await failureOf(stage.cluster.patch(Ticket, at('a'), { spec: { seats: 2 } }))).code).toBe(404);
    });
  });

  describe("the server's own controllers", () => {
    async function family() {
      const { metadata } = await stage.cluster.create(ConfigMap, { metadata: at('owner') });
      const ownerReferences = [
        { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: metadata.uid, blockOwnerDeletion: true },
      ];
      await stage.cluster.create(ConfigMap, { metadata: { ...at('child'), ownerReferences } });
    }
    const map = (name: string) => stage.cluster.get(ConfigMap, at(name));
    /** Denies what is done to the child, until the result is called. */
    function protectChild(): () => Promise<void> {
      let denials = 0;
      stage.script['check-map'] = (_, { name, deny }) => name === 'child' && (denials++, deny('not yet'));
      return async () => {
        await eventually(() => denials > 1);
        expect([(await map('owner'))?.kind, (await map('child'))?.kind]).toEqual(['ConfigMap', 'ConfigMap']);
        delete stage.script['check-map'];
      };
    }

    test('the garbage collector is admitted, and tries a refused delete again', async () => {
      await family();
      const relent = protectChild();
      await stage.cluster.delete(ConfigMap, at('owner'), { propagation: 'Foreground' });
      await relent();
      await eventually(async () => expect([await map('owner'), await map('child')]).toEqual([undefined, undefined]));
      const { operation, user } = stage.heard.findLast(({ name }) => name === 'child')!;
      expect([operation, user.username]).toEqual([
        'DELETE',
        expect.stringMatching(/generic-garbage-collector|^admin$/),
      ]);
    });

    test('an owner stays until its dependents may be orphaned', async () => {
      await family();
      const relent = protectChild();
      await stage.cluster.delete(ConfigMap, at('owner'), { propagation: 'Orphan' });
      await relent();
      await eventually(async () => expect(await map('owner')).toBeUndefined());
      expect((await map('child'))!.metadata.ownerReferences).toBeUndefined();
    });

    test('a namespace stays until its content may be deleted', async () => {
      await stage.cluster.create(ConfigMap, { metadata: at('child') });
      stage.script['check-map'] = (_, { deny }) => deny('not yet');
      await stage.cluster.delete(Namespace, { name: stage.namespace });
      await eventually(() => expect(last('check-map')).toMatchObject({ operation: 'DELETE', name: 'child' }));
      expect(await stage.cluster.get(Namespace, { name: stage.namespace })).toBeDefined();
      delete stage.script['check-map'];
      await eventually(async () =>
        expect(await stage.cluster.get(Namespace, { name: stage.namespace })).toBeUndefined(),
      );
    });
  });
}
