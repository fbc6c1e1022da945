import { describe, expect, it, jest } from '@jest/globals';
import { defineResources, requeueAfter, updateStatus, withFinalizer } from 'rxkube';
import { at, settle, widget, Widget, world } from './harness.js';

const name = 'example.com/ours';
const theirs = 'example.com/theirs';

describe('controller: finalizer', () => {
  it.each([{}, { transform: (object) => ({ spec: object.spec }) }])(
    'is added before the first reconcile, which runs once',
    async (watch) => {
      const { start, runs } = world(widget('a'));
      const seen: unknown[] = [];
      await start({
        watch,
        finalizer: { name, cleanUp() {} },
        reconcile: (object) => seen.push(object.metadata.finalizers),
      });
      expect([seen, runs]).toEqual([[[name]], ['a']]);
    },
  );

  it('stays while cleanUp fails or asks for more time, and reconcile is not called meanwhile', async () => {
    const { start, other, runsAfter, read } = world(widget('a'));
    const cleanUp = jest.fn<any>().mockRejectedValueOnce(new Error('busy')).mockReturnValueOnce(requeueAfter(1_000));
    await start({ finalizer: { name, cleanUp } });
    expect(await runsAfter(() => other.delete(Widget, at('a')), 900)).toEqual([]);
    expect((await read('a')).metadata.finalizers).toEqual([name]);
    await settle(1_000);
    expect([await read('a'), cleanUp.mock.calls.length]).toEqual([undefined, 3]);
  });

  describe('while the watch is out of touch', () => {
    it('goes on with a clean-up that a read confirms', async () => {
      const { cluster, start, other, read } = world(widget('a', {}, { finalizers: [name] }));
      const cleanUp = jest.fn().mockReturnValueOnce(requeueAfter(1_000));
      await other.delete(Widget, at('a'));
      await start({ finalizer: { name, cleanUp } });
      cluster.faults.fail({ verb: ['list', 'watch'] });
      cluster.faults.dropWatches();
      await settle(2_000);
      expect([await read('a'), cleanUp.mock.calls.length]).toEqual([undefined, 2]);
    });

    it('does not clean up after a deletion that an etcd restore has undone', async () => {
      const { cluster, read } = world(widget('a', {}, { finalizers: [name] }));
      const cleanUp = jest.fn();
      const deleting = { ...(await read('a')).metadata, deletionTimestamp: '2026-01-01T00:00:00Z' };
      cluster.faults.fail({ verb: ['list', 'watch'] });
      const watching = cluster.watch(Widget).subscribe();
      const object = { ...(await read('a')), metadata: deleting };

      await expect(withFinalizer(cluster, Widget, object, { name, apply() {}, cleanUp })).rejects.toMatchObject({
        code: 409,
        message: expect.stringContaining('no longer being deleted'),
      });
      watching.unsubscribe();
      expect([cleanUp.mock.calls, (await read('a')).metadata.finalizers]).toEqual([[], [name]]);
    });
  });

  it('runs cleanUp behind a transform that trims the metadata', async () => {
    const { start, other, read } = world(widget('a'));
    const cleanUp = jest.fn();
    await start({ watch: { transform: () => ({ metadata: {} }) }, finalizer: { name, cleanUp } });
    await other.delete(Widget, at('a'));
    await settle();
    expect(await read('a')).toBeUndefined();
    expect(cleanUp.mock.calls).toMatchObject([[{ metadata: { generation: expect.any(Number) } }, {}]]);
  });

  it('is not added to an object that is being deleted', async () => {
    const { start, other, runs, writes } = world(widget('a', {}, { finalizers: [theirs] }));
    await other.delete(Widget, at('a'));
    const cleanUp = jest.fn();
    await start({ finalizer: { name, cleanUp } });
    expect([runs, cleanUp.mock.calls, writes()]).toEqual([[], [], []]);
  });

  it('is removed alone, after one clean-up, when the object changes during that', async () => {
    const { start, other, read } = world(widget('a', {}, { finalizers: [theirs, name, 'example.com/third'] }));
    const cleanUp = jest.fn(() =>
      other.patch(Widget, at('a'), { metadata: { finalizers: [name, 'example.com/third'] } }),
    );
    await other.delete(Widget, at('a'));
    await start({ finalizer: { name, cleanUp } });
    expect([(await read('a')).metadata.finalizers, cleanUp.mock.calls.length]).toEqual([['example.com/third'], 1]);
  });

  it('stays when cleanUp returns early because it was aborted', async () => {
    const { start, other, read } = world(widget('a', {}, { finalizers: [name] }));
    await other.delete(Widget, at('a'));
    const cleanUp = (_, { signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve));
    await start({ timeout: 20, finalizer: { name, cleanUp } });
    expect((await read('a')).metadata.finalizers).toEqual([name]);
  });

  it('is written in turn with the status, whether that comes from the context or from updateStatus', async () => {
    const { start, cluster, other, read } = world(widget('a'));
    const resources = defineResources(Widget, {});
    async function report(object, { apply, setStatus }) {
      const applied = await apply(resources.prepare(object, {}));
      void setStatus({ phase: 'Working' });
      void updateStatus(cluster, applied, () => ({ phase: 'Done' }));
    }
    await other.patch(Widget, at('a'), { metadata: { finalizers: [theirs, name] } });
    await other.delete(Widget, at('a'));
    await start({ finalizer: { name, cleanUp: report } });
    expect(await read('a')).toMatchObject({ metadata: { finalizers: [theirs] }, status: { phase: 'Done' } });
    expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'watch', 'patch', 'patch', 'patch']);
  });

  it('is put back when someone removes it from a live object', async () => {
    const { start, other, read } = world(widget('a'));
    await start({ finalizer: { name, cleanUp() {} } });
    await other.patch(Widget, at('a'), { metadata: { finalizers: null } });
    await settle();
    expect((await read('a')).metadata.finalizers).toEqual([name]);
  });
});
