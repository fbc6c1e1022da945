import { expect, it } from '@jest/globals';
import * as z from 'zod';
import { crdOf, customKind } from 'rxkube/crd';

const count = z.object({ count: z.int().default(1) });
const basics = {
  group: 'example.com',
  version: 'v1',
  kind: 'Pool',
  plural: 'pools',
  namespaced: true,
  spec: z.object({
    replicas: z.int(),
    ratio: z.number(),
    maybe: z.int().optional(),
    nullable: z.int().nullable(),
    workers: count.prefault({}),
    spares: count.optional(),
    groups: z.record(z.string(), z.int().default(1)),
    list: z.array(count),
  }),
  status: z.object({ ready: z.int().optional(), pods: z.object({ selector: z.string() }).optional() }),
};
const subresourcesOf = (scale, more = {}) =>
  crdOf(customKind({ ...basics, scale: { spec: 'replicas', status: 'ready', ...scale }, ...more })).spec.versions[0]
    .subresources;

it('declares the scale subresource beside the status, with a selector only when one is named', () => {
  const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.ready' };
  expect(subresourcesOf({})).toEqual({ status: {}, scale });
  expect(subresourcesOf({ spec: 'workers.count', selector: 'pods.selector' }).scale).toEqual({
    ...scale,
    specReplicasPath: '.spec.workers.count',
    labelSelectorPath: '.status.pods.selector',
  });
});

it.each([
  [{ spec: 'replica' }, '"scale.spec" names spec.replica, but the schema has no field "replica"'],
  [{ spec: '.spec.replicas' }, 'the schema has no field ""'],
  [{ spec: 'list.count' }, 'the schema has no field "count"'],
  [{ spec: 'constructor' }, 'the schema has no field "constructor"'],
  [{ status: 'replicas' }, '"scale.status" names status.replicas, but the schema has no field "replicas"'],
])('refuses a path that leads to no field: %j', (scale, message) => {
  expect(() => subresourcesOf(scale)).toThrow(message);
});

it.each([
  [{ spec: 'ratio' }, '"scale.spec" names spec.ratio, which must be a z.int()'],
  [{ status: 'pods.selector' }, '"scale.status" names status.pods.selector, which must be a z.int()'],
  [{ selector: 'pods' }, '"scale.selector" names status.pods, which must be a z.string()'],
])('refuses a field of the wrong type: %j', (scale, message) => {
  expect(() => subresourcesOf(scale)).toThrow(message);
});

it.each([
  ['maybe', 'maybe'],
  ['nullable', 'nullable'],
  ['spares.count', 'spares'],
  ['groups.main', 'main'],
])('refuses wanted replicas that an object may lack: %s', (spec, missing) => {
  expect(() => subresourcesOf({ spec })).toThrow(`"${missing}" may be missing or null`);
});

it('refuses a scale without a status, and one with a missing or unknown option', () => {
  expect(() => subresourcesOf({}, { status: undefined })).toThrow('option "scale" needs the option "status"');
  expect(() => subresourcesOf({ status: undefined })).toThrow('option "scale.status" is required');
  expect(() => subresourcesOf({ labels: 'a' })).toThrow('option "scale.labels" is unknown');
});
