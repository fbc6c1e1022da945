import { evict, exec, request, scale } from 'rxkube';
import { ConfigMap, Namespace, Pod } from 'rxkube/kinds';
import { Transcript } from '../differential/transcript.js';
import { Plan, PlanV2, Ticket, type Stage } from './stage.js';

/** Makes one write of each sort. For each it gives all that the hooks were told and the client got, to compare servers by. */
export async function tour(stage: Stage): Promise<Record<string, unknown>> {
  const { cluster, at, namespace } = stage;
  const maps = `/api/v1/namespaces/${namespace}/configmaps`;
  const me = { fieldManager: 'me' };
  stage.script.first = (draft) => void (draft.spec.note ??= 'added');
  stage.script.second = (draft) => void (draft.metadata.annotations = { seen: 'yes' });
  stage.script['mutate-v2'] = (draft) => void (draft.spec.note = 'added');
  stage.script.check = ({ spec }, { deny }) => spec.seats === 7 && deny('spec.seats', 'is unlucky');
  stage.script['check-pod'] = (_, { operation, deny }) => operation === 'CONNECT' && deny('no commands');

  const steps: Record<string, () => Promise<unknown>> = {
    create: () => cluster.create(Ticket, { metadata: at('a'), spec: { seats: 1 }, status: { sold: 1 } } as never),
    generate: () => cluster.create(Ticket, { metadata: { namespace, generateName: 'made1-' }, spec: { seats: 1 } }),
    dryRun: () => cluster.patch(Ticket, at('a'), { spec: { seats: 2 } }, { dryRun: true }),
    denied: () => cluster.patch(Ticket, at('a'), { spec: { seats: 7 } }),
    applyNew: () => cluster.apply(Ticket, { metadata: at('b'), spec: { seats: 1 } }, me),
    apply: () => cluster.apply(Ticket, { metadata: at('b'), spec: { seats: 2 } }, me),
    status: async () => cluster.patchStatus(Ticket, (await cluster.get(Ticket, at('b')))!, { sold: 1 }),
    scale: () => scale(cluster, Ticket, at('b'), 3),
    delete: () => cluster.delete(Ticket, at('a'), { propagation: 'Background' }),
    createMap: () => cluster.create(ConfigMap, { metadata: at('a'), data: { a: '1' } }),
    put: () => request(cluster, { verb: 'update', path: `${maps}/a`, body: { metadata: at('a'), data: { a: '2' } } }),
    jsonPatch: () => cluster.patch(ConfigMap, at('a'), [{ op: 'replace', path: '/data/a', value: '3' }]),
    strategic: () =>
      request(cluster, {
        verb: 'patch',
        path: `${maps}/a`,
        patchType: 'strategic',
        body: { data: { a: '4' } },
      }),
    deleteAll: () => request(cluster, { verb: 'delete', path: maps }).then(() => undefined),
    otherVersion: () =>
      cluster.apply(Plan, { metadata: { ...at('a'), labels: { hooked: 'yes' } }, spec: { replicas: 1 } }, me),
    ownVersion: () => cluster.patch(PlanV2, at('a'), { spec: { size: 2 } }),
    exec: () => exec(cluster, at('web'), ['ls'], { container: 'app' }),
    evict: () => evict(cluster, at('web')),
    label: () =>
      cluster.patch(Namespace, { name: namespace }, { metadata: { labels: { guarded: 'yes' } } }).then(() => undefined),
  };
  await cluster.create(Pod, { metadata: at('web'), spec: { containers: [{ name: 'app', image: 'none' }] } });

  const transcript = new Transcript();
  const results: Record<string, unknown> = {};
  for (const [name, step] of Object.entries(steps)) {
    stage.heard = [];
    const got = await step().catch((error) => error.status ?? Promise.reject(error));
    const heard = Object.fromEntries(stage.heard.map((call) => [call.hook, call]));
    const text = JSON.stringify({ heard, got }, withManagersByName).replaceAll(namespace, 'here');
    results[name] = transcript.of(JSON.parse(text));
  }
  return results;
}

/** The order of managers follows their times, which differ between servers. */
function withManagersByName(key: string, value: any): unknown {
  if (key !== 'managedFields') return value;
  // In memory an Eviction has none.
  if (value[0].subresource === 'eviction') return undefined;
  const rank = ({ manager, operation, apiVersion, subresource }) =>
    [manager, operation, apiVersion, subresource].join();
  return value.toSorted((a, b) => rank(a).localeCompare(rank(b)));
}
