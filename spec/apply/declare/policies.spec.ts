import { describe, expect, it } from '@jest/globals';
import { createOnce, defineResources, handOver, keep, manifest } from 'rxkube';
import {
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  Job,
  Namespace,
  PersistentVolume,
  PersistentVolumeClaim,
  Secret,
} from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';
import { writeOrderOf } from '../../../src/apply/declare/writeOrder.js';
import { deployment, prepareFor, WebApp } from '../support/webApp.js';
import { job } from '../support/workloads.js';

const owner = fixture(WebApp, { metadata: { name: 'shop', namespace: 'sales' } });
const slots = { maps: ConfigMap, secrets: Secret, jobs: Job, api: Deployment };

describe('defineResources', () => {
  it.each([
    [{ after: { web: ['jobs'] } }, '"after.web" is for no declared slot'],
    [{ after: { api: ['job'] } }, '"after.api" names "job", which is no declared slot'],
    [{ after: { api: 'jobs' } }, '"after.api" must be an array'],
    [{ after: { api: ['api'] } }, '"after" has a cycle: api after api'],
    [{ after: { maps: ['api'], api: ['jobs'], jobs: ['api'] } }, '"after" has a cycle: api after jobs after api'],
    [{ ready: { web: () => true } }, '"ready.web" is for no declared slot'],
    [{ ready: { api: true } }, '"ready.api" must be a function'],
    [{ replace: { toString: {} } }, '"replace.toString" is for no declared slot'],
    [{ replace: { jobs: { propagation: 'orphan' } } }, '"replace.jobs.propagation" must be "Foreground" or'],
    [{ replace: { jobs: {} }, retain: ['jobs'] }, '"replace.jobs" would delete the children that "retain" keeps'],
    [{ retain: ['claims'] }, '"retain" names "claims", which is no declared slot'],
    [{ optional: ['monitors'] }, '"optional" names "monitors", which is no declared slot'],
    [{ adopt: { web: false } }, '"adopt.web" is for no declared slot'],
    [{ adopt: false }, '"adopt" must be an object'],
  ])('refuses %j', (options, message) => expect(() => defineResources(WebApp, slots, options)).toThrow(message));

  it.each([PersistentVolumeClaim, PersistentVolume, Namespace, CustomResourceDefinition])(
    'replaces a $kind only with "when"',
    (kind) => {
      const define = (how) => () => defineResources(WebApp, { it: kind }, { replace: { it: how } });
      expect(define({})).toThrow(`"replace.it" needs "when", because deleting a ${kind.kind} can lose data`);
      expect(define({ when: () => true })).not.toThrow();
    },
  );

  it.each([
    [{}, 'maps secrets | jobs api'],
    [{ api: ['jobs'] }, 'maps secrets | jobs | api'],
    [{ api: ['maps'] }, 'maps secrets | jobs api'],
    [{ maps: ['jobs'] }, 'secrets | jobs api | maps'],
    [{ maps: ['api'], api: ['jobs'], secrets: ['jobs'] }, 'jobs | secrets api | maps'],
  ])('with after %j writes in the order %s', (after, expected) => {
    const order = [...writeOrderOf(defineResources(WebApp, slots, { after }))];
    const places = [...new Set(order.map(([, place]) => place))].sort();
    const slotsAt = (place) => order.flatMap(([slot, at]) => (at === place ? slot : [])).join(' ');
    expect(places.map(slotsAt).join(' | ')).toBe(expected);
  });
});

describe('prepare', () => {
  const brief = job('app:1', { ttlSecondsAfterFinished: 0 });
  const withJob = (item, after) => () => prepareFor(owner, { jobs: [item] }, { slots: { jobs: Job }, after });

  it.each([
    ['a manifest', brief],
    ['createOnce', createOnce(Job, brief, () => ({}))],
  ])('refuses a TTL on a gating Job in %s, since it would run again', (_, item) => {
    expect(withJob(item, { deployments: ['jobs'] })).toThrow(/slot "jobs" cannot have ttlSecondsAfterFinished/);
    expect(withJob(item, { jobs: ['deployments'] })).not.toThrow();
  });

  it("refuses to hand over a Secret's data in a slot that replaces", () => {
    const secrets = [handOver(manifest(Secret, { metadata: { name: 's' } }), ['stringData.token'])];
    expect(() => prepareFor(owner, { secrets }, { replace: { secrets: {} } })).toThrow(/cannot hand over its data/);
  });

  it('shows a kept or handed-over child as a plain manifest, and leaves the given one as it was', () => {
    const given = deployment('api');
    const expected = prepareFor(owner, { deployments: [given] }).children.deployments;
    for (const item of [handOver(given, ['spec.replicas']), keep(given)]) {
      expect(prepareFor(owner, { deployments: [item] }).children.deployments).toEqual(expected);
    }
    expect(given).toEqual(deployment('api'));
  });
});

describe('handOver', () => {
  it.each([
    ['spec.replicas', 'paths must be an array'],
    [[1], 'paths[0] must be text such as "spec.replicas"'],
    [[[]], 'paths[0] must be text'],
    [[['spec', {}, 'a']], 'paths[0] must be text'],
    [[''], 'has an empty name'],
    [['.spec.replicas'], 'has an empty name'],
    [['kind'], 'names what identifies the child'],
    [['metadata.name'], 'is in the metadata'],
    [['metadata.labels'], 'is in the metadata'],
    [['metadata.annotations.rxkube/retain'], 'is in the metadata'],
    [['spec.template.spec.containers.0.image'], 'goes through a list'],
    [['spec.template.spec.containers[0].image'], 'goes through a list'],
    [[['spec', 'template', 'spec', 'containers', { name: 'app' }]], 'must end in the name of a field'],
    [['spec.replicas.count'], 'does not fit the manifest at "count"'],
    [[['spec', { name: 'app' }, 'image']], 'does not fit the manifest at {"name":"app"}'],
  ])('refuses the paths %j', (paths, message) => expect(() => handOver(deployment('api'), paths)).toThrow(message));

  it('refuses what createOnce gives, which is never applied again', () => {
    const once = createOnce(Secret, { metadata: { name: 's' } }, () => ({}));
    expect(() => handOver(once, ['data.a'])).toThrow('expected a manifest');
  });
});
