import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test } from '@jest/globals';
import { asyncScheduler, firstValueFrom, map, type SchedulerLike } from 'rxjs';
import { connect, findKind, isForbidden, servedKinds, serves, type Cluster, type Middleware } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { APIService, ConfigMap, CustomResourceDefinition, Deployment } from 'rxkube/kinds';
import { unaggregated } from '../../cluster/support/unaggregated.js';
import { definitionOf, kindCalled } from '../../conformance/kinds.js';
import { monitoring } from '../../controller/optionalChild.js';
import { recordingLogger } from '../../support/loggers.js';
import { brief, namesOf } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, kubectl, usePlane } from '../support/plane.js';

const Lever = kindCalled('Lever');
const Pulley = kindCalled('Pulley', true, 'v2');
const cogs = ['AggregatedCog', 'OlderCog'].map((name) => definitionOf(kindCalled(name)));
for (const { spec } of cogs) spec.versions.push({ ...spec.versions[0], name: 'v2', storage: false });
const plane = usePlane({ crds: [...cogs, definitionOf(Lever), definitionOf(Pulley, undefined, { name: 'v2' })] });

/** Brings each poll of discovery forward from 10 s. */
const scheduler: SchedulerLike = {
  now: asyncScheduler.now,
  schedule: (work, delay, state?) => asyncScheduler.schedule(work, delay === 10_000 ? 200 : delay, state),
};

const clusters: Cluster[] = [];
afterEach(() => clusters.splice(0).forEach((cluster) => cluster.close()));

function connected(middleware: Middleware[] = [], kubeConfig = plane.kubeConfig) {
  const logger = recordingLogger();
  const cluster = connect({ kubeConfig, middleware, scheduler, logger });
  clusters.push(cluster);
  const states = record(cluster.connections$.pipe(map(([first]) => first))).values;
  return { cluster, logger, connection: (): any => states.at(-1) };
}

const optional = (cluster: Cluster, kind) => record(cluster.watch(kind, { optional: true }).pipe(map(brief))).values;
const install = (kind) => installCrds(plane.cluster, [definitionOf(kind)]);
const add = (kind, name: string) => plane.cluster.create(kind, { metadata: { namespace: 'default', name } });

async function uninstall(kind): Promise<void> {
  const { metadata } = definitionOf(kind);
  await plane.cluster.delete(CustomResourceDefinition, metadata);
  await eventually(async () => !(await plane.cluster.get(CustomResourceDefinition, metadata)));
}

const FORMS: [string, Middleware[]][] = [
  ['Aggregated', []],
  ['Older', [unaggregated]],
];

describe.each(FORMS)('%s discovery', (form, middleware) => {
  test("the preferred kinds are kubectl's", async () => {
    const { cluster } = connected(middleware);
    await eventually(async () => {
      const names = (await servedKinds(cluster))
        .filter(({ preferred }) => preferred)
        .map(({ apiVersion, plural }) => [plural, ...apiVersion.split('/').slice(0, -1)].join('.'));
      expect(names).toContain('levers.conformance.example.com');
      expect(names.sort()).toEqual((await kubectl(plane, 'api-resources', '-o', 'name')).trim().split('\n').sort());
    });
  });

  test('serves and an optional watch follow a CRD that is installed, removed and installed again', async () => {
    const kind = kindCalled(`${form}Gear`);
    const { cluster, logger, connection } = connected(middleware);
    const [served, events] = [record(serves(cluster, kind)).values, optional(cluster, kind)];
    await eventually(() => expect([served, events, connection().state]).toEqual([[false], ['SYNC'], 'live']));
    expect([await findKind(cluster, kind), logger.lines]).toEqual([undefined, []]);
    for (const name of ['a', 'b']) {
      await install(kind);
      await add(kind, name);
      await eventually(() => expect([served.at(-1), events.at(-1)!.split(' ')[1]]).toEqual([true, name]));
      expect(await findKind(cluster, kind.plural)).toMatchObject(kind as any);
      await uninstall(kind);
      await eventually(() =>
        expect([served.at(-1), events.at(-1), connection().state]).toEqual([false, 'SYNC', 'live']),
      );
      expect(await findKind(cluster, kind.plural)).toBeUndefined();
    }
    expect(served).toEqual([false, true, false, true, false]);
  });

  test('a version that is no longer served is an error to an optional watch, which keeps its objects', async () => {
    const kind = kindCalled(`${form}Cog`);
    await add(kind, 'a');
    const { cluster, connection } = connected(middleware);
    const [served, events] = [record(serves(cluster, kind)).values, optional(cluster, kind)];
    await eventually(() => expect([served.at(-1), events]).toEqual([true, ['SYNC a']]));
    const unserve = [{ op: 'replace', path: '/spec/versions/0/served', value: false }] as const;
    await plane.cluster.patch(CustomResourceDefinition, definitionOf(kind).metadata, unserve);
    await eventually(() => expect([served.at(-1), connection().error?.code]).toEqual([false, 404]));
    expect(new Set(events)).toEqual(new Set(['SYNC a']));
    expect(await findKind(cluster, kind.plural)).toMatchObject({ apiVersion: Pulley.apiVersion });
  });
});

describe('through a proxy', () => {
  const proxy = useFaultProxy(plane);

  test.each([
    'deploy',
    'DEPLOYMENTS',
    'deployments.app',
    'hpa',
    'horizontalpodautoscalers.v1.autoscaling',
    'ev',
    'ev.events',
    'Event.v1.events.k8s.io',
    'pods.v1.',
    'Lever',
    'pulley.conformance',
  ])('findKind reads %s as kubectl does', async (text) => {
    const { apiVersion, plural } = (await findKind(plane.cluster, text))!;
    await kubectl({ ...plane, kubeConfig: proxy.kubeConfig }, 'get', text, '--all-namespaces');
    expect(proxy.requests.at(-1)!.path.replace(/^\/apis?\//, '')).toBe(`${apiVersion}/${plural}`);
  });

  test('a service account with no roles can discover, and is refused an optional kind only once that comes', async () => {
    const namespace = await freshNamespace(plane);
    await kubectl(plane, 'create', 'serviceaccount', 'nobody', '-n', namespace);
    proxy.useToken((await kubectl(plane, 'create', 'token', 'nobody', '-n', namespace)).trim());
    const { cluster, logger, connection } = connected([], proxy.kubeConfig);
    const kind = kindCalled('Wedge');
    await eventually(() => expect(cluster.list(kind)).rejects.toThrow('403'));
    expect(await servedKinds(cluster)).toContainEqual(await findKind(cluster, 'deploy'));
    expect(await findKind(cluster, 'wedges')).toBeUndefined();

    const [served, events] = [record(serves(cluster, kind)).values, optional(cluster, kind)];
    await eventually(() => expect([served, events, connection().state]).toEqual([[false], ['SYNC'], 'live']));
    expect(logger.lines).toEqual([]);
    await install(kind);
    await eventually(() => expect([served, isForbidden(connection().error)]).toEqual([[false, true], true]));
  });
});

test("a controller runs without an optional child's CRD, and makes the child when it comes", async () => {
  const kind = kindCalled('Monitor');
  const namespace = await freshNamespace(plane);
  await plane.cluster.create(ConfigMap, { metadata: { namespace, name: 'shop' } });
  const seen: number[] = [];
  record(monitoring(connected().cluster, kind, namespace, (count) => seen.push(count)));
  await eventually(() => seen.at(-1) === 0);
  await install(kind);
  await eventually(() => seen.at(-1) === 1);
  expect(namesOf(await plane.cluster.list(kind))).toEqual(['shop']);
});

test('a server that restarts never makes a kind look missing', async () => {
  const { cluster } = connected();
  const answers = new Set<boolean>();
  let isBack = false;
  const restart = plane.apiServer.stop().then(() => plane.apiServer.start());
  void restart.finally(() => (isBack = true));
  while (!isBack) {
    serves(cluster, Lever).subscribe((isServed) => answers.add(isServed));
    await findKind(cluster, Lever, { timeout: 1000 }).then(
      (kind) => answers.add(kind !== undefined),
      () => undefined,
    );
    await sleep(10);
  }
  await restart;
  answers.add(await firstValueFrom(serves(cluster, Lever)));
  expect([...answers]).toEqual([true]);
});

// Last, since the API stays broken.
test.each(FORMS)('in %s discovery, the group of a broken APIService is unknown', async (form, middleware) => {
  const group = `${form.toLowerCase()}.down.example.com`;
  const Meter = { ...Lever, apiVersion: `${group}/v1` };
  const service = { namespace: 'default', name: 'none' };
  await plane.cluster.create(APIService, {
    metadata: { name: `v1.${group}` },
    spec: {
      group,
      version: 'v1',
      groupPriorityMinimum: 100,
      versionPriority: 10,
      insecureSkipTLSVerify: true,
      service,
    },
  });
  const { cluster, connection } = connected(middleware);
  await eventually(() => expect(findKind(cluster, Meter)).rejects.toThrow(`${group}/v1 is down`));
  const [served, events] = [record(serves(cluster, Meter)).values, optional(cluster, Meter)];

  const unknown: string[] = [];
  const kinds = await servedKinds(cluster, { onUnknown: (apiVersion) => unknown.push(apiVersion) });
  expect(kinds).toContainEqual(expect.objectContaining(Lever as any));
  expect(unknown).toContain(Meter.apiVersion);
  expect(await findKind(cluster, 'deploy')).toMatchObject(Deployment as any);
  expect(await findKind(cluster, 'nothings.apps')).toBeUndefined();
  await expect(findKind(cluster, 'nothings')).rejects.toThrow('cannot tell');
  await eventually(() => connection().state === 'retrying');
  expect([served, events]).toEqual([[], []]);
});
