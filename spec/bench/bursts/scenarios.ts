import { nameOf, namespaceName, type BurstServer, type Shape, type World } from './server.js';

/** Something that happens to a running controller. */
export interface Burst {
  readonly label: string;
  /** The share of the apps that it runs. */
  readonly runs: number;
  cause(server: BurstServer): void;
}

/** A controller of apps, the pods that it relates them to, and what happens after its first sync. */
export interface Scenario extends World {
  readonly operator: { readonly relation: string; readonly namespace?: string[]; readonly setsStatus?: true };
  readonly bursts: readonly Burst[];
}

export const PODS_PER_APP = 10;

const appOf = (pod: number): number => Math.floor(pod / PODS_PER_APP);
const times = <T>(length: number, make: (i: number) => T): T[] => Array.from({ length }, (_, i) => make(i));

const samePods: Burst = { label: 'new list, nothing changed', runs: 0, cause: (server) => server.expire('pods') };
const newPods: Burst = {
  label: 'new list, every pod changed',
  runs: 1,
  cause: (server) => (server.changeAll('pods'), server.expire('pods')),
};
const RELISTS = [samePods, newPods];

// Each change of a pod changes a label too, which is the most work for `selected`.
const pod: Shape = (i, revision) => {
  const name = nameOf('apps', appOf(i));
  const owner = { apiVersion: 'bench.example.com/v1', kind: 'App', name, uid: `uid-${name}`, controller: true };
  const labels = {
    app: 'shop',
    instance: name,
    [`example.com/${name}`]: 'yes',
    'rxkube/owner-uid': owner.uid,
    revision,
  };
  return { metadata: { labels, ownerReferences: [owner] }, spec: { app: name } };
};

/** The specs of apps with each form of selector. `count` is how many pods it selects, unless that is nearly all. */
const SELECTING: readonly ((name: string) => object)[] = [
  (name) => ({ selector: { instance: name }, count: PODS_PER_APP }),
  (name) => ({ selector: { app: 'shop', instance: name }, count: PODS_PER_APP }),
  (name) => ({ selector: `app in (shop,blog),instance in (${name},other)`, count: PODS_PER_APP }),
  (name) => ({ selector: `example.com/${name},!canary`, count: PODS_PER_APP }),
  (name) => ({ selector: `app=shop,instance!=${name}` }),
  (name) => ({ selector: `instance notin (${name})` }),
  (name) => ({ selector: `!app,instance!=${name}`, count: 0 }),
  () => ({ selector: { matchLabels: {} } }),
];

/** The scenarios with this many apps, by name. */
export function scenariosOf(apps: number): Record<string, Scenario> {
  const pods = apps * PODS_PER_APP;
  const world = (app: Shape = () => ({ spec: { count: PODS_PER_APP } }), other = pod): World => ({
    counts: { apps, pods },
    shapes: { apps: app, pods: other },
    namespaces: 1,
  });
  const newApps: Burst = {
    label: 'new list, every app changed',
    runs: 1,
    cause: (server) => (server.changeAll('apps'), server.expire('apps')),
  };
  const podEvents: Burst = {
    label: 'an event for every pod',
    runs: 1,
    cause: (server) =>
      server.send(
        'pods',
        times(pods, (i) => server.change('pods', i)),
      ),
  };
  const sharedPod: Burst = {
    label: '100 events for a pod that all refer to',
    runs: 1,
    cause: (server) =>
      server.send(
        'pods',
        times(100, () => server.change('pods', 0)),
      ),
  };
  const catchUp: Burst = {
    label: 'the watch shows every awaited write',
    runs: 0,
    cause: (server) => server.send('apps', server.unsent.splice(0)),
  };
  const referring: Shape = (i) => {
    const own = times(PODS_PER_APP, (n) => i * PODS_PER_APP + n);
    const names = [...new Set([0, ...own])].map((n) => nameOf('pods', n));
    return { spec: { pods: names, count: names.length } };
  };
  const selecting: Shape = (i) => ({ spec: SELECTING[i % SELECTING.length]!(nameOf('apps', i)) });
  const namespaces = apps / 20;

  return {
    referrers: { ...world(), operator: { relation: 'referrers' }, bursts: [...RELISTS, podEvents] },
    references: { ...world(referring), operator: { relation: 'references' }, bursts: [...RELISTS, sharedPod] },
    selected: {
      ...world(selecting),
      operator: { relation: 'selected' },
      // One form of selector matches no pod.
      bursts: [samePods, { ...newPods, runs: 1 - 1 / SELECTING.length }, newApps],
    },
    // Only the four forms that select an app's own pods.
    tracked: {
      ...world((i) => ({ spec: SELECTING[i % 4]!(nameOf('apps', i)) })),
      operator: { relation: 'tracked' },
      bursts: [...RELISTS, podEvents],
    },
    owns: { ...world(() => ({ spec: {} })), operator: { relation: 'owns' }, bursts: RELISTS },
    oneApp: {
      ...world(
        (i) => ({ spec: { count: i === 0 ? pods : 0 } }),
        (_, revision) => pod(0, revision),
      ),
      operator: { relation: 'referrers' },
      bursts: [samePods, { ...newPods, runs: 1 / apps }],
    },
    statuses: { ...world(), operator: { relation: 'referrers', setsStatus: true }, bursts: [catchUp] },
    namespaces: {
      ...world(),
      namespaces,
      operator: { relation: 'referrers', namespace: times(namespaces, namespaceName) },
      bursts: RELISTS,
    },
  };
}
