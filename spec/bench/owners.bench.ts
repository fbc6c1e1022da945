import { randomUUID } from 'node:crypto';
import {
  debounceTime,
  distinct,
  filter,
  firstValueFrom,
  lastValueFrom,
  mergeMap,
  range,
  share,
  skip,
  startWith,
  timeout,
} from 'rxjs';
import { connect, controller, createOnce, defineResources, manifest, type ObjectOf } from 'rxkube';
import { crdOf, customKind } from 'rxkube/crd';
import { ConfigMap, Deployment, Secret, Service, ServiceAccount } from 'rxkube/kinds';
import { startControlPlane } from 'rxkube/testing';
import { z } from 'zod';
import { telemetryOf } from '../../src/cluster/telemetry.js';
import { report, skipWithoutControlPlane } from './measure.js';

const OWNERS = 500;
const CHILDREN = 5;

skipWithoutControlPlane();

const Site = customKind({
  group: 'bench.example.com',
  version: 'v1',
  kind: 'Site',
  plural: 'sites',
  namespaced: true,
  spec: z.object({ image: z.string() }),
  status: z.object({ address: z.string().optional() }),
});
const resources = defineResources(Site, {
  accounts: ServiceAccount,
  secrets: Secret,
  configMaps: ConfigMap,
  services: Service,
  deployments: Deployment,
});

function childrenOf(site: ObjectOf<typeof Site>) {
  const { name } = site.metadata;
  const [metadata, labels] = [{ name }, { site: name }];
  const template = { metadata: { labels }, spec: { containers: [{ name: 'site', image: site.spec.image }] } };
  return resources.prepare(site, {
    accounts: [manifest(ServiceAccount, { metadata })],
    secrets: [createOnce(Secret, { metadata }, () => ({ stringData: { key: randomUUID() } }))],
    configMaps: [manifest(ConfigMap, { metadata, data: { name } })],
    services: [manifest(Service, { metadata, spec: { selector: labels, ports: [{ port: 80 }] } })],
    deployments: [manifest(Deployment, { metadata, spec: { selector: { matchLabels: labels }, template } })],
  });
}

/** Runs a new operator, on a new connection, until every owner has had a successful run and the queue is quiet. */
async function measure(label: string, kubeConfig: string, most: { gets: number; writes: number }): Promise<void> {
  const cluster = connect({ kubeConfig });
  const verbs: string[] = [];
  telemetryOf(cluster).requests$.subscribe(({ verb }) => verbs.push(verb));
  const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
  const outcomes$ = controller(cluster, Site, {
    name: 'sites',
    owns: resources,
    async reconcile(site, { apply, setStatus }) {
      await setStatus(await apply(childrenOf(site)), ({ services }) => ({ address: services[0]?.spec?.clusterIP }));
    },
  }).pipe(share());
  let runs = 0;
  const running = outcomes$.subscribe(() => runs++);

  await firstValueFrom(
    outcomes$.pipe(
      filter(({ type }) => type === 'done'),
      distinct(({ trigger }) => trigger.name),
      skip(OWNERS - 1),
      timeout(900_000),
    ),
  );
  const seconds = (performance.now() - start) / 1000;
  // Each child's creation runs its owner once more. Those runs count too, and should send nothing.
  await firstValueFrom(outcomes$.pipe(startWith(undefined), debounceTime(2_000)));
  const { user, system } = process.cpuUsage(cpuAtStart);
  running.unsubscribe();
  cluster.close();

  const count = (...wanted: string[]) => verbs.filter((verb) => wanted.includes(verb)).length;
  report(`${label}: until all ${OWNERS} owners are reconciled`, seconds, 's');
  report(`${label}: the operator's processor time`, (user + system) / 1e6, 's');
  report(`${label}: runs`, runs, 'runs');
  report(`${label}: lists and watches`, count('list', 'watch'), 'requests');
  report(`${label}: reads of one object`, count('get'), 'requests', { atMost: most.gets });
  report(`${label}: writes`, count('create', 'update', 'patch', 'delete'), 'requests', { atMost: most.writes });
}

const plane = await startControlPlane({ crds: [crdOf(Site)] });
try {
  const create = (index: number) =>
    plane.cluster.create(Site, {
      metadata: { namespace: 'default', name: `site-${index}` },
      spec: { image: 'site:1' },
    });
  await lastValueFrom(range(OWNERS).pipe(mergeMap(create, 10)));
  // An owner costs a write for each child and one for its status, and a read that shows that it has no key yet.
  await measure('from cold', plane.kubeConfig, { gets: OWNERS, writes: OWNERS * (CHILDREN + 1) });
  await measure('after a restart', plane.kubeConfig, { gets: 0, writes: 0 });
} finally {
  await plane.stop();
}
