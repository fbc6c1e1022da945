import { describe, expect, test } from '@jest/globals';
import * as kinds from '../../src/kinds/index.js';
import { eventually } from '../support/eventually.js';
import { causesIn, claim, edited, inPods, job, main, pod, service, workload } from './builtIns.js';
import { bodyOf } from './client.js';
import type { Context } from './suite.js';

const { ConfigMap, DaemonSet, Deployment, Job, PersistentVolumeClaim: Claim, Pod, Secret, Service } = kinds;
const { RoleBinding, StatefulSet, StorageClass } = kinds;
const DRY = { query: { dryRun: 'All' } };
const IMMUTABLE = 'field is immutable';

const spec = (fields: object) => ({ spec: fields });
const sized = (storage: string) => spec({ resources: { requests: { storage } } });
const reselected = spec({ selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } });
const newImage = inPods({ containers: [{ ...main, image: 'app:2' }] });
const limited = (memory: string) => ({ containers: [{ ...main, resources: { limits: { memory } } }] });
const claiming = (size: string) =>
  spec({ volumeClaimTemplates: [{ metadata: { name: 'a' }, ...edited(claim, sized(size)) }] });
const frozen = { immutable: true, data: { a: 'YQ==' } };
const binding = { roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'a' } };
const storageClass = { provisioner: 'example.com/a', parameters: { a: '1' } };
const inSpec = ['Forbidden spec', 'updates to statefulset spec for fields other than'] as const;
const inClaim = ['Forbidden spec', 'spec is immutable after creation except resources.requests'] as const;
const inData = ['Forbidden data', 'field is immutable when `immutable` is set'] as const;
const inAddress = ['Invalid spec.clusterIPs[0]', 'may not change once set'] as const;

// prettier-ignore
const REFUSED: [what: string, kind: any, content: object, change: object, cause: string, words: string][] = [
  ['a Job’s image', Job, job, newImage, 'Invalid spec.template', IMMUTABLE],
  ['a Job’s node selector', Job, job, inPods({ nodeSelector: { a: 'b' } }), 'Invalid spec.template', IMMUTABLE],
  ['a suspended Job’s image', Job, edited(job, spec({ suspend: true })), newImage, 'Invalid spec.template', IMMUTABLE],
  ['a Job’s completions', Job, job, spec({ completions: 2 }), 'Invalid spec.completions', IMMUTABLE],
  ['a Job’s completion mode', Job, job, spec({ completionMode: 'Indexed' }), 'Invalid spec.completionMode', IMMUTABLE],
  ['a StatefulSet’s claim templates', StatefulSet, workload, spec({ volumeClaimTemplates: [{ metadata: { name: 'a' }, ...claim }] }), ...inSpec],
  ['a StatefulSet’s service name', StatefulSet, workload, spec({ serviceName: 'b' }), ...inSpec],
  ['a Deployment’s selector', Deployment, workload, reselected, 'Invalid spec.selector', IMMUTABLE],
  ['a DaemonSet’s selector', DaemonSet, workload, reselected, 'Invalid spec.selector', IMMUTABLE],
  ['a Service’s address', Service, service, spec({ clusterIP: '10.0.0.9' }), ...inAddress],
  ['a Service to a headless one', Service, service, spec({ clusterIP: 'None' }), ...inAddress],
  ['a binding’s role', RoleBinding, binding, { roleRef: { name: 'b' } }, 'Invalid roleRef', 'cannot change roleRef'],
  ['an immutable ConfigMap’s data', ConfigMap, frozen, { data: { a: 'Yg==' } }, ...inData],
  ['an immutable Secret’s data', Secret, frozen, { data: { a: 'Yg==' } }, ...inData],
  ['an immutable Secret to a mutable one', Secret, frozen, { immutable: false }, 'Forbidden immutable', IMMUTABLE],
  ['a Secret’s type', Secret, { type: 'Opaque' }, { type: 'example.com/b' }, 'Invalid type', IMMUTABLE],
  ['a claim’s class', Claim, edited(claim, spec({ storageClassName: 'a' })), spec({ storageClassName: 'b' }), ...inClaim],
  ['an unbound claim’s size', Claim, claim, sized('3Gi'), ...inClaim],
  ['a Pod’s arguments', Pod, pod, spec({ containers: [{ ...main, args: ['a'] }] }), 'Forbidden spec', 'pod updates may not change fields other than'],
  ['a Pod’s number of containers', Pod, pod, spec({ containers: [main, { ...main, name: 'b' }] }), 'Forbidden spec.containers', 'may not add or remove'],
  ['a StorageClass’s parameters', StorageClass, storageClass, { parameters: { a: '2' } }, 'Forbidden parameters', 'updates to parameters are forbidden.'],
];

// prettier-ignore
const ALLOWED: [what: string, kind: any, content: object, change: object][] = [
  ['a Job’s parallelism', Job, job, spec({ parallelism: 2 })],
  ['a suspended Job’s node selector', Job, edited(job, spec({ suspend: true })), inPods({ nodeSelector: { a: 'b' } })],
  ['an indexed Job’s completions with its parallelism', Job, edited(job, spec({ completionMode: 'Indexed' })), spec({ completions: 2, parallelism: 2 })],
  ['a Pod’s image', Pod, pod, spec({ containers: [{ ...main, image: 'app:2' }] })],
  ['a claim’s class, where it had none', Claim, claim, spec({ storageClassName: 'a' })],
  ['a DaemonSet to OnDelete, beside its defaulted rollingUpdate', DaemonSet, workload, spec({ updateStrategy: { type: 'OnDelete' } })],
];

export function immutableRules(context: Context): void {
  /** Applies an object under a name that no other test has, and gives it. */
  async function applied(kind, content: object) {
    const { code, body } = await context.api.apply(kind, context.api.namespace, content);
    expect({ code, message: body.message }).toEqual({ code: 201 });
    return body;
  }

  test.each(REFUSED)('no write changes %s', async (_, kind, content, change, cause, words) => {
    const { api } = context;
    const name = api.namespace;
    const live = await applied(kind, content);
    const next = edited(content, change);
    for (const reply of [
      await api.apply(kind, name, next, 'one', { force: true }),
      await api.patch(kind, name, bodyOf(kind, name, next), {
        patchType: 'apply',
        query: { fieldManager: 'one', ...DRY.query },
      }),
      await api.update(kind, edited(live, change)),
      await api.patch(kind, name, change),
      await api.patch(kind, name, change, DRY),
    ]) {
      expect(reply.body).toMatchObject({ code: 422, reason: 'Invalid', message: expect.stringContaining(words) });
      expect(causesIn(reply)).toEqual([cause]);
    }
  });

  test.each(ALLOWED)('a write may change %s', async (_, kind, content, change) => {
    const { api } = context;
    await applied(kind, content);
    expect((await api.apply(kind, api.namespace, edited(content, change))).body).toMatchObject(change);
  });

  test.each([
    ['Job', Job, job, (size: string) => inPods(limited(size))],
    ['Pod', Pod, pod, (size: string) => spec(limited(size))],
    ['StatefulSet', StatefulSet, workload, claiming],
    ['claim', Claim, claim, sized],
  ])('another spelling of a quantity is no change to a %s', async (_, kind, content, withSize) => {
    const { api } = context;
    await applied(kind, edited(content, withSize('1Gi')));
    const codeFor = async (size: string) =>
      (await api.apply(kind, api.namespace, edited(content, withSize(size)))).code;
    expect([await codeFor('1073741824'), await codeFor('1G')]).toEqual([200, 422]);
  });

  test('a Service stays headless when an apply leaves out its clusterIP', async () => {
    const { api } = context;
    await applied(Service, edited(service, spec({ clusterIP: 'None' })));
    expect((await api.apply(Service, api.namespace, service)).body.spec.clusterIP).toBe('None');
  });

  test('a Job’s template that is changed and invalid has both causes', async () => {
    const { api } = context;
    await applied(Job, job);
    const reply = await api.apply(Job, api.namespace, edited(job, inPods({ containers: [{ name: 'main' }] })));
    expect(causesIn(reply)).toEqual(['Invalid spec.template', 'Required spec.template.spec.containers[0].image']);
  });

  test.each([
    [Deployment, 'strategy', 'Recreate', 'Forbidden'],
    [StatefulSet, 'updateStrategy', 'OnDelete', 'Invalid'],
  ])(
    'a defaulted rollingUpdate blocks another strategy until it is removed (%#)',
    async (kind, field, type, reason) => {
      const { api } = context;
      await applied(kind, workload);
      const reply = await api.apply(kind, api.namespace, edited(workload, spec({ [field]: { type } })));
      expect(causesIn(reply)).toEqual([`${reason} spec.${field}.rollingUpdate`]);
      expect((await api.patch(kind, api.namespace, spec({ [field]: { type, rollingUpdate: null } }))).code).toBe(200);
    },
  );

  test('an apply to a terminating object changes it, and a create must wait', async () => {
    const { api } = context;
    await api.created(ConfigMap, 'a', { metadata: { finalizers: ['example.com/held'] } });
    await api.delete(ConfigMap, 'a');
    expect(await api.apply(ConfigMap, 'a', { data: { a: 'b' } })).toMatchObject({
      code: 200,
      body: { data: { a: 'b' }, metadata: { deletionTimestamp: expect.any(String) } },
    });
    expect((await api.create(ConfigMap, 'a', {}, DRY)).code).toBe(409);
  });

  describe('a bound claim', () => {
    async function resized(storage: string, allowVolumeExpansion: boolean) {
      const { api } = context;
      await applied(StorageClass, { ...storageClass, allowVolumeExpansion });
      await applied(Claim, edited(claim, spec({ storageClassName: api.namespace })));
      const status = { phase: 'Bound', capacity: { storage: '2Gi' } };
      await api.patch(Claim, api.namespace, { status }, { subresource: 'status' });
      return () => api.patch(Claim, api.namespace, sized(storage));
    }

    test('cannot shrink', async () => {
      const reply = await (await resized('1Gi', true))();
      expect(causesIn(reply)).toEqual(['Forbidden spec.resources.requests.storage']);
      expect(reply.body.message).toContain('field can not be less than');
    });

    test('cannot grow unless its class allows it', async () => {
      const reply = await (await resized('3Gi', false))();
      expect([reply.code, causesIn(reply)]).toEqual([403, []]);
      expect(reply.body.message).toContain('only dynamically provisioned pvc can be resized');
    });

    test('grows where its class allows it', async () => {
      const resize = await resized('3Gi', true);
      // A real server learns of the class through a cache.
      await eventually(async () => (await resize()).code === 200);
    });
  });

  describe('a dry-run create under a name that is taken', () => {
    const valid = REFUSED.filter(([what]) => what !== 'a Service’s address');

    test.each(valid)('is 409 after a change of %s', async (_, kind, content, change) => {
      const { api } = context;
      await applied(kind, content);
      expect((await api.create(kind, api.namespace, edited(content, change), DRY)).code).toBe(409);
    });

    test('is 422 for an invalid object', async () => {
      const { api } = context;
      await applied(Job, job);
      expect((await api.create(Job, api.namespace, edited(job, inPods({ containers: [] })), DRY)).code).toBe(422);
    });

    test('is 422 for a Service whose node port the old one holds', async () => {
      const { api } = context;
      const { ports } = (await applied(Service, edited(service, spec({ type: 'NodePort' })))).spec;
      const reply = await api.create(Service, api.namespace, spec({ type: 'NodePort', ports }), DRY);
      expect(causesIn(reply)).toEqual(['Invalid spec.ports[0].nodePort']);
      expect(reply.body.message).toContain('provided port is already allocated');
    });
  });
}
