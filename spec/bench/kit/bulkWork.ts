import { ConfigMap, Namespace } from 'rxkube/kinds';
import { fixture, memoryCluster, type MemoryCluster } from 'rxkube/testing';
import { millisecondsEach } from './growth.js';

const namespace = 'shop';
const owner = fixture(ConfigMap, { metadata: { namespace, name: 'owner', uid: 'owner' } });
const ownerReferences = [
  { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: 'owner', blockOwnerDeletion: true },
];

/** The milliseconds for each of `size` objects, when `work` is done to them all and then their finalizers are removed. */
function thenReleased(work: (cluster: MemoryCluster) => Promise<unknown>): (size: number) => Promise<number> {
  return async (size) => {
    const children = Array.from({ length: size }, (_, index) =>
      fixture(ConfigMap, {
        metadata: { namespace, name: `c${index}`, ownerReferences, finalizers: ['example.com/a'] },
      }),
    );
    const cluster = memoryCluster({
      objects: [fixture(Namespace, { metadata: { name: namespace } }), owner, ...children],
    });
    const all = await millisecondsEach(1, async () => {
      await work(cluster);
      for (const child of children) await cluster.patch(ConfigMap, child, { metadata: { finalizers: null } });
    });
    if ((await cluster.list(ConfigMap)).length > 0) throw new Error('Some objects were not deleted');
    cluster.close();
    return all / size;
  };
}

/** Work on many objects at once, whose cost for each must not grow with their number. */
export const BULK_WORK = {
  'a foreground deletion': thenReleased((cluster) => cluster.delete(ConfigMap, owner, { propagation: 'Foreground' })),
  'the deletion of a namespace': thenReleased((cluster) => cluster.delete(Namespace, { name: namespace })),
};
