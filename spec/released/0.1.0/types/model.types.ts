import {
  defineKind,
  isNotFound,
  keyOf,
  manifest,
  matches,
  type ClusterScoped,
  type Kind,
  type KubeObject,
  type Manifest,
  type MetadataOf,
  type Namespaced,
  type ObjectOf,
  type StatusOf,
} from 'rxkube/operators';

type Thing = Namespaced<'Thing', { spec: { size: number; tags?: string[] }; status?: { ready: boolean } }>;
type Zone = ClusterScoped<'Zone'>;
const address = { apiVersion: 'example.com/v1', plural: 'things' };
const Thing = defineKind<Thing>({ ...address, kind: 'Thing', namespaced: true });
declare const thing: ObjectOf<typeof Thing>;
declare const zone: Zone;

// A definition is checked against its type.
defineKind<Zone>({ ...address, kind: 'Zone', namespaced: false }) satisfies Kind;
// @ts-expect-error: another kind's name
defineKind<Thing>({ ...address, kind: 'Zone', namespaced: true });
// @ts-expect-error: a Thing is namespaced
defineKind<Thing>({ ...address, kind: 'Thing', namespaced: false });
// @ts-expect-error: a Zone is not
defineKind<Zone>({ ...address, kind: 'Zone', namespaced: true });
// @ts-expect-error: kinds are not interchangeable
Thing satisfies Kind<Zone>;

// An object that was read needs no `!`, and is deeply read-only.
[thing.metadata.name, thing.metadata.namespace, thing.metadata.uid, thing.metadata.resourceVersion] satisfies string[];
zone.metadata.namespace satisfies undefined;
[thing, zone] satisfies KubeObject[];
// @ts-expect-error: read-only
thing.spec.size = 2;
// @ts-expect-error: lists too
thing.spec.tags?.push('a');

({ ready: true }) satisfies StatusOf<Thing>;
declare const partial: MetadataOf<Thing>;
// @ts-expect-error: only the metadata is kept
void partial.spec;

// An object to write needs only a name, and its fields are checked.
manifest(Thing, { metadata: { name: 'a' }, spec: { size: 1 } }) satisfies Manifest<Thing>;
manifest(Thing, { metadata: { generateName: 'a-' }, spec: { size: 1 } }).kind satisfies 'Thing';
// @ts-expect-error: no name
manifest(Thing, { metadata: {}, spec: { size: 1 } });
// @ts-expect-error: a misspelt field
manifest(Thing, { metadata: { name: 'a' }, spec: { size: 1, tag: [] } });
// @ts-expect-error: a missing field
manifest(Thing, { metadata: { name: 'a' } });

// An object serves as a Ref; a key does not.
[keyOf(thing), keyOf({ name: 'a' })] satisfies string[];
// @ts-expect-error: a string is no Ref
keyOf('default/a');

[matches('a=b', thing.metadata.labels), matches({ a: 'b' }, {}), matches({ matchLabels: {} }, {})] satisfies boolean[];

declare const error: unknown;
if (isNotFound(error)) error.path satisfies string;
