import { beforeEach, describe, expect, it } from '@jest/globals';
import { watchOne } from '../../../src/index.js';
import {
  MutatingWebhookConfiguration as Mutating,
  ValidatingWebhookConfiguration as Validating,
} from '../../../src/kinds/index.js';
import { memoryCluster, type MemoryCluster } from '../../../src/testing/index.js';
import { silentLogger } from '../../support/loggers.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { accepts, mutator, useReplicas, validator } from './replicas.js';

useVirtualTime();
const start = useReplicas();

const MINUTE = 60_000;
const SHOP = { name: 'shop' };

let cluster: MemoryCluster;
beforeEach(() => void (cluster = memoryCluster({ logger: silentLogger })));

async function started(hooks = [mutator, validator]) {
  const replica = start(cluster, { hooks });
  await pass(1000);
  return replica;
}
const stored = (kind: any = Validating) => cluster.direct.get(kind, SHOP) as Promise<any>;
const writes = () => cluster.requests.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));

describe('two versions', () => {
  /** Each list of hooks, by the numbers of its mutators and validators. */
  const hooksOf = ([mutators, validators]: number[]) => [
    ...Array(mutators).fill(mutator),
    ...Array(validators).fill(validator),
  ];
  const counts = async () => [await stored(Mutating), await stored()].map((each) => each?.webhooks?.length ?? 0);
  const pairs = [
    ['has other entries', [1, 2], [1, 1]],
    ['lacks a type', [1, 1], [1, 0]],
    ['adds a type', [1, 0], [1, 1]],
    ['has no admission hook', [1, 1], [0, 0]],
  ] as [string, number[], number[]][];

  it.each(pairs)('the one that started last and %s has its way for as long as it runs', async (_, first, last) => {
    const replicas = [await started(hooksOf(first)), await started(hooksOf(first)), await started(hooksOf(last))];
    const seen = new Set();
    watchOne(cluster.direct, Validating, SHOP).subscribe((each) => seen.add(each?.webhooks?.length ?? 0));
    cluster.clearRequests();
    await pass(30 * MINUTE);
    expect([[...seen], await counts(), replicas[2].complaints()]).toEqual([[last[1]], last, []]);
    // For each configuration, each half minute has at most a claim by each replica, and an answer.
    expect(writes().length).toBeLessThanOrEqual(2 * 60 * 3);
    expect(replicas[0].complaints()).toEqual([...new Set(replicas[0].complaints())]);
  });

  describe.each([0, 10 * MINUTE])('after %i ms side by side', (together) => {
    it.each(pairs)('one that %s is undone within two minutes of its end, and writes stop', async (_, first, last) => {
      const [replica] = [await started(hooksOf(first)), await started(hooksOf(first))];
      const other = await started(hooksOf(last));
      await pass(together);
      other.stop();
      await pass(2 * MINUTE);
      expect(await counts()).toEqual(first);
      const validating = await stored();
      expect(validating && accepts(validating, replica.cert())).toBe(first[1] ? true : undefined);
      cluster.clearRequests();
      await pass(30 * MINUTE);
      await started(hooksOf(first));
      expect(writes()).toEqual([]);
    });
  });

  it('a claim comes after 30 seconds, and is given a whole minute', async () => {
    await started([validator]);
    (await started([validator, validator])).stop();
    cluster.clearRequests();
    await pass(28_000);
    expect(writes()).toEqual([]);
    await pass(MINUTE);
    expect([writes().length, await counts()]).toEqual([1, [0, 2]]);
    await pass(2000);
    expect(await counts()).toEqual([0, 1]);
    expect(Object.keys((await stored()).metadata.annotations)).toEqual(['rxkube/webhooks-hash']);
  });

  it('a claim whose replica has gone is removed, and writes stop', async () => {
    const older = await started([validator]);
    await started([validator, validator]);
    const release = cluster.faults.delayEvents(5000);
    await pass(30_000);
    older.stop();
    release();
    await pass(MINUTE);
    cluster.clearRequests();
    await pass(30 * MINUTE);
    expect([writes(), Object.keys((await stored()).metadata.annotations)]).toEqual([[], ['rxkube/webhooks-hash']]);
  });

  it('a replica whose watch is behind accepts a deletion, and warns of it', async () => {
    const older = await started();
    cluster.faults.delayEvents(5000, { kind: Mutating });
    await started([validator]);
    await pass(30 * MINUTE);
    expect(await counts()).toEqual([0, 1]);
    expect(older.complaints().at(-1)).toContain('Another version of the operator has removed');
  });
});

describe('an edit by hand', () => {
  const edit = (path: string, value: unknown, fieldManager = 'kubectl-edit') =>
    cluster.direct.patch(Mutating, SHOP, [{ op: 'add', path: `/webhooks${path}`, value }], { fieldManager });
  const edits: [string, unknown][] = [
    ['', []],
    ['/0/failurePolicy', 'Ignore'],
    ['/0/timeoutSeconds', 1],
    ['/0/matchPolicy', 'Exact'],
    ['/0/reinvocationPolicy', 'IfNeeded'],
    ['/0/matchConditions', [{ name: 'never', expression: 'false' }]],
    ['/0/rules/0/operations', ['DELETE']],
    ['/0/rules/0/scope', 'Cluster'],
    ['/0/clientConfig/url', 'https://127.0.0.1:1/'],
    ['/0/objectSelector', {}],
  ];

  it.each(edits)('of webhooks%s is left by a running replica, which warns once', async (path, value) => {
    const replica = await started();
    await edit(path, value);
    cluster.clearRequests();
    await pass(30 * MINUTE);
    expect([writes(), replica.complaints()]).toEqual([[], [expect.stringContaining('has edited the entries')]]);
  });

  it.each(edits)('of webhooks%s is undone by a replica that starts', async (path, value) => {
    await started();
    const { webhooks } = await stored(Mutating);
    await edit(path, value);
    await started();
    expect((await stored(Mutating)).webhooks).toEqual(webhooks);
  });

  it('is not seen in a requirement that a control plane adds to a selector', async () => {
    const replica = await started();
    const requirement = { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] };
    await edit('/0/namespaceSelector/matchExpressions/-', requirement, 'admissionsenforcer');
    cluster.clearRequests();
    const next = await started();
    expect([writes(), replica.complaints(), next.complaints()]).toEqual([[], [], []]);
  });
});
