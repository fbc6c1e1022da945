import { describe, expect, test } from '@jest/globals';
import { CustomResourceDefinition } from '../../../src/kinds/index.js';
import { eventually } from '../../support/eventually.js';
import { causesIn } from '../builtIns.js';
import type { Reply } from '../client.js';
import { installed } from '../definitions.js';
import { definitionOf, kindCalled, OPEN } from '../kinds.js';
import type { Context } from '../suite.js';
import { EXPRESSIONS } from './expressions.js';
import { KEYWORDS } from './keywords.js';
import { integer, listOf, rules, struct, type Case } from './parts.js';
import { RULES } from './rules.js';

const STATUS = { subresource: 'status' };
const messagesIn = ({ code, body }: Reply): string[] =>
  code < 300 ? [] : body.details.causes.map(({ field, message }) => `${field}: ${message}`).sort();

/** How a custom resource is held to its schema: by the keywords of OpenAPI, and by rules in CEL. */
export function schemaRules(context: Context): void {
  /** A real server keeps a kind from one test to the next. */
  async function served(name: string, schema: object, version?: object) {
    const kind = kindCalled(name);
    const definition = definitionOf(kind, schema, version);
    const { code } = await context.api.get(CustomResourceDefinition, definition.metadata.name);
    if (code === 404) await installed(context.api, kind, definition);
    return kind;
  }

  describe.each<[string, Case[]]>([
    ['Keyword', KEYWORDS],
    ['Rule', RULES],
    ['Expression', EXPRESSIONS],
  ])('%s', (name, cases) => {
    const schema = struct(Object.fromEntries(cases.map((each, index) => [`field${index}`, each.schema])));

    test.each(cases.map((each, index) => [each.rule, each, `field${index}`] as const))(
      '%s',
      async (_, { old, value, causes }, field) => {
        const { api } = context;
        const kind = await served(name, schema);
        const reply = await (old === undefined
          ? api.create(kind, 'a', { [field]: value })
          : api.update(kind, { ...(await api.created(kind, 'a', { [field]: old })), [field]: value }));
        expect(messagesIn(reply)).toEqual(causes.map((cause) => cause.replace(/\$(?!')/g, field)).sort());
      },
    );
  });

  test('a rule at the root sees the name and the kind', async () => {
    const { api } = context;
    const rule = "self.metadata.name == 'only' && self.kind == 'Singleton'";
    const kind = await served('Singleton', struct({}, rules({ rule, message: 'one' })));
    expect(messagesIn(await api.create(kind, 'other'))).toEqual(['<nil>: Invalid value: "object": one']);
    expect((await api.apply(kind, 'only', {})).code).toBe(201);
  });

  test('rules hold for a write to the status, and do not see the status of another write', async () => {
    const { api } = context;
    const schema = struct(
      { spec: integer, status: struct({ ready: integer }) },
      rules('!has(self.status) || self.status.ready <= self.spec'),
    );
    const kind = await served('Gauge', schema);
    await api.created(kind, 'a', { spec: 1, status: { ready: 2 } });
    expect(causesIn(await api.patch(kind, 'a', { status: { ready: 2 } }, STATUS))).toEqual(['Invalid <nil>']);
    expect((await api.patch(kind, 'a', { status: { ready: 1 } }, STATUS)).code).toBe(200);
  });

  test('a value from before its rule may stay, and must obey the rule once it changes', async () => {
    const { api } = context;
    const schemaWith = (size: object) => struct({ size, sizes: listOf(size), other: integer });
    const kind = await served('Ratchet', schemaWith(integer));
    await api.created(kind, 'a', { size: 0, sizes: [0] });
    const { metadata, spec } = definitionOf(kind, schemaWith({ ...integer, ...rules('self > 0') }));
    await api.patch(CustomResourceDefinition, metadata.name, { spec });
    await eventually(async () => (await api.create(kind, 'b', { size: 0 }, { query: { dryRun: 'All' } })).code === 422);

    expect((await api.patch(kind, 'a', { other: 1 })).code).toBe(200);
    expect(causesIn(await api.patch(kind, 'a', { size: -1, sizes: [0, 1] }))).toEqual([
      'Invalid size',
      'Invalid sizes[0]',
    ]);
  });

  test('the scale subresource limits the fields that it reads', async () => {
    const { api } = context;
    const scale = {
      specReplicasPath: '.spec.size',
      statusReplicasPath: '.status.size',
      labelSelectorPath: '.status.pods',
    };
    const kind = await served('Shoal', OPEN, { subresources: { status: {}, scale } });
    for (const size of [-1, 2 ** 31, 1.5, 'a', null])
      expect(causesIn(await api.create(kind, 'a', { spec: { size } }))).toEqual(['Invalid .spec.size']);
    await api.created(kind, 'a');
    const reply = await api.patch(kind, 'a', { status: { size: -1, pods: 1 } }, STATUS);
    expect(causesIn(reply)).toEqual(['Invalid .status.pods', 'Invalid .status.size']);
  });
}
