import { expect, test } from '@jest/globals';
import { CustomResourceDefinition } from '../../src/kinds/index.js';
import { eventually } from '../support/eventually.js';
import { bodyOf, type Client } from './client.js';
import { definitionOf, Gadget, kindCalled, OPEN } from './kinds.js';
import type { Context } from './suite.js';

/** Creates a definition, waits until its kind is served, and gives its name. */
export async function installed(api: Client, kind, definition = definitionOf(kind)): Promise<string> {
  const { name } = (await api.created(CustomResourceDefinition, undefined, definition)).metadata;
  // A real server serves a kind as soon as its names are accepted, which is before it is established.
  await eventually(async () => {
    const { conditions } = (await api.get(CustomResourceDefinition, name)).body.status;
    expect(conditions).toContainEqual(expect.objectContaining({ type: 'Established', status: 'True' }));
    expect((await api.list(kind)).code).toBe(200);
  });
  return name;
}

export function definitionRules(context: Context): void {
  const install = (kind, definition?: object) => installed(context.api, kind, definition);

  /** A real server refuses watches for a moment while it fills its cache. */
  function watchFrom(kind, resourceVersion?: string) {
    return eventually(async () => {
      const watch = await context.api.watch(kind, resourceVersion ? { resourceVersion } : {});
      expect(watch.frames[0]?.type).not.toBe('REFUSED');
      return watch;
    });
  }

  test('a definition becomes established', async () => {
    const name = await install(kindCalled('Anvil'));
    await eventually(async () => {
      expect((await context.api.get(CustomResourceDefinition, name)).body.status).toMatchObject({
        acceptedNames: { kind: 'Anvil', plural: 'anvils', singular: 'anvil', listKind: 'AnvilList' },
        conditions: ['NamesAccepted', 'Established'].map((type) => ({ type, status: 'True' })),
        storedVersions: ['v1'],
      });
    });
  });

  test('a definition must be named after its plural and group', async () => {
    const definition = { ...definitionOf(kindCalled('Bolt')), metadata: { name: 'bolts.example.com' } };
    expect((await context.api.create(CustomResourceDefinition, undefined, definition)).code).toBe(422);
  });

  test('the schema prunes unknown fields and nulls, and gives defaults', async () => {
    const spec = { typo: 1, colour: null, note: null, free: { any: 1 } };
    expect((await context.api.created(Gadget, 'a', { spec })).spec).toEqual({ size: 1, note: null, free: { any: 1 } });
  });

  test.each([
    ['spec.size', { size: 'x' }],
    ['spec.size', { size: 10 }],
    ['spec.colour', { colour: 'pink' }],
    ['spec.code', { code: 'A' }],
    ['spec.ports[0].name', { ports: [{}] }],
    ['spec.tags[1]', { tags: ['a', 'a'] }],
  ])('the schema refuses %s in %j', async (field, spec) => {
    const { body } = await context.api.create(Gadget, 'a', { spec });
    expect(body).toMatchObject({ code: 422, reason: 'Invalid', details: { causes: [{ field }] } });
  });

  test('all of allOf must hold, but not for null, which fails a plain enum even where it is nullable', async () => {
    const { api } = context;
    const Ingot = kindCalled('Ingot');
    const nullable = { type: 'string', nullable: true };
    const properties = {
      metal: { ...nullable, allOf: [{ enum: ['tin'] }] },
      plain: { ...nullable, enum: ['tin', null] },
      mark: { type: 'string', pattern: '^a', allOf: [{ pattern: 'z$' }] },
    };
    await install(Ingot, definitionOf(Ingot, { type: 'object', properties }));
    const outcomeOf = async (content) => {
      const { code, body } = await api.create(Ingot, 'a', content, { query: { dryRun: 'All' } });
      return body.details?.causes.map(({ field }) => field).filter((field) => field !== '<nil>') ?? code;
    };
    const good = [{ metal: 'tin' }, { metal: null }, { mark: 'az' }];
    const bad = [{ metal: 'wood' }, { plain: null }, { mark: 'a' }];
    expect(await Promise.all([...good, ...bad].map(outcomeOf))).toEqual([
      201,
      201,
      201,
      ['metal'],
      ['plain'],
      ['mark'],
    ]);
  });

  test('a pattern is read as RE2', async () => {
    const { api } = context;
    const Lathe = kindCalled('Lathe');
    const cases = [
      ['(?i)^abc$', 'ABC', 'abd'],
      ['^caf\\x{e9}$', 'café', 'cafe'],
      ['^\\p{Greek}\\-\\pL$', 'α-a', 'a-a'],
      ['\\Aa{}\\z', 'a{}', 'Aa{}z'],
    ];
    const properties = Object.fromEntries(cases.map(([pattern], i) => [`f${i}`, { type: 'string', pattern }]));
    await install(Lathe, definitionOf(Lathe, { type: 'object', properties }));
    const create = (column) =>
      api.create(Lathe, 'a', Object.fromEntries(cases.map((row, i) => [`f${i}`, row[column]])));
    expect((await create(2)).body.details.causes.map(({ field }) => field).sort()).toEqual(Object.keys(properties));
    expect((await create(1)).code).toBe(201);
  });

  test('a stored object is read through the current schema, in the same version and generation', async () => {
    const { api } = context;
    const Jig = kindCalled('Jig');
    const name = await install(Jig);
    const { metadata } = await api.created(Jig, 'a', { old: 1 });
    const schema = { type: 'object', properties: { size: { type: 'integer', default: 3 } } };
    await api.patch(CustomResourceDefinition, name, { spec: definitionOf(Jig, schema).spec });
    const { resourceVersion } = metadata;
    const expected = { ...bodyOf(Jig, 'a'), metadata: expect.objectContaining({ resourceVersion }), size: 3 };
    await eventually(async () => expect((await api.get(Jig, 'a')).body).toEqual(expected));
    expect((await api.patch(Jig, 'a', { metadata: { labels: { a: 'b' } } })).body.metadata.generation).toBe(1);
  });

  test('an established definition keeps its kind, and every version that was ever stored', async () => {
    const Knob = kindCalled('Knob');
    const name = await install(Knob);
    const renamed = { names: { kind: 'Handle' } };
    const { versions } = definitionOf(Knob, OPEN, { name: 'v2' }).spec;
    const replies = [renamed, { versions }].map((spec) => context.api.patch(CustomResourceDefinition, name, { spec }));
    expect((await Promise.all(replies)).map(({ body }) => body.details?.causes)).toMatchObject([
      [{ field: 'spec.names.kind' }],
      [{ field: 'status.storedVersions[0]' }],
    ]);
  });

  test.each([
    ['apps/v1beta1', 'Deployment'],
    ['v1', 'Deployment'],
    ['apps/v1', 'Deplyoment'],
  ])('a built-in group serves no other version or kind, such as %s %s', async (apiVersion, kind) => {
    expect((await context.api.list({ ...kindCalled(kind), apiVersion })).code).toBe(404);
  });

  test('without the status subresource, the status is a field like any other', async () => {
    const { api } = context;
    const Cog = kindCalled('Cog');
    await install(Cog, definitionOf(Cog, OPEN, { subresources: undefined }));
    expect((await api.created(Cog, 'a', { status: { a: 1 } })).status).toEqual({ a: 1 });
    expect((await api.patch(Cog, 'a', { status: { a: 2 } })).body.metadata.generation).toBe(2);
    expect((await api.patch(Cog, 'a', { status: { a: 3 } }, { subresource: 'status' })).code).toBe(404);
  });

  test('all served versions show the same objects, and no other version is found', async () => {
    const { api } = context;
    const [v1, v2, v3] = ['v1', 'v2', 'v3'].map((version) => kindCalled('Dial', true, version));
    const definition = definitionOf(v1);
    definition.spec.versions.push({ ...definition.spec.versions[0], name: 'v2', storage: false });
    await install(v1, definition);
    const created = await api.created(v1, 'a', { spec: 1 });
    expect((await api.get(v2, 'a')).body).toEqual({ ...created, apiVersion: v2.apiVersion });
    expect((await api.get(v3, 'a')).code).toBe(404);
  });

  test('a definition’s selectable fields can be selected', async () => {
    const { api } = context;
    const Easel = kindCalled('Easel');
    const schema = { type: 'object', properties: { colour: { type: 'string' } } };
    await install(Easel, definitionOf(Easel, schema, { selectableFields: [{ jsonPath: '.colour' }] }));
    for (const colour of ['red', 'blue']) await api.created(Easel, colour, { colour });
    expect((await api.list(Easel, { fieldSelector: 'colour=red' })).body.items).toMatchObject([{ colour: 'red' }]);
  });

  test('changing a definition ends its watches; an older version then gets 200 and an ERROR 410', async () => {
    const { api } = context;
    const Flange = kindCalled('Flange');
    const name = await install(Flange);
    const { resourceVersion } = (await api.created(Flange, 'a')).metadata;
    const before = await watchFrom(Flange);
    await api.patch(CustomResourceDefinition, name, { spec: { names: { shortNames: ['fl'] } } });
    await eventually(() => before.state === 'ended');

    const resumed = await watchFrom(Flange, resourceVersion);
    await eventually(() => resumed.state === 'ended');
    expect(resumed.frames).toMatchObject([{ type: 'ERROR', object: { code: 410, reason: 'Expired' } }]);
  });

  test('deleting a definition gives DELETED for each object, a clean end, then a plain 404; creating it again, 410', async () => {
    const { api } = context;
    const Girder = kindCalled('Girder');
    const name = await install(Girder);
    const { resourceVersion } = (await api.created(Girder, 'a')).metadata;
    const watch = await watchFrom(Girder);
    await api.delete(CustomResourceDefinition, name);
    expect(await watch.next(1)).toEqual(['DELETED a']);
    await eventually(() => watch.state === 'ended');
    await eventually(async () =>
      expect(await api.list(Girder)).toEqual({ code: 404, body: expect.stringContaining('404 page not found') }),
    );

    await install(Girder);
    expect(await (await watchFrom(Girder, resourceVersion)).next(1)).toEqual(['ERROR 410']);
  });

  test('a deleted definition waits for its objects’ finalizers, and takes no new object', async () => {
    const { api } = context;
    const Hinge = kindCalled('Hinge');
    const name = await install(Hinge);
    await api.created(Hinge, 'a', { metadata: { finalizers: ['example.com/held'] } });
    await api.delete(CustomResourceDefinition, name);
    await eventually(async () => 'deletionTimestamp' in (await api.get(Hinge, 'a')).body.metadata);
    expect((await api.create(Hinge, 'b')).code).toBe(403);
    await api.patch(Hinge, 'a', { metadata: { finalizers: null } });
    await api.gone(CustomResourceDefinition, name);
  });
}
