import { expect, it } from '@jest/globals';
import { defer, lastValueFrom } from 'rxjs';
import { whileLeader, type Cluster } from 'rxkube';
import { installCrds } from 'rxkube/crd';
import { ConfigMap, Deployment, Lease, Secret } from 'rxkube/kinds';
import type { Release } from './releases.js';
import { HASH, kindsOf, objectsOf, reconcileOnce, titleOf, type StoredObject } from './stored.js';

/** Clusters that hold what a release stored. */
export interface Scene {
  readonly hub: Cluster;
  readonly spoke: Cluster;
}

const at = (name: string, namespace = 'sales') => ({ namespace, name });
const isShopChild = ({ metadata }: StoredObject) => metadata.annotations?.['rxkube/owner-name'] === 'shop';
const managersOf = ({ metadata }: StoredObject) =>
  metadata.managedFields?.map(({ manager, operation, subresource }) => ({ manager, operation, subresource }));

/** What today's code does with the objects of `release`. `restore` gives clusters that hold them, afresh. */
export function storedRules(release: Release, restore: () => Promise<Scene>): void {
  const { Shop, Region, applyOthers } = release.shops;

  async function start() {
    const { hub, spoke } = await restore();
    const read = async (): Promise<Record<string, StoredObject>> => {
      const objects = [...(await objectsOf(release, spoke, [ConfigMap])), ...(await objectsOf(release, hub))];
      return Object.fromEntries(objects.map((object) => [titleOf(object), object]));
    };
    const operate = async () => {
      await installCrds(hub, [Shop, Region]);
      await applyOthers(hub);
      await reconcileOnce(release, hub, spoke);
      return read();
    };
    const before = await read();
    expect(Object.values(before).filter(isShopChild)).toHaveLength(9);
    return { hub, spoke, before, operate };
  }

  it('changes no object while nothing differs', async () => {
    const { before, operate } = await start();
    expect(await operate()).toEqual(before);
  });

  it('prunes every child that is no longer wanted, and no other', async () => {
    const { hub, before, operate } = await start();
    await hub.patch(Shop, at('shop'), { spec: { open: false } });
    const after = await operate();
    const gone = Object.values(before).filter((object) => !after[titleOf(object)]);
    expect(gone.map(titleOf)).toEqual(Object.values(before).filter(isShopChild).map(titleOf));
  });

  it('cleans up after a deleted owner, and removes its finalizer', async () => {
    const { hub, before, operate } = await start();
    await hub.delete(Shop, at('shop'));
    const kept = Object.values(before).filter((object) => !isShopChild(object) && object.kind !== 'Shop');
    expect(Object.values(await operate())).toEqual(kept);
  });

  it('undoes drift, and leaves a child of createOnce as it is', async () => {
    const { hub, spoke, before, operate } = await start();
    const byHand = { fieldManager: 'user' };
    const data = { theme: 'light' };
    for (const ref of [at('settings'), at('extra'), at('elsewhere', 'shared'), at('region', 'shared')]) {
      await hub.patch(ConfigMap, ref, { data }, byHand);
    }
    await spoke.patch(ConfigMap, at('copy'), { data }, byHand);
    await hub.patch(Deployment, at('web'), { spec: { replicas: 7 } }, byHand);
    await hub.patch(Secret, at('login'), { data: { password: 'b29wcw==' } }, byHand);
    await hub.patch(Secret, at('token'), { data: { token: 'b29wcw==' } }, byHand);

    const contents = (objects: Record<string, StoredObject>) =>
      Object.fromEntries(Object.entries(objects).map(([title, { data, spec }]) => [title, { data, spec }]));
    expect(contents(await operate())).toEqual({ ...contents(before), 'Secret token': { data: { token: 'b29wcw==' } } });
  });

  it('gives a child that it makes again the same marks, owner reference and field manager', async () => {
    const { hub, spoke, before, operate } = await start();
    const children = Object.values(before).filter(({ metadata }) => metadata.labels?.['rxkube/owner-uid']);
    for (const child of children) {
      const cluster = child.metadata.annotations?.['rxkube/owner-cluster'] ? spoke : hub;
      await cluster.delete(
        kindsOf(release).find(({ kind }) => kind === child.kind)!,
        child,
      );
    }
    const after = await operate();
    for (const child of children) {
      const again = after[titleOf(child)]!;
      const { uid, labels, annotations, ownerReferences } = child.metadata;
      expect(again.metadata.uid).not.toBe(uid);
      // A later version may hash more, as long as it accepts the recorded hash.
      const hash = annotations?.[HASH] && { [HASH]: expect.stringMatching(/^[0-9a-f]{32}$/) };
      expect(again.metadata).toMatchObject({ labels, annotations: { ...annotations, ...hash } });
      expect(again.metadata.ownerReferences).toEqual(ownerReferences);
      expect(managersOf(again)).toEqual(managersOf(child));
    }
  });

  it('carries the status on, and keeps the time of a condition that has not changed', async () => {
    const { hub, before, operate } = await start();
    await hub.patch(Shop, at('shop'), { spec: { open: false } }, { fieldManager: 'user' });
    const [was, shop] = [before['Shop shop']!, (await operate())['Shop shop']!];
    expect(shop.status).toEqual({
      observedGeneration: 2,
      children: 0,
      conditions: [
        { ...was.status.conditions[0], observedGeneration: 2 },
        {
          ...was.status.conditions[1],
          status: 'True',
          reason: 'WorkloadsAvailable',
          observedGeneration: 2,
          lastTransitionTime: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
        },
      ],
    });
    expect(shop.metadata.finalizers).toEqual(was.metadata.finalizers);
    expect(new Set(managersOf(shop))).toEqual(new Set(managersOf(was)));
  });

  it('reports a new Event as the same controller, beside the old one', async () => {
    const { hub, before, operate } = await start();
    await hub.patch(Shop, at('shop'), { spec: { open: false } });
    const after = Object.values(await operate());
    const opened = Object.values(before).find(({ reason }) => reason === 'Opened')!;
    const closed = after.find(({ reason }) => reason === 'Closed')!;
    const { reportingController, action, type, regarding } = opened;
    expect(after).toContainEqual(opened);
    expect(closed).toMatchObject({ reportingController, action, type, regarding: { uid: regarding.uid } });
    expect(managersOf(closed)).toEqual(managersOf(opened));
  });

  it.each([
    ['takes a Lease that was given up', 'given-up', 0],
    ['takes a Lease that is held, once it has run out', 'held', 1_000],
  ])('%s', async (_, name, wait) => {
    const { hub, before } = await start();
    const began = performance.now();
    // Far longer than the test's time limit, so only the duration in the Lease can end the wait.
    const options = { ...at(name), identity: 'new', leaseDuration: 3_600_000, retryPeriod: 100 };
    const read$ = defer(() => hub.get(Lease, at(name), { keepManagedFields: true }));
    const [was, lease] = [before[`Lease ${name}`]!, (await lastValueFrom(read$.pipe(whileLeader(hub, options))))!];
    expect(performance.now() - began).toBeGreaterThanOrEqual(wait);
    expect(lease.metadata.uid).toBe(was.metadata.uid);
    expect(lease.spec).toMatchObject({ holderIdentity: 'new', leaseTransitions: was.spec.leaseTransitions + 1 });
    expect(Object.keys(lease.spec!).sort()).toEqual(Object.keys(was.spec).sort());
    expect(managersOf(lease)).toEqual(managersOf(was));
  });
}
