import { describe, expect, it } from '@jest/globals';
import {
  applyResources,
  changes,
  defineResources,
  manifest,
  mapOldAndNew,
  reconcile,
  toOwner,
  toSelf,
  updateStatus,
  withFinalizer,
} from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { merge } from 'rxjs';
import { sleep } from '../support/virtualTime.js';
import { at, settle, Widget, world } from './harness.js';

const resources = defineResources(Widget, { configMaps: ConfigMap });
const fieldManager = 'widgets';

async function publish(cluster, owner, signal?) {
  const configMaps = [manifest(ConfigMap, { metadata: { name: 'a' }, data: { colour: owner.spec.colour } })];
  const applied = await applyResources(cluster, resources.prepare(owner, { configMaps }), { fieldManager, signal });
  await updateStatus(cluster, applied, () => ({ colour: owner.spec.colour }), { fieldManager, signal });
}

/** Runs `work` under a bare `reconcile`, against a rival that sends `undo` after each change of an object of `kind`. */
async function fight(work, kind, undo) {
  const setting = world();
  const { cluster, other } = setting;
  await other.create(Widget, { metadata: at('a'), spec: { colour: 'blue' } });
  other.watch(kind).subscribe(async (event: any) => {
    await sleep(5);
    const object = event.object && (await other.get(kind, event.object));
    if (object) await undo(other, object, { fieldManager: 'rival' });
  });
  const widgets$ = cluster.reflect(Widget);
  merge(
    widgets$.pipe(changes(), mapOldAndNew(toSelf)),
    cluster.reflect(ConfigMap).pipe(changes(), mapOldAndNew(toOwner(Widget))),
  )
    .pipe(
      reconcile((ref, { stores, signal }) => work(cluster, stores.widgets.get(ref), signal), {
        stores: { widgets: widgets$ },
      }),
    )
    .subscribe();
  await settle(70_000);
  cluster.clearRequests();
  return setting;
}

const paintChild = (other, map, options) =>
  map.data.colour === 'blue' && other.patch(ConfigMap, map, { data: { colour: 'red' } }, options);
const paintStatus = (other, widget, options) => other.patchStatus(Widget, widget, { colour: 'red' }, options);
const unsigned = (cluster, owner) => publish(cluster, owner);

describe('a fight under a bare reconcile', () => {
  it.each([
    ['applyResources', publish, ConfigMap, paintChild],
    ['applyResources with no signal', unsigned, ConfigMap, paintChild],
    ['updateStatus', publish, Widget, paintStatus],
    ['updateStatus with no signal', unsigned, Widget, paintStatus],
    [
      'withFinalizer with no signal',
      (cluster, owner) =>
        withFinalizer(cluster, Widget, owner, { name: 'example.com/a', apply() {}, cleanUp() {}, fieldManager }),
      Widget,
      (other, widget, options) => other.patch(Widget, widget, { metadata: { finalizers: ['example.com/b'] } }, options),
    ],
    [
      'a patch with the signal',
      (cluster, owner, signal) => cluster.patch(Widget, owner, { metadata: { labels: { a: 'ours' } } }, { signal }),
      Widget,
      (other, widget, options) => other.patch(Widget, widget, { metadata: { labels: { a: 'theirs' } } }, options),
    ],
  ])('is slowed down and logged: %s', async (_, work, kind, undo) => {
    const { writes, logs } = await fight(work, kind, undo);
    await settle(120_000);
    expect(writes().length).toBeGreaterThanOrEqual(4);
    expect(writes().length).toBeLessThanOrEqual(24);
    expect(logs[0]).toMatchObject({ object: `${kind.kind} default/a`, otherManagers: ['rival'] });
  });

  it('does not hold back a new generation', async () => {
    const { other } = await fight(publish, ConfigMap, paintChild);
    for (let times = 0; times < 6; times++) {
      await other.patch(Widget, at('a'), { spec: { colour: 'green' } });
      await settle(100);
      expect(await other.get(ConfigMap, at('a'))).toMatchObject({ data: { colour: 'green' } });
      await other.patch(Widget, at('a'), { spec: { colour: 'blue' } });
      await settle(5_000);
    }
  });
});
