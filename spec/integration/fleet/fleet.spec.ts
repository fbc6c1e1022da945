import { afterEach, describe, expect, it } from '@jest/globals';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { inspect } from 'node:util';
import { map, Subject, Subscription } from 'rxjs';
import {
  changes,
  clustersFromKubeConfig,
  clustersFromSecrets,
  controller,
  latestPerCluster,
  mapOldAndNew,
  perCluster,
  reconcile,
  run,
  toSelf,
} from 'rxkube';
import { ClusterRoleBinding, ConfigMap, Namespace, Secret, ServiceAccount } from 'rxkube/kinds';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { kubeConfigOf, secretOf } from '../../fleet/clusters.js';
import { authority } from '../../http/support/certificates.js';
import { recordingLogger } from '../../support/loggers.js';
import { base64 } from '../../support/objects.js';
import { eventually, freshNamespace, kubectl, START_LIMIT, usePlane } from '../support/plane.js';

const east = usePlane({ name: 'east' });
const west = usePlane({ name: 'west' });
const fieldManager = 'test';
const backoff = { initial: 100, max: 500 };

let subscriptions = new Subscription();
afterEach(() => {
  subscriptions.unsubscribe();
  subscriptions = new Subscription();
});

function collect(source$) {
  const values = [];
  subscriptions.add(source$.subscribe((value) => values.push(value)));
  return values;
}

const accessTo = (plane, user: object = { token: plane.token }) => ({
  cluster: { server: plane.url, 'certificate-authority-data': base64(plane.ca) },
  user,
});
const put = (plane, namespace, name, data = {}, labels = { role: 'source' }) =>
  plane.cluster.apply(ConfigMap, { metadata: { namespace, name, labels }, data }, { fieldManager });
const namesOf = (member) => member?.value?.list().map(({ metadata }) => metadata.name);

async function namespaceInBoth(): Promise<string> {
  const name = await freshNamespace(east);
  await west.cluster.create(Namespace, { metadata: { name } });
  return name;
}

/** The token of a new administrator. */
async function tokenOf(plane, namespace, name): Promise<string> {
  await plane.cluster.create(ServiceAccount, { metadata: { namespace, name } });
  await plane.cluster.create(ClusterRoleBinding, {
    metadata: { name: `${namespace}-${name}` },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', namespace, name }],
  });
  await eventually(() => kubectl(plane, 'auth', 'can-i', 'list', 'configmaps', `--as=${userOf(namespace, name)}`));
  return (await kubectl(plane, 'create', 'token', name, '-n', namespace)).trim();
}
const userOf = (namespace, name) => `system:serviceaccount:${namespace}:${name}`;

async function revoke(plane, namespace, name): Promise<void> {
  await plane.cluster.delete(ClusterRoleBinding, { name: `${namespace}-${name}` });
  const canList = () => kubectl(plane, 'auth', 'can-i', 'list', 'configmaps', `--as=${userOf(namespace, name)}`);
  await eventually(() => expect(canList()).rejects.toMatchObject({ stdout: 'no\n' }));
}

describe('two API servers', () => {
  /** One queue for both clusters, which copies each source to `<name>-copy` in the cluster where it is. */
  async function startCopier(namespace) {
    const path = `${east.kubeConfig}-${namespace}`;
    await writeFile(path, kubeConfigOf({ east: accessTo(east), west: accessTo(west) }));
    const clusters$ = clustersFromKubeConfig(path, { logger: recordingLogger() });
    const sourcesOf = (cluster) => cluster.reflect(ConfigMap, { namespace, labelSelector: 'role=source', backoff });
    const fleet = clusters$.pipe(latestPerCluster(sourcesOf));
    const outcomes$ = clusters$.pipe(
      perCluster((cluster) => sourcesOf(cluster).pipe(changes(), mapOldAndNew(toSelf))),
      map(({ cluster, value }) => ({ ...value, cluster: cluster.name })),
      reconcile(
        async (ref, { stores }) => {
          const { cluster, value } = stores.fleet.get(ref.cluster);
          await put({ cluster }, namespace, `${ref.name}-copy`, value.get(ref).data, { role: 'copy' });
        },
        { stores: { fleet }, backoff },
      ),
    );
    collect(outcomes$);
    return collect(fleet);
  }
  const copied = (plane, namespace, name, data) =>
    eventually(async () => {
      expect((await plane.cluster.get(ConfigMap, { namespace, name: `${name}-copy` }))?.data).toEqual(data);
    });

  it('one pipeline reads both and writes to each, and equal names do not collide', async () => {
    const namespace = await namespaceInBoth();
    await put(east, namespace, 'settings', { from: 'east' });
    await put(west, namespace, 'settings', { from: 'west' });
    await startCopier(namespace);
    await copied(east, namespace, 'settings', { from: 'east' });
    await copied(west, namespace, 'settings', { from: 'west' });
  });

  it(
    'one that is down, since before the start or after it, does not delay the other, and catches up',
    async () => {
      const [running, starting] = [await namespaceInBoth(), await namespaceInBoth()];
      await put(west, running, 'early', { n: '1' });
      await put(west, starting, 'early', { n: '1' });
      const synced = await startCopier(running);
      await copied(west, running, 'early', { n: '1' });

      await west.apiServer.stop();
      let unsynced;
      try {
        unsynced = await startCopier(starting);
        for (const namespace of [running, starting]) {
          await put(east, namespace, 'meanwhile', { n: '2' });
          await copied(east, namespace, 'meanwhile', { n: '2' });
        }
        expect(namesOf(synced.at(-1).get('west'))).toEqual(['early']);
        expect(unsynced.at(-1).get('west').synced).toBe(false);
      } finally {
        await west.apiServer.start();
      }

      await eventually(() => put(west, running, 'late', { n: '3' }));
      await copied(west, running, 'late', { n: '3' });
      await copied(west, starting, 'early', { n: '1' });
      expect(namesOf(unsynced.at(-1).get('west'))).toEqual(['early']);
    },
    START_LIMIT,
  );
});

describe('a fleet whose credentials change', () => {
  const putSecret = (namespace, name, text) =>
    east.cluster.apply(Secret, secretOf(name, text, { namespace }), { fieldManager });

  function startFleet(namespace) {
    const logger = recordingLogger();
    const hub = { ...east.cluster, logger };
    const clusters$ = clustersFromSecrets(hub, { namespace });
    return { entries: logger.entries, ...follow(clusters$, namespace) };
  }

  function follow(clusters$, namespace) {
    const maps = collect(clusters$.pipe(latestPerCluster((each) => each.reflect(ConfigMap, { namespace, backoff }))));
    const shows = (...names) => eventually(() => expect(namesOf(maps.at(-1)?.get('spoke'))).toEqual(names));
    return { maps, shows, spoke: () => maps.at(-1).get('spoke') };
  }

  it.each(['Secret', 'file'])('keeps the Cluster and its store, and moves its open watch: %s', async (source) => {
    const namespace = await namespaceInBoth();
    const path = `${east.kubeConfig}-${namespace}`;
    const use = async (name) => {
      const text = kubeConfigOf({ spoke: accessTo(west, { token: await tokenOf(west, namespace, name) }) });
      await (source === 'file' ? writeFile(path, text) : putSecret(namespace, 'spoke', text));
    };
    await put(west, namespace, 'a');
    await use('first');
    const fleet =
      source === 'file' ? follow(clustersFromKubeConfig(path, { pollInterval: 50 }), namespace) : startFleet(namespace);
    await fleet.shows('a');
    const before = fleet.spoke();
    const connections = collect(before.cluster.connections$);
    const restarts = collect(telemetryOf(before.cluster).restarts$);

    await use('second');
    await eventually(() => restarts.length > 0);
    await revoke(west, namespace, 'first');
    await put(before, namespace, 'b');
    await fleet.shows('a', 'b');

    expect(fleet.spoke().cluster).toBe(before.cluster);
    expect(fleet.spoke().value.get({ namespace, name: 'a' })).toBe(before.value.get({ namespace, name: 'a' }));
    expect(connections.flat().filter(({ state }) => state === 'syncing')).toEqual([]);
  });

  it('syncs once a refused token is replaced, and never logs it', async () => {
    const namespace = await namespaceInBoth();
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west, { token: 'refused-token' }) }));
    const fleet = startFleet(namespace);
    await eventually(() => expect(inspect(fleet.entries)).toContain('401'));
    const before = fleet.spoke();
    expect(before.synced).toBe(false);

    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west) }));
    await fleet.shows();
    expect(fleet.spoke().cluster).toBe(before.cluster);
    expect(inspect(fleet.entries, { depth: null })).not.toContain('refused-token');
  });

  it('goes on with the last good credentials when the Secret asks to run a command', async () => {
    const namespace = await namespaceInBoth();
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west) }));
    const fleet = startFleet(namespace);
    await fleet.shows();

    const trace = `${east.kubeConfig}-${namespace}-ran`;
    const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'touch', args: [trace] };
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west, { exec }) }));
    await eventually(() => expect(inspect(fleet.entries)).toContain('allowExec'));
    await put(fleet.spoke(), namespace, 'a');
    await fleet.shows('a');
    expect(existsSync(trace)).toBe(false);
  });

  it("goes on with the last good credentials when the Secret's key is not its certificate's", async () => {
    const namespace = await namespaceInBoth();
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west) }));
    const fleet = startFleet(namespace);
    await fleet.shows();

    const [{ cert }, { key }] = ['ann', 'bob'].map((name) => authority().issue(name));
    const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west, user) }));
    await eventually(() => expect(inspect(fleet.entries)).toContain('not a usable pair'));
    await put(fleet.spoke(), namespace, 'a');
    await fleet.shows('a');
    expect(fleet.entries.map(({ message }) => message)).toEqual([expect.stringContaining('spoke-kubeconfig')]);
  });

  it("is not ready while its only spoke's controller waits to restart, and is once the token is good", async () => {
    const namespace = await namespaceInBoth();
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west, { token: 'refused-token' }) }));
    const clusters = clustersFromSecrets({ ...east.cluster, logger: recordingLogger() }, { namespace });
    const options = { name: 'audit', watch: { namespace }, reconcile() {}, syncTimeout: 2000 };
    const stop$ = new Subject();
    let port;
    const done = run(
      (until) => clusters.pipe(perCluster((spoke) => controller(spoke, ConfigMap, { ...options, until }), { until })),
      { until: stop$, handleSignals: false, http: { port: 0, clusters, onListening: (given) => (port = given) } },
    );
    const readiness = async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).text();
    try {
      const waiting = 'not ready\ncluster "spoke": pipeline: failed, and will start again\n';
      await eventually(async () => expect(await readiness()).toBe(waiting));
      await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west) }));
      await eventually(async () => expect(await readiness()).toBe('ok\n'));
    } finally {
      stop$.next(0);
      await done;
    }
  });

  it("shows the other server's objects when the address changes, and closes the cluster when the Secret goes", async () => {
    const namespace = await namespaceInBoth();
    await put(east, namespace, 'in-east');
    await put(west, namespace, 'in-west');
    await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(west) }));
    const fleet = startFleet(namespace);
    await fleet.shows('in-west');

    const secret = await putSecret(namespace, 'spoke', kubeConfigOf({ spoke: accessTo(east) }));
    await fleet.shows('in-east');

    const { cluster } = fleet.spoke();
    await east.cluster.delete(Secret, secret);
    await eventually(() => fleet.maps.at(-1).size === 0);
    await expect(cluster.list(ConfigMap, { namespace })).rejects.toThrow('closed');
    expect(fleet.entries).toEqual([]);
  });
});
