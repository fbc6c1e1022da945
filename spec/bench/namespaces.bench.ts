// What one more namespace costs a controller of three kinds, beside 5 others and beside 500.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BehaviorSubject, firstValueFrom, NEVER, of, share, skip, startWith } from 'rxjs';
import { controller, defineKind, defineResources, references } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { createCluster } from '../../src/cluster/createCluster.js';
import type { Transport } from '../../src/model/transport.js';
import { report } from './measure.js';

const App = defineKind({ apiVersion: 'example.com/v1', kind: 'App', plural: 'apps', namespaced: true });
const resources = defineResources(App, { configs: ConfigMap });
const APPS = 20;
const ROUNDS = 1000;

const names = Array.from({ length: 500 }, (_, index) => `tenant-${index}`);

/** A server that answers at once, so that all the time is the client's. It counts the requests of each verb. */
function server() {
  const sent = { list: 0, watch: 0 };
  const itemsIn = (namespace) =>
    Array.from({ length: APPS }, (_, index) => ({
      metadata: { namespace, name: `app-${index}`, uid: `${namespace}-${index}`, resourceVersion: '1' },
    }));
  const transport: Transport = {
    request({ kind, namespace }) {
      sent.list++;
      const items = kind === ConfigMap ? [] : itemsIn(namespace);
      return of({ code: 200, body: { metadata: { resourceVersion: '1' }, items } });
    },
    watch() {
      sent.watch++;
      return NEVER.pipe(startWith({ type: 'OPENED' as const }));
    },
    defaultNamespace: async () => 'default',
    close: () => undefined,
  };
  return { sent, cluster: createCluster({ name: 'bench', transport }) };
}

async function operatorOf(count: number) {
  const { cluster, sent } = server();
  const standing = names.slice(0, count);
  const namespace = new BehaviorSubject(standing);
  const outcomes$ = controller(cluster, App, {
    name: 'apps',
    watch: { namespace },
    owns: resources,
    related: { secrets: references(cluster, Secret, ({ metadata }) => ({ name: metadata.name })) },
    reconcile: (_app, { related }) => related.secrets.length,
  }).pipe(share());
  const runs = (total: number) => firstValueFrom(outcomes$.pipe(skip(total - 1)));
  outcomes$.subscribe();
  await runs(count * APPS);
  const times: number[] = [];

  async function addAndRemove(): Promise<void> {
    sent.list = sent.watch = 0;
    const start = performance.now();
    namespace.next([...standing, 'extra']);
    await runs(APPS);
    times.push(performance.now() - start);
    namespace.next(standing);
    await nextTurn();
  }

  return { cluster, sent, addAndRemove, median: () => times.sort((a, b) => a - b)[times.length >> 1]! };
}

const [few, many] = [await operatorOf(5), await operatorOf(500)];
// By turns, so that both meet the same machine.
for (let round = 0; round < ROUNDS; round++) for (const each of [few, many]) await each.addAndRemove();

for (const [verb, count] of Object.entries(many.sent)) {
  report(`${verb} requests for each kind, adding one namespace to 500`, count / 3, '', { atMost: 1 });
}
report(`adding one to 5, until its ${APPS} primaries have run`, few.median(), 'ms');
report('adding one to 500', many.median(), 'ms');
report('  over adding one to 5', many.median() / few.median(), 'times', { atMost: 1.25 });
for (const { cluster } of [few, many]) cluster.close();
