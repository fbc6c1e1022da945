import { describe, expect, it } from '@jest/globals';
import { asyncScheduler } from 'rxjs';
import { updateStatus } from '../../../src/apply/index.js';
import { writeConditions, writeStatus } from '../../../src/apply/status/writeStatus.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { isNotFound } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { Bare, config, prepareFor, Terse, WebApp } from '../support/webApp.js';

/** A scheduler whose timers are real, and whose time of day the test sets. */
export function clockAt(time: string) {
  const clock = {
    time: Date.parse(time),
    now: () => clock.time,
    schedule: asyncScheduler.schedule.bind(asyncScheduler),
  };
  return clock;
}

export function statusRules(scene) {
  const ready = { type: 'Ready', status: 'True', reason: 'Done', message: '' };
  const theirs = { type: 'Theirs', status: 'False', reason: 'Other', message: '' };
  const write = (object, status, options?) => writeStatus(scene.operator.cluster, WebApp, object, status, options);
  const stored = async () => (await scene.get(WebApp, 'shop')).status;

  describe('status', () => {
    it("is computed from the server's children, and stamped with the cluster's time", async () => {
      const { cluster } = scene.start('home', { scheduler: clockAt('2030-01-02T03:04:05.678Z') });
      const applied = await scene.apply({ configMaps: [config('a')] });
      const owner = await updateStatus(cluster, applied, ({ configMaps }) => ({
        url: configMaps[0].metadata.uid,
        conditions: [ready],
      }));
      expect(owner).toEqual(await scene.get(WebApp, 'shop'));
      expect(owner.status).toEqual({
        url: applied.children.configMaps[0].metadata.uid,
        observedGeneration: 1,
        conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: '2030-01-02T03:04:05Z' }],
      });
    });

    it('is refused for resources that were only prepared', async () => {
      await expect(updateStatus(scene.admin, prepareFor(scene.owner, {}), () => ({}))).rejects.toThrow(
        'updateStatus: expected the result of applyResources, not of prepare',
      );
    });

    it('is written once when every run sets the same', async () => {
      const scheduler = clockAt('2030-01-01T00:00:00Z');
      const operator = scene.start('home', { scheduler });
      for (let run = 0; run < 3; run++, scheduler.time += 60_000) {
        await writeStatus(operator.cluster, WebApp, await scene.get(WebApp, 'shop'), { url: 'a', conditions: [ready] });
      }
      expect(operator.sent()).toEqual(['patch WebApp shop status']);
    });

    it('can be set twice in a run, back to what it was', async () => {
      const applied = await scene.apply({}, { owner: await write(scene.owner, { phase: 'Ready' }) });
      for (const phase of ['Working', 'Ready']) await updateStatus(scene.operator.cluster, applied, () => ({ phase }));
      expect((await stored()).phase).toBe('Ready');
    });

    it('is written in the order of concurrent calls, with no conflict', async () => {
      const applied = await scene.apply({}, { owner: await write(scene.owner, { phase: 'Ready' }) });
      scene.operator.sent();
      const set = (phase) => updateStatus(scene.operator.cluster, applied, () => ({ phase }));
      await Promise.all(['Working', 'Ready'].map(set));
      expect((await stored()).phase).toBe('Ready');
      expect(scene.operator.sent()).toEqual(['patch WebApp shop status', 'patch WebApp shop status']);
    });

    it('is written although the call before it failed', async () => {
      const applied = await scene.apply({});
      scene.operator.loseReply('patch WebApp');
      const set = (phase) => updateStatus(scene.operator.cluster, applied, () => ({ phase }));
      const results = await Promise.allSettled(['Working', 'Ready'].map(set));
      expect([...results.map(({ status }) => status), (await stored()).phase]).toEqual([
        'rejected',
        'fulfilled',
        'Ready',
      ]);
    });

    it('loses the fields that are no longer returned, however deep', async () => {
      await write(await write(scene.owner, { url: 'a', parts: { a: 1, b: 2 } }), { parts: { a: 1 } });
      expect(await stored()).toEqual({ parts: { a: 1 }, observedGeneration: 1 });
    });

    it('carries the generation that was prepared, though the owner has moved on', async () => {
      const applied = await scene.apply({});
      await scene.patch(WebApp, 'shop', { spec: { size: 2 } });
      await updateStatus(scene.operator.cluster, applied, () => ({ conditions: [ready] }));
      expect(await stored()).toMatchObject({ observedGeneration: 1, conditions: [{ observedGeneration: 1 }] });
    });

    it("keeps a concurrent writer's condition, and tells on which version each request is made", async () => {
      const versions = [scene.owner.metadata.resourceVersion];
      const tracked = [];
      scene.operator.before('patch WebApp', async () => {
        versions.push((await writeConditions(scene.admin, WebApp, scene.owner, [theirs])).metadata.resourceVersion);
      });
      const track = (current, send) => (tracked.push(current.metadata.resourceVersion), send());
      await write(scene.owner, { conditions: [ready] }, { track });
      expect((await stored()).conditions).toMatchObject([theirs, ready]);
      expect(tracked).toEqual(versions);
    });

    it('keeps the conditions that a trimmed owner does not show', async () => {
      await writeConditions(scene.admin, WebApp, scene.owner, [theirs]);
      const [owner] = await scene.admin.list(WebApp, { namespace: scene.namespace, metadataOnly: true });
      await write(owner, { conditions: [ready] });
      expect((await stored()).conditions).toMatchObject([theirs, ready]);
    });

    it('is not overwritten by the run of an earlier generation', async () => {
      await write(await scene.patch(WebApp, 'shop', { spec: { size: 2 } }), { url: 'new' });
      expect((await write(scene.owner, { url: 'old' })).status).toEqual({ url: 'new', observedGeneration: 2 });
    });

    it('is overwritten when a restored backup claims a generation that never was', async () => {
      const restored = await scene.admin.patchStatus(WebApp, scene.owner, { observedGeneration: 7 });
      expect((await write(restored, { url: 'a' })).status).toEqual({ url: 'a', observedGeneration: 1 });
    });

    it('is not written to a new owner of the same name', async () => {
      const applied = await scene.apply({});
      await scene.admin.delete(WebApp, scene.owner);
      const successor = await scene.newOwner();
      expect(await updateStatus(scene.operator.cluster, applied, () => ({ url: 'old' }))).toBeUndefined();
      expect(await scene.get(WebApp, 'shop')).toEqual(successor);
    });

    it('is no failure when the owner is gone', async () => {
      await scene.admin.delete(WebApp, scene.owner);
      expect(await write(scene.owner, { url: 'a' })).toBeUndefined();
    });

    it('fails, saying why, for a kind with no status subresource', async () => {
      const error = await failureOf(writeStatus(scene.admin, Bare, await scene.newOwner('bare', Bare), { url: 'a' }));
      expect(isNotFound(error)).toBe(true);
      expect(error.message).toContain('no status subresource');
    });

    it('names the missing subresource of a built-in kind too', async () => {
      const [map] = (await scene.apply({ configMaps: [config('a')] })).children.configMaps;
      const message = 'no status subresource';
      await expect(writeStatus(scene.admin, ConfigMap, map, { url: 'a' })).rejects.toThrow(message);
      await expect(scene.admin.patchStatus(ConfigMap, map, { url: 'a' })).rejects.toThrow(message);
    });

    it("cuts a condition's message at 32,768 bytes, between characters, and then rests", async () => {
      const conditions = [{ ...ready, message: `a${'é'.repeat(40_000)}` }];
      const written = await writeConditions(scene.admin, WebApp, scene.owner, conditions);
      expect(written.status.conditions[0].message).toBe(`a${'é'.repeat(16_383)}`);
      await writeConditions(scene.operator.cluster, WebApp, written, conditions);
      expect(scene.operator.sent()).toEqual([]);
    });

    it('comes to rest when the schema prunes the stamps and adds defaults', async () => {
      const scheduler = clockAt('2030-01-01T00:00:00Z');
      const operator = scene.start('home', { scheduler });
      const run = async (cluster, url) => {
        scheduler.time += 60_000;
        return writeStatus(cluster, Terse, await scene.get(Terse, 'terse'), { url, conditions: [ready] });
      };
      await scene.newOwner('terse', Terse);
      const first = await run(operator.cluster, 'a');
      expect(first.status).toEqual({ url: 'a', phase: 'New', conditions: [{ type: 'Ready', status: 'True' }] });
      await run(operator.cluster, 'a');
      expect(operator.sent()).toHaveLength(1);
      expect(await run(scene.start().cluster, 'a')).toEqual(first);
      expect((await run(operator.cluster, 'b')).status.url).toBe('b');
    });

    it('costs one write after a restart, and no more, when the schema alters it', async () => {
      const owner = await writeStatus(scene.admin, Terse, await scene.newOwner('terse', Terse), { url: 'a' });
      for (let run = 0; run < 2; run++) await writeStatus(scene.operator.cluster, Terse, owner, { url: 'a' });
      expect(scene.operator.sent()).toEqual(['patch Terse terse status']);
    });

    it('is written again when a restore gives other content under the version that the schema altered', async () => {
      const { cluster } = scene.operator;
      const owner = await writeStatus(cluster, Terse, await scene.newOwner('terse', Terse), { url: 'a' });
      await writeStatus(cluster, Terse, { ...owner, status: { ...owner.status, url: 'restored' } }, { url: 'a' });
      expect(scene.operator.sent()).toEqual(Array(2).fill('patch Terse terse status'));
    });

    it('keeps all else when only conditions are written', async () => {
      await write(scene.owner, { url: 'a', conditions: [theirs, ready] });
      const owner = await scene.patch(WebApp, 'shop', { spec: { size: 2 } });
      await writeConditions(scene.admin, WebApp, owner, [
        { ...ready, status: 'False' },
        { type: 'Theirs', remove: true },
      ]);
      expect(await stored()).toMatchObject({
        url: 'a',
        observedGeneration: 1,
        conditions: [{ type: 'Ready', status: 'False', observedGeneration: 2 }],
      });
    });
  });
}
