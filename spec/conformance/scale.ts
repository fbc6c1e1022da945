import { describe, expect, test } from '@jest/globals';
import { request, scale } from 'rxkube';
import { DaemonSet, Deployment, ReplicaSet, ReplicationController, StatefulSet } from 'rxkube/kinds';
import { failureOf } from '../support/failures.js';
import { definitionOf, deploymentWith, kindCalled, OPEN } from './kinds.js';
import type { Scene } from './scene.js';

const integer = { type: 'integer' };
const struct = (properties) => ({ type: 'object', properties });

/** A custom kind that keeps its replicas in a place of its own, and one that has no scale subresource. */
export const Herd = kindCalled('Herd');
const Stone = kindCalled('Stone');
const paths = {
  specReplicasPath: '.spec.pool.size',
  statusReplicasPath: '.status.size',
  labelSelectorPath: '.status.by',
};
export const SCALE_DEFINITIONS = [
  definitionOf(
    Herd,
    struct({
      spec: struct({ pool: struct({ size: { ...integer, maximum: 9 } }), colour: { type: 'string' } }),
      status: struct({ size: integer, by: { type: 'string' } }),
    }),
    { subresources: { status: {}, scale: paths } },
  ),
  definitionOf(Stone, OPEN),
];

const workload = (replicas) => ({ ...deploymentWith().spec, replicas });
const SCALABLE: [string, any, (replicas: number) => object][] = [
  ['a Deployment', Deployment, workload],
  ['a ReplicaSet', ReplicaSet, workload],
  ['a StatefulSet', StatefulSet, workload],
  ['a ReplicationController', ReplicationController, (replicas) => ({ ...workload(replicas), selector: { app: 'a' } })],
  ['a custom resource', Herd, (size) => ({ pool: { size }, colour: 'red' })],
];

/** The scale subresource, and `scale`. It runs in memory and on a real server. */
export function scaleRules(scene: Scene): void {
  const ofScale = (kind, more = {}): Promise<any> =>
    request(scene.direct, { kind, ...scene.at('a'), subresource: 'scale', ...more });

  describe.each(SCALABLE)('of %s', (_, kind, specOf) => {
    const isCustom = kind === Herd;
    const apply = (replicas) =>
      scene.direct.apply<any>(kind, { metadata: scene.at('a'), spec: specOf(replicas) }, { fieldManager: 'author' });
    const read = (): Promise<any> => scene.direct.get(kind, scene.at('a'), { keepManagedFields: true });
    const replicasIn = ({ spec }) => spec.replicas ?? spec.pool.size;
    const owners = async () =>
      (await read()).metadata.managedFields.filter(({ fieldsV1 }) =>
        /f:(replicas|size)"/.test(JSON.stringify(fieldsV1['f:spec'] ?? '')),
      );

    test('a get shows the replicas, the selector and the identity of the object', async () => {
      const status = isCustom ? { size: 1, by: 'app=a' } : { replicas: 1 };
      const { uid, resourceVersion, creationTimestamp } = (
        await scene.direct.patchStatus<any>(kind, await apply(2), status)
      ).metadata;
      expect(await ofScale(kind)).toEqual({
        apiVersion: 'autoscaling/v1',
        kind: 'Scale',
        metadata: { ...scene.at('a'), uid, resourceVersion, creationTimestamp },
        spec: { replicas: 2 },
        status: { replicas: 1, selector: 'app=a' },
      });
    });

    test('scale changes the replicas alone, in one request, and raises the generation once', async () => {
      const before = await apply(2);
      await scale(scene.cluster, kind, scene.at('a'), 5);
      const after = await read();
      expect(after.spec).toEqual({ ...before.spec, ...(isCustom ? specOf(5) : { replicas: 5 }) });
      expect([after.metadata.generation, scene.writes]).toEqual([2, ['patch scale 200']]);
      await scale(scene.cluster, kind, before, 5);
      expect(await read()).toEqual(after);
    });

    test('the scaler takes the replicas, so an unforced apply conflicts', async () => {
      await scale(scene.cluster, kind, await apply(2), 5, { fieldManager: 'scaler' });
      expect(await owners()).toEqual([
        {
          manager: 'scaler',
          operation: 'Update',
          subresource: 'scale',
          apiVersion: kind.apiVersion,
          fieldsType: 'FieldsV1',
          fieldsV1: { 'f:spec': isCustom ? { 'f:pool': { 'f:size': {} } } : { 'f:replicas': {} } },
        },
      ]);
      await expect(apply(2)).rejects.toThrow(/409 Conflict.*conflict with "scaler" with subresource "scale"/);
    });

    test('at zero the Scale has no replicas and nobody owns them, so an unforced apply restores them', async () => {
      await scale(scene.cluster, kind, await apply(2), 0);
      expect([replicasIn(await read()), (await ofScale(kind)).spec, await owners()]).toEqual([0, {}, []]);
      await scale(scene.cluster, kind, await read(), 3);
      expect([replicasIn(await read()), await owners()]).toEqual([3, []]);
      expect(replicasIn(await apply(2))).toBe(2);
    });

    test('scale leaves a later object of the same name alone', async () => {
      const first = await apply(2);
      await scene.direct.delete(kind, first);
      await expect(scale(scene.cluster, kind, first, 5)).rejects.toMatchObject({ code: 404 });
      await apply(3);
      await expect(scale(scene.cluster, kind, first, 5)).rejects.toThrow(/422.*deleted and created again/);
      expect(replicasIn(await read())).toBe(3);
    });

    test('a dry run stores nothing', async () => {
      await apply(2);
      const before = await read();
      await scale(scene.cluster, kind, before, 5, { dryRun: true });
      const reply = await ofScale(kind, { verb: 'patch', body: { spec: { replicas: 4 } }, dryRun: true });
      expect([reply.spec, await read()]).toEqual([{ replicas: 4 }, before]);
    });

    test('an update is guarded by the resource version and the uid that it names', async () => {
      await apply(2);
      const old = await ofScale(kind);
      const update = (metadata, replicas) =>
        ofScale(kind, { verb: 'update', body: { ...old, metadata, spec: { replicas } } });
      expect((await update(old.metadata, 3)).metadata).toEqual({
        ...old.metadata,
        resourceVersion: (await read()).metadata.resourceVersion,
      });
      await expect(update(old.metadata, 4)).rejects.toThrow(/409 Conflict.*has been modified/);
      await expect(update({ name: 'a', uid: 'other' }, 4)).rejects.toThrow(/409 Conflict.*UID in precondition: other/);
      expect((await update({ name: 'a' }, 6)).spec).toEqual({ replicas: 6 });
    });

    test('a uid in a merge patch guards only a built-in kind', async () => {
      await apply(2);
      const body = { metadata: { uid: 'other' }, spec: { replicas: 4 } };
      const outcome = await ofScale(kind, { verb: 'patch', body }).then(
        () => 200,
        ({ code }) => code,
      );
      expect(outcome).toBe(isCustom ? 200 : 409);
    });

    test('a negative number is invalid, and only get, update and patch are allowed', async () => {
      await apply(2);
      await expect(ofScale(kind, { verb: 'patch', body: { spec: { replicas: -1 } } })).rejects.toThrow(
        isCustom
          ? '"a" is invalid: .spec.pool.size: Invalid value: -1: should be a non-negative integer'
          : 'Scale.autoscaling "a" is invalid: spec.replicas: Invalid value: -1: must be greater than or equal to 0',
      );
      await expect(ofScale(kind, { verb: 'delete' })).rejects.toMatchObject({ code: 405 });
    });

    test('an apply conflicts with the owner of the replicas, and can be forced only on a built-in kind', async () => {
      await apply(2);
      const body = { apiVersion: 'autoscaling/v1', kind: 'Scale', metadata: scene.at('a'), spec: { replicas: 4 } };
      const applied = (query) =>
        ofScale(kind, { verb: 'patch', patchType: 'apply', fieldManager: 'scaler', body, query });
      expect((await failureOf(applied({}))).code).toBe(409);
      if (isCustom) return expect(applied({ force: 'true' })).rejects.toThrow(/500.*invalid group\/version/);
      await applied({ force: 'true' });
      expect(replicasIn(await read())).toBe(4);
      expect(await owners()).toMatchObject([{ manager: 'scaler', operation: 'Apply', subresource: 'scale' }]);
    });
  });

  test('a custom resource without replicas has no Scale to read, and can be scaled', async () => {
    const herd = await scene.direct.create(Herd, { metadata: scene.at('a') });
    await expect(ofScale(Herd)).rejects.toThrow(/500 InternalError.*field ".spec.pool.size" does not exist/);
    await expect(ofScale(Herd, { verb: 'patch', body: {} })).rejects.toThrow(/400 BadRequest.*cannot be empty/);
    await scale(scene.cluster, Herd, herd, 0);
    expect((await scene.direct.get(Herd, herd)).spec).toEqual({ pool: { size: 0 } });
  });

  test("a custom resource's schema applies", async () => {
    const herd = await scene.direct.create(Herd, { metadata: scene.at('a'), spec: { pool: { size: 1 } } });
    await expect(scale(scene.cluster, Herd, herd, 10)).rejects.toThrow(
      /422 Invalid.*spec.pool.size.*less than or equal to 9/,
    );
  });

  test.each<[string, any, object]>([
    ['a built-in kind', DaemonSet, deploymentWith()],
    ['a custom kind', Stone, {}],
  ])('%s without the subresource is refused, with the reason', async (_, kind, content) => {
    const object = await scene.direct.create<any>(kind, { metadata: scene.at('a'), ...content });
    await expect(scale(scene.cluster, kind, object, 1)).rejects.toThrow(/404 NotFound.*has no scale subresource/);
  });
}
