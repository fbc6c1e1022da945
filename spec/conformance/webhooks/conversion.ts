import { expect, test } from '@jest/globals';
import { request } from 'rxkube';
import { eventually } from '../../support/eventually.js';
import { failureOf } from '../../support/failures.js';
import { Plan, PlanV2, type Stage } from './stage.js';

/** How a kind with two versions is stored, read and written. */
export function conversionRules(stage: Stage): void {
  const { at, last } = stage;
  const create = (kind: any, spec: object, name = 'a', labels?: object): Promise<any> =>
    stage.cluster.create(kind, { metadata: { ...at(name), labels }, spec } as never);
  const apply = (kind: any, fieldManager: string, spec: object | undefined, force = false): Promise<any> =>
    stage.cluster.apply(kind, { metadata: at('a'), spec } as never, { fieldManager, force });
  const specIn = async (kind: any) => ((await stage.cluster.get(kind, at('a'))) as any).spec;
  async function managers() {
    const path = `/apis/${Plan.apiVersion}/namespaces/${stage.namespace}/plans/a`;
    const { managedFields } = ((await request(stage.cluster, { path })) as any).metadata;
    return Object.fromEntries(
      managedFields.map(({ manager, apiVersion, fieldsV1 }) => [
        manager,
        [apiVersion.slice(-2), ...Object.keys(fieldsV1['f:spec'] ?? {})],
      ]),
    );
  }

  test("a write through another version gets the stored version's defaults", async () => {
    expect((await create(PlanV2, { size: 2 })).spec).toEqual({ size: 2, zone: 'north' });
    expect(await specIn(Plan)).toEqual({ replicas: 2, zone: 'north' });
  });

  test('a list and a watch are converted', async () => {
    await create(Plan, { replicas: 1 });
    const sizes: unknown[] = [];
    const { namespace } = stage;
    stage.cluster.reflect(PlanV2, { namespace }).subscribe((plans) => sizes.push(plans.get(at('a'))?.spec.size));
    await eventually(() => sizes.length > 0);
    await stage.cluster.patch(Plan, at('a'), { spec: { replicas: 2 } });
    await eventually(() => expect(sizes).toEqual([1, 2]));
  });

  test('a patch applies to the object in its own version, and raises the generation', async () => {
    await create(Plan, { replicas: 1, note: 'kept' });
    expect((await stage.cluster.patch(PlanV2, at('a'), { spec: { size: 3 } })).metadata.generation).toBe(2);
    expect(await specIn(Plan)).toEqual({ replicas: 3, note: 'kept', zone: 'north' });
  });

  test('an empty patch through another version changes nothing', async () => {
    const { metadata } = await create(Plan, { replicas: 1 });
    expect((await stage.cluster.patch(PlanV2, at('a'), {})).metadata).toEqual(metadata);
  });

  test('the status is written through any version', async () => {
    await stage.cluster.patchStatus(PlanV2, await create(PlanV2, { size: 1 }), { ready: 1 });
    expect(await stage.cluster.get(Plan, at('a'))).toMatchObject({ spec: { replicas: 1 }, status: { ready: 1 } });
  });

  test('an object with a finalizer is deleted through any version', async () => {
    await stage.cluster.create(Plan, {
      metadata: { ...at('a'), finalizers: ['example.com/keep'] },
      spec: { replicas: 1 },
    });
    await stage.cluster.delete(PlanV2, at('a'));
    expect(await specIn(Plan)).toEqual({ replicas: 1, zone: 'north' });
  });

  test("a manager's fields are recorded in its own version", async () => {
    await apply(Plan, 'old', { note: 'x' });
    await apply(PlanV2, 'new', { size: 1 });
    expect(await managers()).toEqual({ old: ['v1', 'f:note'], new: ['v2', 'f:size'] });
  });

  test('an apply conflicts with the owner of the same field under another name, and force takes it over', async () => {
    await apply(Plan, 'old', { replicas: 1, note: 'x' });
    const { status } = await failureOf(apply(PlanV2, 'new', { size: 2 }));
    expect(status.message).toBe('Apply failed with 1 conflict: conflict with "old": .spec.replicas');
    await apply(PlanV2, 'new', { size: 2 }, true);
    expect(await managers()).toEqual({ old: ['v1', 'f:note'], new: ['v2', 'f:size'] });
  });

  test('a patch takes over a field that has another name for its owner', async () => {
    await apply(Plan, 'old', { replicas: 1, note: 'x' });
    await stage.cluster.patch(PlanV2, at('a'), { spec: { size: 2 } }, { fieldManager: 'new' });
    expect(await managers()).toEqual({ old: ['v1', 'f:note'], new: ['v2', 'f:size'] });
  });

  test('a manager that moves to another version keeps what it still applies, and removes the rest', async () => {
    await apply(Plan, 'me', { replicas: 1, note: 'x' });
    expect((await apply(PlanV2, 'me', { size: 1 })).spec).toEqual({ size: 1, zone: 'north' });
    expect(await managers()).toEqual({ me: ['v2', 'f:size'] });
  });

  test('a field that is no longer applied stays while a manager of another version owns it', async () => {
    await apply(Plan, 'old', { replicas: 1 });
    await apply(PlanV2, 'new', { size: 1, note: 'x' });
    expect((await apply(PlanV2, 'new', { note: 'x' })).spec.size).toBe(1);
  });

  test('a converter that throws fails the read of that object and the list with a 500, in that version alone', async () => {
    const { namespace } = stage;
    await create(Plan, { note: 'fine' }, 'b');
    await create(Plan, { note: 'broken' });
    try {
      const { code, message } = await failureOf(specIn(PlanV2));
      expect([code, message]).toEqual([
        500,
        expect.stringMatching(/conversion webhook for .*v1, Kind=Plan failed: .*cannot be converted/),
      ]);
      expect((await failureOf(stage.cluster.list(PlanV2, { namespace }))).code).toBe(500);
      expect(await stage.cluster.get(PlanV2, at('b'))).toBeDefined();
      expect(await specIn(Plan)).toMatchObject({ note: 'broken' });
    } finally {
      await stage.cluster.delete(Plan, at('a'));
    }
  });

  test('a hook for one version gets a write through another, converted', async () => {
    stage.script['mutate-v2'] = (draft) => void (draft.spec.size += 1);
    expect((await create(Plan, { replicas: 1 }, 'a', { hooked: 'yes' })).spec.replicas).toBe(2);
    await stage.cluster.patch(Plan, at('a'), { spec: { replicas: 5 } });
    expect(last('check-v2')).toMatchObject({
      object: { apiVersion: PlanV2.apiVersion, spec: { size: 6 } },
      old: { spec: { size: 2 } },
    });
  });
}
