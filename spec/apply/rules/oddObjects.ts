import { describe, expect, it } from '@jest/globals';
import { updateStatus, withFinalizer } from '../../../src/apply/index.js';
import { controller } from '../../../src/controller/index.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { deepEqual } from '../../../src/model/json.js';
import { eventually } from '../../support/eventually.js';
import { nested } from '../../support/nested.js';
import { Bare, config, WebApp } from '../support/webApp.js';

const options = { slots: { bares: Bare } };
const half = 'Hello 🌍'.slice(0, 7);
const oddKeys =
  '{"__proto__":{"a":1},"constructor":{"prototype":1},"toJSON":"x","then":1,"length":1,"":1,"<<":{"a":1}}';

// The server is slow with deep maps, so these are only a little deeper than the stack.
const values: [string, () => unknown][] = [
  ['deep maps', () => nested(5000, (inner) => ({ a: inner }))],
  ['deep lists', () => nested(9900, (inner) => [inner])],
  ['a long list', () => Array(200_000).fill(1)],
  ['keys that mean something in JavaScript or YAML', () => JSON.parse(oddKeys)],
];

/** Whatever the server takes must not trouble rxkube. Jest's own matchers recurse, so values go through `deepEqual`. */
export function oddObjectRules(scene) {
  const bare = (spec) => ({ bares: [manifest(Bare, { metadata: { name: 'child' }, spec })] });

  describe.each(values)('an object with %s', (_, make) => {
    it('is listed, reconciled, copied to its child and its status, and deleted', async () => {
      const value = make();
      const owner = await scene.newOwner('odd', WebApp, { value });
      const listed = await scene.admin.list(WebApp, { namespace: scene.namespace, keepManagedFields: true });
      expect(listed.map(({ metadata }) => metadata.name)).toEqual(['odd', 'shop']);

      const applied = await scene.apply(bare(owner.spec), { ...options, owner });
      expect(deepEqual(applied.children.bares[0].spec, { value })).toBe(true);
      expect(await scene.applyAfterRestart(bare(owner.spec), { ...options, owner })).toEqual([]);
      const updated = await updateStatus(scene.admin, applied, () => ({ value }));
      expect((await scene.admin.patchStatus(WebApp, updated, { value })) === updated).toBe(true);

      const finalizer = { name: 'example.com/odd', apply() {}, cleanUp() {} };
      await withFinalizer(scene.admin, WebApp, updated, finalizer);
      await scene.admin.delete(WebApp, owner);
      const failures: unknown[] = [];
      const running = controller(scene.operator.cluster, WebApp, {
        name: 'odd',
        watch: { namespace: scene.namespace },
        finalizer: { name: finalizer.name, cleanUp() {} },
        reconcile() {},
      }).subscribe({ error: (error) => failures.push(error) });
      await eventually(async () => expect(await scene.names(WebApp)).toEqual(['shop'])).finally(() =>
        running.unsubscribe(),
      );
      expect(failures).toEqual([]);
    }, 300_000);

    it("is made by an edit's recipe", async () => {
      const value = make();
      const edited = await scene.admin.edit(WebApp, scene.owner, (draft) => (draft.spec = { value }));
      expect(deepEqual(edited.spec, { value })).toBe(true);
    }, 300_000);
  });

  describe('an apply', () => {
    it.each([
      ['half of a surrogate pair', { text: half, [half]: ['\udf0d\ud83c'], escaped: `\\ud83c \\${half}` }],
      ['long keys', Object.fromEntries([1022, 1023, 5000].map((length) => ['k'.repeat(length), { a: 1 }]))],
      ['a key that is long once escaped', { ['\u0001\u0085'.repeat(100)]: 1 }],
      ['control characters', { ['\0\t\n\x7f\x85\u2028\ufeff']: '\0\t\r\n \x7f\x85\xa0 \u2028\u2029\ufeff\uffff' }],
      ['numbers of every form', { list: [1e21, -1.5e300, 1e-7, 5e-324, 2 ** 53, 1e18, 2 ** 63, 1e19, 1e20, 0.1] }],
    ])('takes %s, stores what a create stores, and comes to rest', async (_, spec) => {
      const created = await scene.newOwner('created', Bare, spec);
      const applied = await scene.admin.apply(Bare, { metadata: scene.ref('applied'), spec }, { fieldManager: 'me' });
      expect(applied.spec).toEqual(created.spec);
      expect((await scene.apply(bare(spec), options)).children.bares[0].spec).toEqual(created.spec);
      expect(await scene.applyAfterRestart(bare(spec), options)).toEqual([]);
    });
  });

  it('stores half of a surrogate pair as U+FFFD, and does not write it again', async () => {
    const applied = await scene.apply({ configMaps: [config('title', { colour: half })] });
    const stored = await scene.get(ConfigMap, 'title');
    expect(stored.data).toEqual({ colour: 'Hello \ufffd' });
    expect(await scene.admin.edit(ConfigMap, stored, (draft) => (draft.data.colour = half))).toBe(stored);
    const updated = await updateStatus(scene.admin, applied, () => ({ phase: half }));
    expect(await scene.admin.patchStatus(WebApp, updated, { phase: half })).toBe(updated);
  });
}
