import { expect, test } from '@jest/globals';
import { deleteAll, request } from 'rxkube';
import { ClusterRole, ConfigMap, Job, Namespace, Pod } from 'rxkube/kinds';
import { Herd } from './scale.js';
import type { Scene } from './scene.js';

const containers = [{ name: 'main', image: 'app:1' }];
const labelSelector = { app: 'old' };

/** Deleting a collection, and `deleteAll`. It runs in memory and on a real server. */
export function deleteAllRules(scene: Scene): void {
  const make = (kind, name, content = {}, metadata = {}): Promise<any> =>
    scene.direct.create<any>(kind, { metadata: { ...scene.at(name), labels: labelSelector, ...metadata }, ...content });
  const left = (kind): Promise<any[]> => scene.direct.list(kind, { namespace: scene.namespace });
  const remove = (kind, more = {}) =>
    deleteAll(scene.cluster, kind, { namespace: scene.namespace, labelSelector, ...more });

  test.each<[string, any, object]>([
    ['ConfigMaps', ConfigMap, { data: { a: '1' } }],
    ['Pods', Pod, { spec: { containers } }],
    ['custom resources', Herd, {}],
  ])('of %s takes those that match in one request, and gives them as they were', async (_, kind, content) => {
    const matching = [await make(kind, 'a', content), await make(kind, 'b', content)];
    const other = await make(kind, 'c', content, { labels: { app: 'new' } });
    const deleted = await remove(kind);
    expect([deleted, await left(kind), scene.writes]).toEqual([matching, [other], ['delete 200']]);
    expect(Object.isFrozen(deleted[0]!.metadata)).toBe(true);
    expect(await remove(kind)).toEqual([]);
  });

  test('leaves other namespaces alone', async () => {
    const namespace = (await scene.direct.create(Namespace, { metadata: { generateName: 'scene-' } })).metadata.name;
    const elsewhere = await make(ConfigMap, 'a', {}, { namespace });
    expect([await remove(ConfigMap), await scene.direct.get(ConfigMap, elsewhere)]).toEqual([[], elsewhere]);
  });

  test('a field selector narrows it', async () => {
    const [a, b] = [await make(ConfigMap, 'a'), await make(ConfigMap, 'b')];
    expect([await remove(ConfigMap, { fieldSelector: 'metadata.name!=a' }), await left(ConfigMap)]).toEqual([[b], [a]]);
  });

  test('a finalizer keeps its object, terminating', async () => {
    const held = await make(ConfigMap, 'a', {}, { finalizers: ['example.com/hold'] });
    expect(await remove(ConfigMap)).toEqual([held]);
    expect(await left(ConfigMap)).toMatchObject([{ metadata: { deletionTimestamp: expect.any(String) } }]);
  });

  test("does not orphan a Job's pods, unless it is asked to", async () => {
    const spec = { template: { spec: { containers, restartPolicy: 'Never' } } };
    await make(Job, 'a', { spec });
    await remove(Job);
    expect(await left(Job)).toEqual([]);
    await make(Job, 'b', { spec });
    await remove(Job, { propagation: 'Orphan' });
    expect(await left(Job)).toMatchObject([{ metadata: { finalizers: ['orphan'] } }]);
  });

  test('a dry run gives what would go, and keeps it', async () => {
    const made = await make(ConfigMap, 'a');
    expect([await remove(ConfigMap, { dryRun: true }), await left(ConfigMap)]).toEqual([[made], [made]]);
  });

  test('of a cluster-scoped kind needs no namespace', async () => {
    const labels = { scene: scene.namespace };
    const role = await scene.direct.create(ClusterRole, { metadata: { name: scene.namespace, labels } });
    expect(await deleteAll(scene.cluster, ClusterRole, { labelSelector: labels })).toEqual([role]);
    expect(await scene.direct.get(ClusterRole, role)).toBeUndefined();
  });

  test('the server does not allow it for Namespaces, nor across namespaces', async () => {
    const query = { labelSelector: `scene=${scene.namespace}` };
    await expect(deleteAll(scene.cluster, Namespace, query)).rejects.toMatchObject({ code: 405 });
    const everywhere = request(scene.cluster, { verb: 'delete', path: '/api/v1/configmaps', query });
    await expect(everywhere).rejects.toMatchObject({ code: 405 });
  });
}
