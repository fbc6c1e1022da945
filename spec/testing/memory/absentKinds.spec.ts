import { expect, test } from '@jest/globals';
import { firstValueFrom, map } from 'rxjs';
import { findKind, request, servedKinds, serves } from 'rxkube';
import { customKind } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition, HorizontalPodAutoscaler } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { z } from 'zod';
import { unaggregated } from '../../cluster/support/unaggregated.js';
import { definitionOf, Widget } from '../../conformance/kinds.js';
import { brief } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime();

const isServed = (cluster, kind) => firstValueFrom(serves(cluster, kind));

test.each<any>([Widget, ConfigMap, HorizontalPodAutoscaler])('$kind can be absent, in every version', async (kind) => {
  const cluster = memoryCluster({ absent: [kind] });
  await expect(cluster.list(kind)).rejects.toThrow('the server does not serve');
  expect([await findKind(cluster, kind.plural), await isServed(cluster, kind)]).toEqual([undefined, false]);
  expect(await firstValueFrom(cluster.watch(kind, { optional: true }))).toEqual({ type: 'SYNC', objects: [] });
  expect(() => memoryCluster({ absent: [kind], objects: [fixture(kind, {})] })).toThrow(
    'its kind is among those of the option "absent"',
  );
});

test('a group goes with its last kind, and the Event of one group stays without that of the other', async () => {
  const newer = (await findKind(memoryCluster(), 'events.events.k8s.io'))!;
  const cluster = memoryCluster({ absent: [newer] });
  await expect(request(cluster, { path: '/apis/events.k8s.io' })).rejects.toThrow('404');
  expect(await cluster.list((await findKind(cluster, 'events'))!)).toEqual([]);
});

test('an absent kind comes and goes with its definition', async () => {
  const cluster = memoryCluster({ absent: [Widget] });
  const served = record(serves(cluster, Widget));
  const events = record(cluster.watch(Widget, { optional: true }).pipe(map(brief)));
  for (const name of ['a', 'b']) {
    const definition = await cluster.direct.create(CustomResourceDefinition, definitionOf(Widget));
    await cluster.direct.create(Widget, { metadata: { namespace: 'default', name } });
    await pass(20_000);
    await cluster.direct.delete(CustomResourceDefinition, definition);
    await pass(20_000);
  }
  expect(served.values).toEqual([false, true, false, true, false]);
  expect(events.values).toEqual(['SYNC', 'SYNC a', 'DELETED a', 'SYNC', 'SYNC b', 'DELETED b', 'SYNC']);
});

test('a kind without a definition is listed from its first use, which an optional watch is', async () => {
  const names = { kind: 'Pump', plural: 'pumps', shortNames: ['pp'], categories: ['plant'] };
  const Pump = customKind({ group: 'example.com', version: 'v1', ...names, namespaced: true, spec: z.object({}) });
  const cluster = memoryCluster();
  expect(await isServed(cluster, Pump)).toBe(false);
  await firstValueFrom(cluster.watch(Pump, { optional: true }));
  expect(await isServed(cluster, Pump)).toBe(true);
  expect(await findKind(cluster, 'pp')).toMatchObject({ ...names, subresources: [] });
});

test.each([
  ['Pump', 'pumps'],
  ['Policy', 'policies'],
  ['Gateway', 'gateways'],
  ['GatewayClass', 'gatewayclasses'],
  ['Patch', 'patches'],
  ['Sandbox', 'sandboxes'],
])('a %s among the objects, with no definition, is served as %s', async (name, plural) => {
  const kind = { ...Widget, kind: name, plural };
  const cluster = memoryCluster({ objects: [fixture(kind, {})] });
  expect([await isServed(cluster, kind), (await findKind(cluster, name))?.plural]).toEqual([true, plural]);
});

test.each([[[]], [[unaggregated]]])('discovery is not among the requests, in form %#', async (middleware) => {
  const cluster = memoryCluster({ middleware });
  expect((await servedKinds(cluster)).length).toBeGreaterThan(60);
  expect([await findKind(cluster, 'nothings.example.com'), cluster.requests]).toEqual([undefined, []]);
});
