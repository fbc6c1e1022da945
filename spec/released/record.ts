// Writes `verbs.json` and `stored.json` of one release. Run it while `src` is that release: see the README.
import { existsSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { defer, lastValueFrom, of } from 'rxjs';
import { whileLeader } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { ConfigMap, Namespace } from 'rxkube/kinds';
import { startControlPlane, type ControlPlane } from 'rxkube/testing';
import { recordingPath, releases, type Release } from './releases.js';
import { objectsOf, reconcileOnce, type Stored } from './stored.js';
import { verbsOf, type Verbs } from './verbs.js';

async function recordVerbs({ stories }: Release): Promise<Record<string, Verbs>> {
  const verbs: Record<string, Verbs> = {};
  for (const [name, story] of Object.entries(stories)) {
    const clusters = await story();
    verbs[name] = verbsOf(clusters);
    for (const cluster of clusters) cluster.close();
  }
  return verbs;
}

async function recordStored(release: Release): Promise<Stored> {
  const { Shop, Region, createOwners, applyOthers } = release.shops;
  const planes: ControlPlane[] = [];
  try {
    for (const name of ['hub', 'spoke']) planes.push(await startControlPlane({ name }));
    const [hub, spoke] = [planes[0]!.cluster, planes[1]!.cluster];
    await installCrds(hub, [Shop, Region]);
    await createOwners(hub, spoke);
    await applyOthers(hub);
    await reconcileOnce(release, hub, spoke);

    // One Lease is given up before the objects are read, and one is held while they are.
    const lease = { namespace: 'sales', identity: 'old', leaseDuration: 1_000, renewDeadline: 900, retryPeriod: 700 };
    await lastValueFrom(of(1).pipe(whileLeader(hub, { ...lease, name: 'given-up' })));
    const read = async () => ({
      hub: await objectsOf(release, hub),
      spoke: await objectsOf(release, spoke, [Namespace, ConfigMap]),
    });
    const stored = await lastValueFrom(defer(read).pipe(whileLeader(hub, { ...lease, name: 'held' })));
    // An Event names the host that wrote it.
    const anonymous = stored.hub.map((one) => (one.kind === 'Event' ? { ...one, reportingInstance: 'a-host' } : one));
    return { ...stored, hub: anonymous };
  } finally {
    await Promise.all(planes.map((plane) => plane.stop()));
  }
}

const release = releases.find(({ version }) => version === process.argv[2]);
if (!release) throw new Error(`Name one of these releases: ${releases.map(({ version }) => version).join(', ')}`);

for (const [name, record] of [
  ['verbs', recordVerbs],
  ['stored', recordStored],
] as const) {
  const path = recordingPath(release, name);
  if (existsSync(path)) {
    console.log(`${path} exists, and stays as it is.`);
    continue;
  }
  const text = JSON.stringify(await record(release));
  writeFileSync(path, await format(text, { ...(await resolveConfig(path)), filepath: path }));
  console.log(`Wrote ${path}.`);
}
