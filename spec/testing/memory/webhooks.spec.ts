import { describe, expect, jest, test } from '@jest/globals';
import { exec, manifest, request } from 'rxkube';
import { crdsOf, installCrds, migrateStorage } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition, Namespace, Pod, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { converting, mutating, validating } from 'rxkube/webhooks';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { Plan, PlanV2 } from '../../conformance/webhooks/stage.js';
import { failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { pass, sleep, useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime();

const at = (name: string) => ({ namespace: 'default', name });
const map = (name: string, metadata = {}) => fixture(ConfigMap, { metadata: { ...at(name), ...metadata } });
const denyAll = validating(ConfigMap, (_, { deny }) => deny('no'), { operations: ['CREATE', 'UPDATE', 'DELETE'] });
const owner = fixture(Secret, { metadata: at('owner') });
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: any) => ({
  ownerReferences: [{ apiVersion, kind, name, uid }],
});

describe('admission', () => {
  test('the option takes only hooks', () => {
    expect(() => memoryCluster({ webhooks: [() => undefined] as never })).toThrow(
      /webhooks.*mutating, validating or converting/,
    );
  });

  test('a write that no hook matches is answered at once', () => {
    const server = new MemoryServer({
      webhooks: [validating(ConfigMap, () => undefined, { objectSelector: { a: 'b' } })],
    });
    const codes: number[] = [];
    for (const kind of [ConfigMap, Secret]) {
      server
        .request({ verb: 'create', kind, namespace: 'default', body: { metadata: at('a') } })
        .subscribe(({ code }) => codes.push(code));
    }
    expect(codes).toEqual([201, 201]);
  });

  test('objects are not admitted, and the writes of direct are', async () => {
    const { direct } = memoryCluster({ objects: [map('a')], webhooks: [denyAll] });
    expect((await failureOf(direct.delete(ConfigMap, at('a')))).code).toBe(403);
  });

  test('a namespace that was never created has its name as a label', async () => {
    const namespaceSelector = { 'kubernetes.io/metadata.name': 'shop' };
    const cluster = memoryCluster({
      webhooks: [validating(ConfigMap, (_, { deny }) => deny('no'), { namespaceSelector })],
    });
    await cluster.create(ConfigMap, { metadata: at('a') });
    expect((await failureOf(cluster.create(ConfigMap, { metadata: { namespace: 'shop', name: 'a' } }))).code).toBe(403);
  });

  test('a hook that throws is logged', async () => {
    const logger = recordingLogger();
    const cluster = memoryCluster({ logger, webhooks: [mutating(ConfigMap, () => Promise.reject(new Error('oops')))] });
    await failureOf(cluster.create(ConfigMap, { metadata: at('a') }));
    expect(logger.lines).toEqual(['hook failed, so the write is refused: oops']);
  });

  test('the deadline is kept in virtual time, and a hook that fails because of it is not logged', async () => {
    const logger = recordingLogger();
    const hook = validating(ConfigMap, (_, { signal }) => sleep(10_001).then(() => signal.throwIfAborted()));
    const failed = jest.fn();
    memoryCluster({ logger, webhooks: [hook] })
      .create(ConfigMap, { metadata: at('a') })
      .catch(failed);
    await pass(9_999);
    expect(failed).not.toHaveBeenCalled();
    await pass(1);
    expect(failed).toHaveBeenCalledWith(expect.objectContaining({ code: 500 }));
    await pass(1);
    expect([logger.lines, jest.getTimerCount()]).toEqual([[], 0]);
  });

  test('a write whose caller gives up is dropped, and the signal of its hook aborts', async () => {
    let signal!: AbortSignal;
    const cluster = memoryCluster({
      webhooks: [validating(ConfigMap, (_, context) => (({ signal } = context), sleep(100)))],
    });
    const caller = new AbortController();
    const failure = failureOf(cluster.create(ConfigMap, { metadata: at('a') }, { signal: caller.signal }));
    await pass(50);
    caller.abort();
    await Promise.all([failure, pass(100)]);
    expect([signal.aborted, await cluster.get(ConfigMap, at('a'))]).toEqual([true, undefined]);
  });

  test('a write whose reply is lost has been admitted and stored', async () => {
    const cluster = memoryCluster({ webhooks: [mutating(ConfigMap, (draft) => void (draft.data = { a: '1' }))] });
    cluster.faults.loseReply({ verb: 'create' });
    await failureOf(cluster.create(ConfigMap, { metadata: at('a') }));
    expect((await cluster.get(ConfigMap, at('a')))!.data).toEqual({ a: '1' });
  });

  test('a command that is allowed runs, and one that is denied does not', async () => {
    const run = jest.fn(() => ({}));
    const hook = validating(Pod, ({ command }, { deny }) => String(command) === 'rm' && deny('no'), {
      subresources: ['exec'],
    });
    const cluster = memoryCluster({ objects: [fixture(Pod, { metadata: at('web') })], exec: run, webhooks: [hook] });
    await exec(cluster, at('web'), ['ls']);
    await failureOf(exec(cluster, at('web'), ['rm']));
    expect(run).toHaveBeenCalledTimes(1);
  });
});

describe('a race', () => {
  test('a write that was refused on an object that has since changed is judged again', async () => {
    const hook = validating(ConfigMap, async ({ data }, { deny }) => {
      if (data?.b && !data.a) await sleep(100).then(() => deny('b needs a'));
    });
    const cluster = memoryCluster({ objects: [map('a')], webhooks: [hook] });
    const second = cluster.patch(ConfigMap, at('a'), { data: { b: '1' } });
    await pass(50);
    await cluster.patch(ConfigMap, at('a'), { data: { a: '1' } });
    await pass(50);
    expect((await second).data).toEqual({ a: '1', b: '1' });
  });

  test('a write whose own hook overtakes it every time ends with a 504', async () => {
    let count = 0;
    const hook = validating(
      ConfigMap,
      ({ data }) => data?.mine && cluster.patch(ConfigMap, at('a'), { data: { count: String(++count) } }),
    );
    const cluster: any = memoryCluster({ objects: [map('a')], webhooks: [hook] });
    expect((await failureOf(cluster.patch(ConfigMap, at('a'), { data: { mine: 'yes' } }))).code).toBe(504);
  });

  test('nothing is created in a namespace that was deleted while a hook ran', async () => {
    const hook = validating(ConfigMap, () => cluster.delete(Namespace, { name: 'shop' }));
    const cluster: any = memoryCluster({
      objects: [fixture(Namespace, { metadata: { name: 'shop' } })],
      webhooks: [hook],
    });
    expect((await failureOf(cluster.create(ConfigMap, { metadata: { namespace: 'shop', name: 'a' } }))).code).toBe(404);
  });

  test('the delete of a collection asks again only about the object that changed', async () => {
    const asked: unknown[] = [];
    const change = (name?: string) => asked.push(name) === 2 && cluster.patch(ConfigMap, at('b'), { data: { a: '1' } });
    const hook = validating(ConfigMap, (_, { name }) => change(name), { operations: ['DELETE'] });
    const cluster: any = memoryCluster({ objects: [map('a'), map('b')], webhooks: [hook] });
    await request(cluster, { verb: 'delete', path: '/api/v1/namespaces/default/configmaps' });
    expect(asked).toEqual(['a', 'b', 'b']);
  });
});

describe('the garbage collector', () => {
  const child = map('child', ownedBy(owner));

  test('is done by the time the write settles, also when hooks hear of its writes', async () => {
    const users: string[] = [];
    const hook = validating(ConfigMap, (_, { user }) => users.push(user.username), { operations: ['DELETE'] });
    const cluster = memoryCluster({ objects: [owner, child, map('grandchild', ownedBy(child))], webhooks: [hook] });
    await cluster.delete(Secret, owner);
    expect(await cluster.get(ConfigMap, at('grandchild'))).toBeUndefined();
    expect(users).toEqual(Array(2).fill('system:serviceaccount:kube-system:generic-garbage-collector'));
  });

  test('calls a hook once, although that hook sends a request at once', async () => {
    let calls = 0;
    async function readOwner(): Promise<void> {
      if (++calls < 5) await cluster.get(Secret, owner);
    }
    const cluster = memoryCluster({
      objects: [owner, map('a', ownedBy(owner))],
      webhooks: [validating(ConfigMap, readOwner, { operations: ['DELETE'] })],
    });
    await cluster.delete(Secret, owner);

    expect(await cluster.list(ConfigMap)).toEqual([]);
    expect(calls).toBe(1);
  });

  test('spares a dependent that found another owner while a hook ran', async () => {
    const other = map('other');
    const hook = validating(ConfigMap, () => cluster.patch(ConfigMap, child, { metadata: ownedBy(other) }), {
      operations: ['DELETE'],
    });
    const cluster: any = memoryCluster({ objects: [owner, other, child], webhooks: [hook] });
    await cluster.delete(Secret, owner);
    expect(await cluster.get(ConfigMap, child)).toBeDefined();
  });

  test('backs off while it is refused, until the cluster is closed', async () => {
    const check = jest.fn((_: unknown, { deny }: any) => deny('no'));
    const cluster = memoryCluster({
      objects: [owner, child],
      webhooks: [validating(ConfigMap, check, { operations: ['DELETE'] })],
    });
    await cluster.delete(Secret, owner);
    await pass(5 + 10 + 20);
    expect(check).toHaveBeenCalledTimes(4);
    cluster.close();
    expect(jest.getTimerCount()).toBe(0);
  });

  test('a definition takes its objects along without admission', async () => {
    const hook = validating(Plan, (_, { deny }) => deny('no'), { operations: ['DELETE'] });
    const [crd] = crdsOf([Plan]);
    const cluster = memoryCluster({ objects: [crd!, fixture(Plan, { spec: {} })], webhooks: [hook] });
    await cluster.delete(CustomResourceDefinition, { name: crd!.metadata.name! });
    expect(await cluster.get(CustomResourceDefinition, { name: crd!.metadata.name! })).toBeUndefined();
  });
});

describe('conversion', () => {
  const webhooks = [converting([Plan, PlanV2])];
  const conversion = { url: 'https://127.0.0.1:9443' };
  const [crd] = crdsOf([Plan, PlanV2], { conversion }) as any[];
  const versions = crd.spec.versions.map((version) => ({ ...version, storage: !version.storage }));
  const flipped = { ...crd, spec: { ...crd.spec, versions } };
  const plan = fixture(PlanV2, { metadata: at('a'), spec: { size: 2 } });

  test('an object among the objects is stored in the storage version', () => {
    expect([...new MemoryServer({ objects: [plan], webhooks }).objects().values()]).toMatchObject([
      { apiVersion: Plan.apiVersion, spec: { replicas: 2 } },
    ]);
  });

  test('one stays in its version if storedVersions has that', async () => {
    const objects = [{ ...flipped, status: { storedVersions: ['v1', 'v2'] } }, fixture(Plan, { spec: {} })];
    const cluster = memoryCluster({ objects, webhooks });
    expect(await migrateStorage(cluster, Plan, { settleDelay: 0 })).toMatchObject({ rewritten: 1 });
  });

  test('migrateStorage converts objects and their managers through the hook', async () => {
    const cluster = memoryCluster({ webhooks });
    await installCrds(cluster, [Plan, PlanV2], { conversion });
    await cluster.apply(Plan, { metadata: at('a'), spec: { replicas: 1 } }, { fieldManager: 'me' });
    await installCrds(cluster, [flipped]);
    await migrateStorage(cluster, Plan, { settleDelay: 0 });
    await installCrds(cluster, [
      manifest(CustomResourceDefinition, { ...crd, spec: { ...crd.spec, versions: versions.slice(1) } }),
    ]);
    expect(
      (await cluster.apply(PlanV2, { metadata: at('a'), spec: { size: 2 } }, { fieldManager: 'me' })).spec.size,
    ).toBe(2);
  });

  test('a definition that needs a webhook serves each object in its own version without one, and says what is missing', async () => {
    const cluster = memoryCluster({ objects: [crd, plan] });
    expect(await cluster.get(PlanV2, plan)).toMatchObject({ spec: { size: 2 } });
    expect(await failureOf(cluster.get(Plan, at('a')))).toMatchObject({
      code: 501,
      message: expect.stringMatching(/"webhooks" has a result of converting/),
    });
  });

  test('a version that the hook does not have is not served', async () => {
    const { code } = await failureOf(
      memoryCluster({ webhooks }).list({ ...Plan, apiVersion: 'hooks.example.com/v3' } as never),
    );
    expect(code).toBe(404);
  });

  test('a kind that is absent stays so although it has a hook', async () => {
    expect((await failureOf(memoryCluster({ webhooks, absent: [Plan] }).list(PlanV2))).code).toBe(404);
  });
});
