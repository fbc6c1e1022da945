import { describe, expect, it } from '@jest/globals';
import { Subject } from 'rxjs';
import { ConfigMap, Pod } from 'rxkube/kinds';
import { at, settle, widget, world } from '../harness.js';

describe('controller: a run that makes an object and undoes that', () => {
  const remove = (cluster, kind) => cluster.delete(kind, at('probe'));
  const unlabel = (cluster, kind) => cluster.patch(kind, at('probe'), { metadata: { labels: null } });

  it.each([
    ['a deletion that is answered with a Status', ConfigMap, remove],
    ['a deletion that is answered with the object', Pod, remove],
    ['leaving the selector', ConfigMap, unlabel],
  ])('by %s holds back the next run until the watch shows both', async (_, kind: any, undo) => {
    const { start, cluster, outcomes } = world(widget('a'));
    const triggers = new Subject();
    cluster.faults.delayEvents(1_000, { kind });
    await start({
      triggers,
      stores: { probes: cluster.reflect(kind, { labelSelector: 'app=probe' }) },
      async reconcile(_object, { stores }) {
        if (outcomes.length > 0) return stores.probes.size;
        await cluster.create(kind, { metadata: { ...at('probe'), labels: { app: 'probe' } } });
        await new Promise((resolve) => setTimeout(resolve, 200));
        await undo(cluster, kind);
        triggers.next(at('a'));
      },
    });
    await settle(1_500);
    expect(outcomes.map(({ value }) => value)).toEqual([undefined, 0]);
  });
});

it('controller: runs a key again when a new list does not show what it wrote', async () => {
  const { start, cluster, other, runs } = world(widget('a'));
  cluster.faults.delayEvents(Infinity, { kind: ConfigMap });
  await start({
    stores: { maps: cluster.reflect(ConfigMap) },
    reconcile: (_, { stores }) => stores.maps.size || cluster.create(ConfigMap, { metadata: at('probe') }),
  });
  await other.delete(ConfigMap, at('probe'));
  cluster.faults.expireHistory();
  cluster.faults.dropWatches({ kind: ConfigMap });
  cluster.faults.clear();
  await settle(4_000);
  expect(runs).toEqual(['a', 'a']);
  expect(await other.get(ConfigMap, at('probe'))).toBeDefined();
});
