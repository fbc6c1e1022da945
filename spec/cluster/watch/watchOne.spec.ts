import { expect, jest, test } from '@jest/globals';
import { map } from 'rxjs';
import { watchOne } from 'rxkube';
import { ConfigMap, Namespace, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { record } from '../../support/observables.js';
import { useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime();

const ref = { namespace: 'shop', name: 'settings' };
const config = (value, metadata = ref) => ({ metadata, data: { value } });
const valuesOf = (cluster, target) =>
  record(watchOne(cluster, ConfigMap, target).pipe(map((object) => object?.data!.value)));

test('follows one object as it comes, changes, goes and comes again', async () => {
  const cluster = memoryCluster();
  const seen = valuesOf(cluster, ref);
  await cluster.create(ConfigMap, config('a'));
  await cluster.create(ConfigMap, config('other', { ...ref, name: 'other' }));
  await cluster.patch(ConfigMap, ref, { data: { value: 'b' } });
  await cluster.delete(ConfigMap, ref);
  await cluster.create(ConfigMap, config('c'));
  expect(seen.values).toEqual([undefined, 'a', 'b', undefined, 'c']);
  seen.stop();
  expect(jest.getTimerCount()).toBe(0);
});

test('asks for that object alone, on one connection for all subscribers', () => {
  const cluster = memoryCluster();
  const name = 'a,b=c';
  for (let count = 0; count < 2; count++) valuesOf(cluster, { ...ref, name });
  const query = { fieldSelector: 'metadata.name=a\\,b\\=c' };
  expect(cluster.requests).toMatchObject(['list', 'watch'].map((verb) => ({ verb, namespace: 'shop', query })));
});

test('given an object, is never older than it, even beside a watch that lags', async () => {
  const cluster = memoryCluster();
  const lagging = valuesOf(cluster, ref);
  cluster.faults.delayEvents(Infinity);
  const created = valuesOf(cluster, await cluster.create(ConfigMap, config('a')));
  const patched = await cluster.patch(ConfigMap, ref, { data: { value: 'b' } });
  expect([lagging.values, created.values, valuesOf(cluster, patched).values]).toEqual([[undefined], ['a'], ['b']]);

  await cluster.delete(ConfigMap, ref);
  expect(valuesOf(cluster, patched).values).toEqual([undefined]);
});

test('a new list that changes nothing emits nothing', async () => {
  const object = fixture(ConfigMap, config('a'));
  const cluster = memoryCluster({ objects: [object] });
  const seen = valuesOf(cluster, object);
  cluster.faults.expireHistory();
  cluster.faults.dropWatches({}, { cleanly: true });
  await jest.advanceTimersByTimeAsync(5000);
  expect([cluster.requests.filter(({ verb }) => verb === 'list').length, seen.values]).toEqual([2, ['a']]);
});

test('takes an object of a cluster-scoped kind, and drops a namespace for it', () => {
  const cluster = memoryCluster({ objects: [fixture(Namespace, { metadata: { name: 'settings' } })] });
  expect(record(watchOne(cluster, Namespace, ref)).values).toMatchObject([{ metadata: { name: 'settings' } }]);
});

test('errors as its onError says', () => {
  const cluster = memoryCluster();
  cluster.faults.fail({ verb: 'list' }, { code: 403 });
  expect(record(watchOne(cluster, ConfigMap, ref, { onError: 'terminate' })).error).toMatchObject({ code: 403 });
});

test.each<[any, any, RegExp]>([
  [{ name: 'settings' }, {}, /"settings" needs a namespace/],
  [{ ...ref, name: '' }, {}, /name/],
  [{ ...ref, namespace: '..' }, {}, /the namespace must not be "\.\."/],
  [fixture(Secret, { metadata: ref }), {}, /expected a ConfigMap/],
  [ref, { labelSelector: 'a' }, /labelSelector/],
])('refuses %j with %j at the call', (target, options, message) => {
  expect(() => watchOne(memoryCluster(), ConfigMap, target, options)).toThrow(message);
});
