import { beforeEach, describe, expect, it } from '@jest/globals';
import { firstValueFrom } from 'rxjs';
import { applyResources, defineResources, updateStatus, withFinalizer } from '../../../src/apply/index.js';
import { writeConditions, writeStatus } from '../../../src/apply/status/writeStatus.js';
import { request } from '../../../src/cluster/index.js';
import { Deployment } from '../../../src/kinds/index.js';
import { isConflict, manifest, TerminalError } from '../../../src/model/index.js';
import { probe } from '../../../src/testing/controlPlane/probe.js';
import { deployment } from '../../apply/support/webApp.js';
import { failureOf } from '../../support/failures.js';
import { freshNamespace, kubectl, useSharedPlane } from '../support/plane.js';
import { widgetKind } from '../support/widgets.js';

const { kind: Widget, crd } = widgetKind('counters');
const plane = useSharedPlane({ crds: [crd] });

// A and B are the same JavaScript number.
const INTEGERS = {
  A: '1758000000123456789',
  B: '1758000000123456790',
  C: '-9007199254740993',
  D: '9223372036854775807',
};
/** The JSON of `value`, with each of those letters as its integer. */
const jsonOf = (value: unknown) => JSON.stringify(value).replace(/"([A-D])"/g, (_, letter) => INTEGERS[letter]);

let ref: { namespace: string; name: string };
beforeEach(async () => void (ref = { namespace: await freshNamespace(plane), name: 'shop' }));

const patchAsAnother = (type: string, patch: unknown, ...flags: string[]) =>
  kubectl(plane, 'patch', '-n', ref.namespace, type, ref.name, '-p', jsonOf(patch), ...flags);

/** Has another program store a spec or a status, and reads the object. */
async function given(content: { spec?: object; status?: object }): Promise<any> {
  await plane.cluster.create(Widget, { metadata: ref });
  await patchAsAnother(crd.metadata.name, content, '--type=merge', ...(content.status ? ['--subresource=status'] : []));
  return plane.cluster.get(Widget, ref);
}

/** The object as it is stored, with each integer that is still exact as its letter. */
async function stored({ apiVersion, plural }: { apiVersion: string; plural: string } = Widget): Promise<any> {
  const { body } = await probe(plane, `/apis/${apiVersion}/namespaces/${ref.namespace}/${plural}/${ref.name}`);
  return JSON.parse(Object.entries(INTEGERS).reduce((text, [letter, n]) => text.replaceAll(n, `"${letter}"`), body));
}

const [a, b, c] = ['A', 'B', 'C'].map((id, weight) => ({ id, weight }));

describe('edit', () => {
  it.each<[string, (spec: any) => unknown, unknown[]]>([
    ['appends', ({ list }) => list.push({ id: 1 }), [a, b, c, { id: 1 }]],
    ['inserts', ({ list }) => list.splice(1, 0, null), [a, null, b, c]],
    ['removes the first of two that look alike', ({ list }) => list.shift(), [b, c]],
    ['filters', (spec) => (spec.list = spec.list.filter(({ weight }) => weight !== 1)), [a, c]],
    ['reverses', ({ list }) => list.reverse(), [c, b, a]],
    [
      'changes a field of each item',
      ({ list }) => list.forEach((item) => item.weight++),
      [a, b, c].map((item) => ({ ...item, weight: item.weight + 1 })),
    ],
    [
      'replaces each item by a copy',
      (spec) => (spec.list = spec.list.map((item) => ({ ...item, on: true }))),
      [a, b, c].map((item) => ({ ...item, on: true })),
    ],
    ['replaces an item by a copy', ({ list }) => (list[2] = { ...list[2], on: true }), [a, b, { ...c, on: true }]],
  ])('leaves the integers of a list alone when it %s', async (_, recipe, expected) => {
    await plane.cluster.edit(Widget, await given({ spec: { list: [a, b, c], most: 'D' } }), ({ spec }) => recipe(spec));
    expect((await stored()).spec).toEqual({ list: expected, most: 'D' });
  });

  it('changes a list inside a list', async () => {
    const object = await given({ spec: { list: [a, { ids: ['A', 'B', 'D', 5] }] } });
    await plane.cluster.edit(Widget, object, ({ spec }) => (spec.list.shift(), spec.list[0].ids.splice(2, 1, 4)));
    expect((await stored()).spec).toEqual({ list: [{ ids: ['A', 'B', 4, 5] }] });
  });

  it.each<[string, (spec: any) => unknown]>([
    ['spec.ids[0]', ({ ids }) => ids.shift()],
    ['spec.renamed.id', (spec) => ((spec.renamed = spec.one), delete spec.one)],
  ])('is refused when it would have to send %s', async (field, recipe) => {
    const spec = { ids: ['A', 'B'], one: c };
    const error = await failureOf(plane.cluster.edit(Widget, await given({ spec }), (draft) => recipe(draft.spec)));
    expect(error).toBeInstanceOf(TerminalError);
    expect(error.message).toContain(`patch Widget ${ref.namespace}/shop: ${field} holds an integer that was rounded`);
    expect(error.message).not.toContain('use edit');
    expect((await stored()).spec).toEqual(spec);
  });

  it('conflicts when the item that it changes has gone', async () => {
    const stale = await given({ spec: { list: [a, c] } });
    await plane.cluster.patch(Widget, ref, { spec: { list: [] } });
    const error = await failureOf(plane.cluster.edit(Widget, stale, ({ spec }) => (spec.list[1].weight = 7)));
    expect(isConflict(error)).toBe(true);
  });
});

describe('a status write', () => {
  const theirs = { type: 'Synced', status: 'True', offset: 'B' };
  const status = { offset: 'A', list: [a, b], conditions: [theirs] };
  const ready = { type: 'Ready', status: 'True', reason: 'Up', message: '' };

  it('of conditions keeps the integers, in other conditions too', async () => {
    await writeConditions(plane.cluster, Widget, await given({ status }), [ready] as never);
    expect((await stored()).status).toMatchObject({ ...status, conditions: [theirs, ready] });
  });

  it('keeps the integers of a status that was spread from the object', async () => {
    const object = await given({ status });
    const prepared = defineResources(Widget, {}).prepare(object, {});
    const applied = await applyResources(plane.cluster, prepared, { fieldManager: 'me' });
    await updateStatus(plane.cluster, applied, () => ({ ...object.status, phase: 'Up', conditions: [ready] }));
    expect((await stored()).status).toMatchObject({ ...status, phase: 'Up', conditions: [theirs, ready] });
  });

  it('by patchStatus sends only what differs', async () => {
    const object = await given({ status });
    await plane.cluster.patchStatus(Widget, object, { ...object.status, list: [...object.status.list, 1] });
    expect((await stored()).status).toEqual({ ...status, list: [a, b, 1] });
  });

  describe.each<[string, (object: any, list: unknown[]) => Promise<unknown>]>([
    ['patchStatus', (object, list) => plane.cluster.patchStatus(Widget, object, { list })],
    ['setStatus', (object, list) => writeStatus(plane.cluster, Widget, object, { list } as never)],
  ])('by %s, of items whose integers look alike,', (_, write) => {
    it.each<[string, (list: any[]) => unknown[]]>([
      ['changes one', ([first, second]) => [first, { ...second, weight: 7 }]],
      ['adds a field to each', (list) => list.map((item) => ({ ...item, on: true }))],
      ['removes one', (list) => list.slice(1)],
      ['reverses them', (list) => list.toReversed()],
    ])('%s', async (_, change) => {
      const object = await given({ status });
      await write(object, change(object.status.list));
      expect((await stored()).status.list).toEqual(change([a, b]));
    });

    it('is refused when a change looks like a move', async () => {
      const object = await given({ status });
      const list = object.status.list.map((item) => ({ ...item, weight: 1 - item.weight }));
      expect(await failureOf(write(object, list))).toBeInstanceOf(TerminalError);
      expect((await stored()).status).toEqual(status);
    });
  });

  it('reads the object again when the list that it changes has gone', async () => {
    const stale = await given({ status });
    await plane.cluster.patchStatus(Widget, stale, { conditions: null });
    await writeConditions(plane.cluster, Widget, stale, [ready] as never);
    expect((await stored()).status).toMatchObject({ ...status, conditions: [ready] });
  });
});

it('refuses every write of a copy, and names the field', async () => {
  const { cluster } = plane;
  const object = await given({ spec: { list: [a] } });
  const copy = { metadata: { ...ref, name: 'copy' }, spec: structuredClone(object.spec) };
  const prepared = defineResources(Widget, { copies: Widget }).prepare(object, { copies: [manifest(Widget, copy)] });
  for (const write of [
    () => cluster.create(Widget, copy),
    () => cluster.apply(Widget, object, { fieldManager: 'me', force: true }),
    () => cluster.patch(Widget, object, { spec: copy.spec }),
    () => cluster.patch(Widget, object, [{ op: 'add', path: '/spec/list/0', value: copy.spec.list[0] }]),
    () => request(cluster, { verb: 'update', kind: Widget, ...ref, body: object }),
    () => applyResources(cluster, prepared, { fieldManager: 'me' }),
  ]) {
    expect((await failureOf(write())).message).toContain('spec.list[0].id holds an integer that was rounded');
  }
  expect(await cluster.list(Widget, { namespace: ref.namespace })).toEqual([object]);
});

it('refuses a copy of what only a watch has read', async () => {
  const { cluster } = plane;
  const input = `{"apiVersion":"${Widget.apiVersion}","kind":"Widget","metadata":${jsonOf(ref)},"spec":{"id":7700000000000000001}}`;
  await kubectl(plane, 'create', '-f', '-', { input });
  const { objects }: any = await firstValueFrom(cluster.watch(Widget, { namespace: ref.namespace }));
  const error = await failureOf(cluster.create(Widget, { metadata: { ...ref, name: 'copy' }, spec: objects[0].spec }));
  expect(error.message).toContain(`create Widget ${ref.namespace}/copy: spec.id holds`);
});

it('writes large numbers of its own, also after reading them back', async () => {
  const list = [1e21, 1e18, 1e18, 2 ** 60, 1_758_000_000_999 * 1e6];
  const created = await plane.cluster.create(Widget, { metadata: ref, spec: { list } });
  const edited = await plane.cluster.edit(Widget, created, ({ spec }) => spec.list.splice(1, 1));
  const applied = await plane.cluster.apply(Widget, edited, { fieldManager: 'me' });
  expect(applied.spec).toEqual({ list: list.toSpliced(1, 1) });
});

it('adds a finalizer beside the integers', async () => {
  const object = await given({ spec: { list: [a, b] } });
  await withFinalizer(plane.cluster, Widget, object, { name: 'example.com/f', apply() {}, cleanUp() {} });
  expect(await stored()).toMatchObject({ metadata: { finalizers: ['example.com/f'] }, spec: { list: [a, b] } });
});

it("takes over a child's fields beside another manager's integer", async () => {
  const owner = await plane.cluster.create(Widget, { metadata: ref });
  const child = deployment('shop', { ports: [{ name: 'http', containerPort: 80 }] });
  const prepared = defineResources(Widget, { deployments: Deployment }).prepare(owner, { deployments: [child] });
  await applyResources(plane.cluster, prepared, { fieldManager: 'me' });
  const pod = '/spec/template/spec';
  const edit = [
    { op: 'add', path: `${pod}/terminationGracePeriodSeconds`, value: 'A' },
    { op: 'replace', path: `${pod}/containers/0/ports/0/containerPort`, value: 81 },
  ];
  await patchAsAnother('deployment', edit, '--type=json');
  await applyResources(plane.cluster, prepared, { fieldManager: 'me' });
  expect((await stored(Deployment)).spec.template.spec).toMatchObject({
    terminationGracePeriodSeconds: 'A',
    containers: [{ ports: [{ containerPort: 80 }] }],
  });
});
