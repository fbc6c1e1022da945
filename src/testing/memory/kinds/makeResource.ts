import { getField } from '../../../model/json.js';
import { groupKindOf, groupOf, type Kind } from '../../../model/kind.js';
import type { Document, ServerObject } from '../document.js';
import { BUILT_IN_KINDS } from '../schema/builtIns.generated.js';
import { builtInSchema } from '../schema/builtInSchema.js';
import { customSchema, SCHEMALESS } from '../schema/customSchema.js';
import { decodeBuiltIn } from '../schema/decodeBuiltIn.js';
import { decodeCustom } from '../schema/decodeCustom.js';
import { validateCustom } from '../schema/validateCustom.js';
import { versionsOf } from './definition.js';
import type { Resource } from './resource.js';
import { scaleFaults } from './scale.js';
import { BUILT_IN_TRAITS } from './traits.js';

/** A kind in one API version, as an object or an owner reference names it. */
export interface TypeName {
  readonly apiVersion: string;
  readonly kind: string;
}

const BUILT_IN_GROUPS = new Set(Object.keys(BUILT_IN_KINDS).map((type) => groupOf(type.split(' ')[0]!)));

/** Names the collection that holds the objects of a kind. */
export function collectionOf(type: TypeName): string {
  const groupKind = groupKindOf(type);
  return groupKind === 'Event.events.k8s.io' ? 'Event' : groupKind;
}

export function isBuiltIn({ apiVersion, kind }: TypeName): boolean {
  return Object.hasOwn(BUILT_IN_KINDS, `${apiVersion} ${kind}`);
}

export function isInBuiltInGroup({ apiVersion }: Pick<TypeName, 'apiVersion'>): boolean {
  return BUILT_IN_GROUPS.has(groupOf(apiVersion));
}

/** Every built-in kind, in each of its versions. */
export const BUILT_INS: readonly Kind[] = Object.entries(BUILT_IN_KINDS).map(([type, entry]) => {
  const [apiVersion, kind] = type.split(' ') as [string, string];
  const [plural, ...flags] = entry.split(' ') as [string, ...string[]];
  return { apiVersion, kind, plural, namespaced: flags.includes('namespaced') };
});

/** The resource of a built-in kind that is stored. */
export function builtInResource({ apiVersion, kind }: TypeName): Resource | undefined {
  const [plural, type, ...flags] = getField(BUILT_IN_KINDS, `${apiVersion} ${kind}`)?.split(' ') ?? [];
  if (!plural || !type || type === 'unstored') return undefined;
  const schema = builtInSchema(type);
  return {
    ...identityOf({ apiVersion, kind, plural, namespaced: flags.includes('namespaced') }),
    custom: false,
    hasStatus: flags.includes('status'),
    schema,
    traits: getField(BUILT_IN_TRAITS, groupKindOf({ apiVersion, kind })) ?? {},
    decode: (object) => ({ apiVersion, kind, ...(decodeBuiltIn(object, schema) as Document) }) as ServerObject,
  };
}

/** The resource of a version that `definition` lists, whether or not it is served. */
export function definedResource(
  { apiVersion, kind }: TypeName,
  definition: ServerObject | undefined,
): Resource | undefined {
  if (!definition) return undefined;
  const { group, names, scope } = definition.spec;
  const version = versionsOf(definition).find(({ name }) => `${group}/${name}` === apiVersion);
  return (
    version && customResource({ apiVersion, kind, plural: names.plural, namespaced: scope === 'Namespaced' }, version)
  );
}

/** `version` is the entry of the kind's definition, if it has one. */
export function customResource(kind: Kind, version?: Document): Resource {
  const openApi: Document = version?.schema.openAPIV3Schema ?? SCHEMALESS;
  const selectable = ((version?.selectableFields ?? []) as Document[]).map(({ jsonPath }) => [jsonPath.slice(1), '']);
  return {
    ...identityOf(kind),
    custom: true,
    version,
    hasStatus: !version || version.subresources?.status !== undefined,
    schema: customSchema(openApi),
    traits: {
      needsVersion: true,
      generationOf: ({ apiVersion, metadata, ...content }) => content,
      selectable: Object.fromEntries(selectable),
      validate:
        version && ((object, old) => [...validateCustom(object, old, openApi), ...scaleFaults(object, version)]),
    },
    decode: (object, options) => decodeCustom(object, openApi, options) as ServerObject,
  };
}

function identityOf({
  apiVersion,
  kind,
  plural,
  namespaced,
}: Kind): Pick<Resource, keyof Kind | 'group' | 'collection'> {
  return {
    apiVersion,
    kind,
    plural,
    namespaced,
    group: groupOf(apiVersion),
    collection: collectionOf({ apiVersion, kind }),
  };
}
