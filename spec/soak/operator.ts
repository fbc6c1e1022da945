// One replica of the soak's operator. It keeps rxkube's default backoffs and timeouts, but has a short Lease.
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { firstValueFrom, Subject, type Observable } from 'rxjs';
import { connect, controller, createOnce, defineResources, deleteResources, LeadershipLostError } from 'rxkube';
import { manifest, references, requeueAfter, run } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { addressOf, DIRECTORY, FINALIZER, HOME, LEASE, Site } from './site.js';

const [identity, kubeConfig] = process.argv.slice(2);
const name = 'site-operator';
const namespace = [HOME, DIRECTORY];
const cluster = connect({ kubeConfig, maxConnections: 8 });
const resources = defineResources(Site, { secrets: Secret, pages: ConfigMap, entries: ConfigMap });

const sites = (options: { until?: Observable<unknown>; filter?: () => boolean }) =>
  controller(cluster, Site, {
    ...options,
    name,
    concurrency: 4,
    watch: { namespace },
    owns: resources,
    related: { themes: references(cluster, ConfigMap, (site) => ({ name: site.spec!.theme })) },
    finalizer: {
      name: FINALIZER,
      async cleanUp(site, { signal }) {
        const { gone } = await deleteResources(cluster, resources, site, { fieldManager: name, signal });
        return gone ? undefined : requeueAfter(500);
      },
    },
    async reconcile(site, { related, apply, setStatus }) {
      const { name } = site.metadata;
      const colour = related.themes[0]?.data?.colour ?? 'none';
      const page = (page: string) => manifest(ConfigMap, { metadata: { name: `${name}-${page}` }, data: { colour } });
      const applied = await apply(
        resources.prepare(site, {
          secrets: [createOnce(Secret, { metadata: { name } }, () => ({ stringData: { key: randomUUID() } }))],
          pages: site.spec!.pages.map(page),
          entries: [manifest(ConfigMap, { metadata: { namespace: DIRECTORY, name }, data: { colour } })],
        }),
      );
      await setStatus(applied, ({ secrets, pages }) => ({ key: secrets[0]!.data!.key, pages: pages.length }));
    },
  });

// These stay open for the life of the process, as a warm standby's do. The controller shares its watches with them.
const stores = [Site, ConfigMap, Secret].map((kind) => ({ kind, store$: cluster.reflect(kind as any, { namespace }) }));
const watches = [sites({ filter: () => false }), ...stores.map(({ store$ }) => store$)].map(
  (each$: Observable<unknown>) => each$.subscribe(),
);
const resign$ = new Subject<void>();
let isStopping = false;

const answers = {
  async caches() {
    const entries = stores.map(async ({ kind, store$ }) =>
      (await firstValueFrom(store$)).list().map((object) => [addressOf(kind.plural, object), object]),
    );
    return (await Promise.all(entries)).flat();
  },
  isLive: async () => (await firstValueFrom(cluster.connections$)).every(({ state }) => state === 'live'),
  usage() {
    globalThis.gc!();
    const sockets = process.getActiveResourcesInfo().filter((type) => type === 'TCPSocketWrap').length;
    return { heap: process.memoryUsage().heapUsed, sockets, descriptors: readdirSync('/dev/fd').length };
  },
  resign: () => resign$.next(),
};
export type Question = keyof typeof answers;

process.on('message', async ({ id, question }: { id: number; question: Question }) =>
  process.send!({ id, answer: await answers[question]() }),
);
process.on('disconnect', () => process.exit(1));
process.on('SIGTERM', () => (isStopping = true));
process.send!('started');

// A real operator would exit when it loses the Lease. This one stands again, so that whatever a term leaks adds up.
const leaderElection = { cluster, ...LEASE, identity, leaseDuration: 4000, renewDeadline: 3000, retryPeriod: 500 };
while (!isStopping) {
  await run((until) => sites({ until }), { leaderElection, until: resign$ }).catch((error: unknown) => {
    if (!(error instanceof LeadershipLostError)) throw error;
  });
  await new Promise((resolve) => setTimeout(resolve, 1000));
}

// There is no process.exit: the process ends only if nothing was left behind.
for (const watch of watches) watch.unsubscribe();
process.channel!.unref();
