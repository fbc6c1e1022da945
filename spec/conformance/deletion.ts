import { expect, test } from '@jest/globals';
import { ConfigMap, Job, Namespace, Pod } from '../../src/kinds/index.js';
import { eventually } from '../support/eventually.js';
import { Region, Widget } from './kinds.js';
import type { Context } from './suite.js';

const HELD = { finalizers: ['example.com/held'] };
const RELEASE = { metadata: { finalizers: null } };
const containers = [{ name: 'a', image: 'i' }];

const referenceTo = ({ apiVersion, kind, metadata: { name, uid } }, blockOwnerDeletion?: boolean) => ({
  apiVersion,
  kind,
  name,
  uid,
  blockOwnerDeletion,
});
const ownedBy = (...ownerReferences: object[]) => ({ metadata: { ownerReferences } });

export function deletionRules(context: Context): void {
  test('a delete takes dryRun from its query only when it has no body', async () => {
    const { api } = context;
    await api.created(ConfigMap, 'a');
    const request = { verb: 'delete', kind: ConfigMap, name: 'a', query: { dryRun: 'All' } } as const;
    await api.send(request);
    expect((await api.get(ConfigMap, 'a')).code).toBe(200);
    await api.send({ ...request, body: { propagationPolicy: 'Background' } });
    expect((await api.get(ConfigMap, 'a')).code).toBe(404);
  });

  const metadataOf = async (kind, name: string) => (await context.api.get(kind, name)).body.metadata;

  test('a delete is answered with a Status, or for some kinds with the object', async () => {
    const { api } = context;
    const { uid } = (await api.created(Widget, 'a')).metadata;
    await api.created(Pod, 'a', { spec: { containers } });
    const pods = await api.watch(Pod);
    expect((await api.delete(Widget, 'a')).body).toMatchObject({ kind: 'Status', status: 'Success', details: { uid } });
    expect((await api.delete(Widget, 'a')).code).toBe(404);
    expect((await api.delete(Pod, 'a')).body).toMatchObject({
      kind: 'Pod',
      metadata: { deletionGracePeriodSeconds: 0 },
    });
    expect(await pods.next(2)).toEqual(['MODIFIED a', 'DELETED a']);
  });

  test.each([{ uid: 'another' }, { resourceVersion: '1' }])(
    'a delete with the wrong precondition %j conflicts',
    async (preconditions) => {
      const { api } = context;
      await api.created(Widget, 'a');
      expect((await api.delete(Widget, 'a', { preconditions })).body).toMatchObject({ code: 409, reason: 'Conflict' });
      expect((await api.get(Widget, 'a')).code).toBe(200);
    },
  );

  test('a finalizer keeps a deleted object, which then takes no new one', async () => {
    const { api } = context;
    await api.created(Widget, 'a', { metadata: HELD });
    const { body } = await api.delete(Widget, 'a');
    expect(body.metadata).toMatchObject({ generation: 2, deletionTimestamp: expect.any(String), ...HELD });
    expect((await api.delete(Widget, 'a')).body).toEqual(body);
    expect(
      (await api.patch(Widget, 'a', [{ op: 'add', path: '/metadata/finalizers/-', value: 'example.com/b' }])).code,
    ).toBe(422);
  });

  test('removing the last finalizer is answered with an unchanged version, and the object is gone', async () => {
    const { api } = context;
    await api.created(Widget, 'a', { metadata: HELD });
    const { resourceVersion } = (await api.delete(Widget, 'a')).body.metadata;
    const watch = await api.watch(Widget);
    expect((await api.patch(Widget, 'a', RELEASE)).body.metadata.resourceVersion).toBe(resourceVersion);
    expect((await api.get(Widget, 'a')).code).toBe(404);
    expect(await watch.next(1)).toEqual(['DELETED a']);
    expect(watch.frames[0].object.metadata).toMatchObject(HELD);
  });

  test('dependents go after their owner, and theirs after them', async () => {
    const { api } = context;
    const owner = await api.created(Region, api.namespace);
    const child = await api.created(Widget, 'child', ownedBy(referenceTo(owner)));
    await api.created(Widget, 'grandchild', ownedBy(referenceTo(child)));
    const watch = await api.watch(Widget);
    await api.delete(Region, api.namespace);
    expect(await watch.next(2)).toEqual(['DELETED child', 'DELETED grandchild']);
  });

  test('an object with another living owner stays, and loses the dead one’s reference', async () => {
    const { api } = context;
    const [dying, living] = [await api.created(Widget, 'dying'), await api.created(Widget, 'living')];
    await api.created(ConfigMap, 'child', ownedBy(referenceTo(dying), referenceTo(living)));
    await api.delete(Widget, 'dying');
    await eventually(async () =>
      expect((await metadataOf(ConfigMap, 'child')).ownerReferences).toEqual([referenceTo(living)]),
    );
  });

  test('an object whose owner has another uid, or is in another namespace, is collected', async () => {
    const { api } = context;
    const owner = await api.created(Widget, 'owner');
    const elsewhere = (await api.create(Widget, api.namespace, {}, { namespace: 'default' })).body;
    const watch = await api.watch(ConfigMap);
    await api.created(ConfigMap, 'a', ownedBy({ ...referenceTo(owner), uid: 'another' }));
    expect(await watch.next(2)).toEqual(['ADDED a', 'DELETED a']);
    await api.created(ConfigMap, 'b', ownedBy(referenceTo(elsewhere)));
    expect(await watch.next(2)).toEqual(['ADDED b', 'DELETED b']);
  });

  test('in the foreground an owner waits for the dependents that block it, and for no others', async () => {
    const { api } = context;
    const owner = await api.created(Widget, 'owner');
    for (const [name, blocks] of [
      ['blocking', true],
      ['other', false],
    ] as const) {
      await api.created(ConfigMap, name, { metadata: { ...HELD, ownerReferences: [referenceTo(owner, blocks)] } });
    }
    await settled();
    const { body } = await api.delete(Widget, 'owner', { propagationPolicy: 'Foreground' });
    expect(body.metadata.finalizers).toEqual(['foregroundDeletion']);
    for (const name of ['blocking', 'other'])
      await eventually(async () => 'deletionTimestamp' in (await metadataOf(ConfigMap, name)));
    expect((await api.get(Widget, 'owner')).code).toBe(200);

    await api.patch(ConfigMap, 'blocking', RELEASE);
    await api.gone(Widget, 'owner');
    expect((await api.get(ConfigMap, 'other')).code).toBe(200);
  });

  test('foreground deletion goes from the bottom up', async () => {
    const { api } = context;
    const child = await api.created(Widget, 'child', ownedBy(referenceTo(await api.created(Widget, 'owner'), true)));
    await api.created(Widget, 'grandchild', ownedBy(referenceTo(child, true)));
    await settled();
    const watch = await api.watch(Widget);
    await api.delete(Widget, 'owner', { propagationPolicy: 'Foreground' });
    expect(await watch.next(5)).toEqual([
      'MODIFIED owner',
      'MODIFIED child',
      'DELETED grandchild',
      'DELETED child',
      'DELETED owner',
    ]);
  });

  test('objects that own each other can be deleted in the foreground', async () => {
    const { api } = context;
    const b = await api.created(Widget, 'b', ownedBy(referenceTo(await api.created(Widget, 'a'), true)));
    await api.patch(Widget, 'a', ownedBy(referenceTo(b, true)));
    await api.delete(Widget, 'a', { propagationPolicy: 'Foreground' });
    await eventually(async () => expect((await api.list(Widget)).body.items).toEqual([]));
  });

  test.each([
    ['with the policy Orphan', Widget, {}, { propagationPolicy: 'Orphan' }],
    ['of a Job, by default', Job, { spec: { template: { spec: { containers, restartPolicy: 'Never' } } } }, undefined],
  ])('a delete %s frees the dependents', async (_, kind, content, options) => {
    const { api } = context;
    await api.created(ConfigMap, 'child', ownedBy(referenceTo(await api.created(kind, 'owner', content))));
    await settled();
    expect((await api.delete(kind, 'owner', options)).body.metadata.finalizers).toEqual(['orphan']);
    await api.gone(kind, 'owner');
    expect(await metadataOf(ConfigMap, 'child')).toMatchObject({ name: 'child' });
    expect(await metadataOf(ConfigMap, 'child')).not.toHaveProperty('ownerReferences');
  });

  test('a terminating namespace refuses creates and loses its content; once gone it is not found', async () => {
    const { api } = context;
    await api.created(ConfigMap, 'free');
    await api.created(Widget, 'held', { metadata: HELD });
    expect((await api.delete(Namespace, api.namespace)).body.status.phase).toBe('Terminating');
    await api.gone(ConfigMap, 'free');
    const details = { causes: [{ reason: 'NamespaceTerminating' }] };
    expect((await api.create(ConfigMap, 'a')).body).toMatchObject({ code: 403, reason: 'Forbidden', details });
    expect((await api.apply(ConfigMap, 'a', {})).code).toBe(403);

    await api.patch(Widget, 'held', RELEASE);
    await api.gone(Namespace, api.namespace);
    await eventually(async () =>
      expect((await api.create(ConfigMap, 'a')).body).toMatchObject({ code: 404, details: { kind: 'namespaces' } }),
    );
  });

  test('the namespace default cannot be deleted', async () => {
    expect((await context.api.delete(Namespace, 'default')).code).toBe(403);
  });

  /** Waits until the collector knows of all that was written so far: it reads each kind's changes in order. */
  async function settled(): Promise<void> {
    const { api } = context;
    for (const kind of [ConfigMap, Widget]) {
      await api.created(kind, 'marker', ownedBy({ apiVersion: 'v1', kind: 'ConfigMap', name: 'none', uid: 'none' }));
      await api.gone(kind, 'marker');
    }
  }
}
