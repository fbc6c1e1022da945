import { describe, expect, it, jest } from '@jest/globals';
import { firstValueFrom, Observable, of, throwError } from 'rxjs';
import { isConflict, requeueAfter, withFinalizer } from 'rxkube';
import { failureOf } from '../../support/failures.js';
import { WebApp } from '../support/webApp.js';

const name = 'example.com/ours';
const theirs = 'example.com/theirs';

export function finalizerRules(scene) {
  const stored = () => scene.get(WebApp, 'shop');
  const finalizers = async () => (await stored()).metadata.finalizers;
  const holding = (...names) => scene.patch(WebApp, 'shop', { metadata: { finalizers: names } });
  const unexpected = () => Promise.reject(new Error('The other callback was called'));
  const run = (object, options = {}) =>
    withFinalizer(scene.operator.cluster, WebApp, object, { name, apply: unexpected, cleanUp: unexpected, ...options });

  async function deleting(...names) {
    await scene.admin.delete(WebApp, await holding(...names));
    return stored();
  }

  describe('withFinalizer', () => {
    it('stores the finalizer after the others, and only then calls apply with that version', async () => {
      const [given, meanwhile] = await run(await holding(theirs), { apply: async (app) => [app, await stored()] });
      expect(meanwhile.metadata.finalizers).toEqual([theirs, name]);
      expect(given).toEqual(meanwhile);
    });

    it('sends nothing for a live object that has the finalizer', async () => {
      const app = await holding(name);
      expect(await run(app, { apply: (given) => given })).toBe(app);
      expect(scene.operator.sent()).toEqual([]);
    });

    it('lets a deleted object go only after cleanUp', async () => {
      let meanwhile;
      const result = await run(await deleting(name), { cleanUp: async () => (meanwhile = await finalizers()) });
      expect([result, meanwhile, await stored()]).toEqual([undefined, [name], undefined]);
    });

    it('does nothing for a deleted object without the finalizer, or for no object', async () => {
      expect([await run(await deleting(theirs)), await run(undefined)]).toEqual([undefined, undefined]);
      expect(scene.operator.sent()).toEqual([]);
    });

    it('writes under the given field manager', async () => {
      await run(scene.owner, { apply() {}, fieldManager: 'janitor' });
      const { metadata } = await scene.admin.get(WebApp, scene.ref('shop'), { keepManagedFields: true });
      expect(metadata.managedFields.find(({ manager }) => manager === 'janitor').fieldsV1).toMatchObject({
        'f:metadata': { 'f:finalizers': {} },
      });
    });

    it.each([
      ['a value', () => 'last'],
      ['a Promise', async () => 'last'],
      ['an Observable', () => of('first', 'last')],
    ])('resolves to the result of an apply that returns %s', async (_, apply) => {
      expect(await run(scene.owner, { apply })).toBe('last');
    });

    it.each([
      ['a Promise', async () => requeueAfter(5)],
      ['an Observable', () => of(requeueAfter(5))],
    ])('keeps the finalizer when cleanUp gives requeueAfter in %s', async (_, cleanUp) => {
      expect(await run(await deleting(name), { cleanUp })).toEqual(requeueAfter(5));
      expect(await finalizers()).toEqual([name]);
    });

    it('keeps the finalizer when cleanUp fails', async () => {
      const cleanUp = () => throwError(() => new Error('busy'));
      await expect(run(await deleting(name), { cleanUp })).rejects.toThrow('busy');
      expect(await finalizers()).toEqual([name]);
    });

    it('keeps the finalizer when cleanUp returns after an abort', async () => {
      const stop = new AbortController();
      const cleanUp = () => stop.abort(new Error('stopped'));
      await expect(run(await deleting(name), { cleanUp, signal: stop.signal })).rejects.toThrow('stopped');
      expect(await finalizers()).toEqual([name]);
    });

    it("unsubscribes from cleanUp's Observable at an abort, and keeps the finalizer", async () => {
      const stop = new AbortController();
      const teardown = jest.fn();
      const cleanUp = () => new Observable(() => (queueMicrotask(() => stop.abort(new Error('stopped'))), teardown));
      await expect(run(await deleting(name), { cleanUp, signal: stop.signal })).rejects.toThrow('stopped');
      expect([teardown.mock.calls.length, await finalizers()]).toEqual([1, [name]]);
    });

    it('conflicts, and does not call apply, when the object is stale', async () => {
      await holding(theirs);
      expect(isConflict(await failureOf(run(scene.owner)))).toBe(true);
      expect(await finalizers()).toEqual([theirs]);
    });

    it('does not call apply when the object proves to be gone', async () => {
      await scene.admin.delete(WebApp, scene.owner);
      expect(await run(scene.owner)).toBeUndefined();
    });

    it('does not put back a finalizer that was removed during cleanUp, or clean up twice', async () => {
      const cleanUp = jest.fn(() => holding(name, 'example.com/third'));
      await run(await deleting(theirs, name, 'example.com/third'), { cleanUp });
      expect([await finalizers(), cleanUp.mock.calls.length]).toEqual([['example.com/third'], 1]);
    });

    it('leaves the finalizer on a later object of the same name', async () => {
      const cleanUp = () => holding().then(() => scene.newOwner().then(() => holding(name)));
      await run(await deleting(name), { cleanUp });
      expect(await finalizers()).toEqual([name]);
    });

    it.each([
      ['metadata-only', { metadataOnly: true }],
      ['transformed', { transform: ({ spec }) => ({ metadata: {}, size: spec.size }) }],
    ])('gives apply a %s object in the same form, and can release it', async (_, options) => {
      const watched = async () => {
        const store$ = scene.start().cluster.reflect(WebApp, { namespace: scene.namespace, ...options });
        return (await firstValueFrom<any>(store$)).get(scene.ref('shop'));
      };
      await scene.patch(WebApp, 'shop', { spec: { size: 2 }, metadata: { finalizers: [theirs] } });
      expect(await run(await watched(), { apply: (given) => given })).toEqual(await watched());
      await scene.admin.delete(WebApp, scene.owner);
      await run(await watched(), { cleanUp() {} });
      expect(await stored()).toMatchObject({ metadata: { finalizers: [theirs] }, spec: { size: 2 } });
    });

    it.each([
      [{ name: 'ours' }, 'withFinalizer: option "name" must be a domain and a name'],
      [{ cleanUp: undefined }, 'withFinalizer: option "cleanUp" is required'],
      [{ cleanup() {} }, 'withFinalizer: option "cleanup" is unknown'],
    ])('refuses the options %j, even with no object', async (options, message) => {
      await expect(run(undefined, options)).rejects.toThrow(message);
    });

    it('refuses a Ref, and an object of another kind', async () => {
      await expect(run(scene.ref('shop'))).rejects.toThrow('withFinalizer: expected a WebApp that was read from');
      await expect(run({ ...scene.owner, kind: 'Pod' })).rejects.toThrow('withFinalizer: expected a WebApp, not Pod');
    });
  });
}
