// One operator in a plain Node process. It measures itself, as owners.bench.ts asks, and uses only what 0.1.0 exports.
import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { performance } from 'node:perf_hooks';
import { URL } from 'node:url';
import { debounceTime, distinct, filter, firstValueFrom, share, skip, startWith } from 'rxjs';

const [, , , definition, entry = process.env.RXKUBE_ENTRY] = process.argv;
const { connect, controller, createOnce, defineKind, defineResources, manifest } = await import(entry);
const kinds = await import(new URL('kinds/index.js', entry).href);
const { ConfigMap, Deployment, Secret, Service, ServiceAccount } = kinds;

const Site = defineKind(JSON.parse(definition));
const resources = defineResources(Site, {
  accounts: ServiceAccount,
  secrets: Secret,
  configMaps: ConfigMap,
  services: Service,
  deployments: Deployment,
});

function childrenOf(site) {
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

async function reconcile(site, { apply, setStatus }) {
  await setStatus(await apply(childrenOf(site)), ({ services }) => ({ address: services[0].spec.clusterIP }));
}

const sent = { lists: 0, gets: 0, writes: 0 };
subscribe('http.client.response.finish', ({ request: { method, path } }) => {
  sent[method !== 'GET' ? 'writes' : /\/site-\d+/.test(path) ? 'gets' : 'lists']++;
});

/** Runs until each of the owners in `namespace` has had a successful run, and the queue is quiet. */
async function operate({ namespace, owners }) {
  const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
  const options = { name: 'sites', watch: { namespace }, owns: resources, reconcile };
  const outcomes$ = controller(connect(), Site, options).pipe(share());
  let runs = 0;
  outcomes$.subscribe(() => runs++);

  await firstValueFrom(
    outcomes$.pipe(
      filter(({ type }) => type === 'done'),
      distinct(({ trigger }) => trigger.name),
      skip(owners - 1),
    ),
  );
  const seconds = (performance.now() - start) / 1000;
  // Any later run counts too, such as one that the creation of a child has triggered.
  await firstValueFrom(outcomes$.pipe(startWith(undefined), debounceTime(2_000)));
  const { user, system } = process.cpuUsage(cpuAtStart);
  return { seconds, cpu: (user + system) / 1e6, runs, ...sent };
}

process.on('message', async ([, argument]) => process.send(await operate(argument)));
process.on('disconnect', () => process.exit());
process.send('loaded');
