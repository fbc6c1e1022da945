import { withMetadata, type Document, type ServerObject } from '../document.js';
import {
  badRequest,
  expired,
  forbiddenValue,
  invalidOptions,
  invalidValue,
  invalid,
  Refusal,
  unsupportedValue,
} from '../refusal.js';
import type { Objects } from '../storage/facetIndex.js';
import { keyIn, prefixOf, storageKeyOf } from '../storage/storage.js';
import { existingTargetOf, type Call } from './call.js';
import { selectionOf, selectorIndexer, type Selection } from './selection.js';

/** Where a list goes on: in the state at `version`, after the object with the key `last`. */
interface Position {
  readonly version: number;
  readonly last: string;
}

/** So few objects are quicker to read than to index. */
const FEW = 32;

export function get(call: Call): ServerObject {
  reachedVersionOf(call);
  return existingTargetOf(call);
}

/** One page of a list. All pages show the state in which the first was read. */
export function list(call: Call): Document {
  const { resource, namespace, query, metadataOnly, storage, converter } = call;
  const selection = selectionOf(call);
  const limit = numberIn(call, 'limit') || Infinity;
  const { version, last } = startOf(call);
  const objects = storage.list(resource.collection, version);
  const page: ServerObject[] = [];
  for (const stored of candidatesOf(call, selection, objects, { last, limit })) {
    const object = converter.fromStored(stored, resource);
    if (selection.selects(object) && page.push(object) === limit) break;
  }
  const end = page.length === limit ? storageKeyOf(page.at(-1)!.metadata) : undefined;
  const remaining = end ? restOf(call, objects, end).size : 0;

  const metadata: Document = { resourceVersion: String(version) };
  // As on a real server, a full page leads on to another even when nothing else matches.
  const single = (namespace || !resource.namespaced) && /(^|,)metadata\.name=/.test(query.fieldSelector ?? '');
  if (remaining > 0 && !single) {
    metadata.continue = encodeURIComponent(`${version} ${end}`);
    if (!query.labelSelector && !query.fieldSelector) metadata.remainingItemCount = remaining;
  }
  const items = page.map((object) => present(call, object));
  if (metadataOnly) {
    return {
      kind: 'PartialObjectMetadataList',
      apiVersion: 'meta.k8s.io/v1',
      metadata,
      items: items.length > 0 ? items : null,
    };
  }
  const type = { kind: `${resource.kind}List`, apiVersion: resource.apiVersion };
  if (resource.custom) return { ...type, metadata: { continue: '', ...metadata }, items };
  return { ...type, metadata, items: items.map(({ apiVersion, kind, ...item }) => item) };
}

/** Those of a collection's `objects` that a call may select, in order. A page begins after the key `last`. */
export function candidatesOf(
  call: Call,
  { needs }: Selection,
  objects: Objects,
  { last, limit } = { last: '', limit: Infinity },
): Iterable<ServerObject> {
  const rest = restOf(call, objects, last);
  if (needs.length === 0 || rest.size <= FEW) return rest.values();
  const index = call.storage.index(selectorIndexer(call.resource), objects);
  const countOf = (groups: readonly Objects[]): number => groups.reduce((sum, { size }) => sum + size, 0);
  const fewest = needs
    .map((facets) => facets.map((facet) => restOf(call, index.having(facet), last)).filter(({ size }) => size > 0))
    .reduce((best, groups) => (countOf(groups) < countOf(best) ? groups : best));
  if (fewest.length === 1) return fewest[0]!.values();
  // Several groups are sorted anew for each page, which can be more work than to read all the rest once.
  if (countOf(fewest) ** 2 / limit > rest.size) return rest.values();
  const found = fewest.flatMap((group) => [...group.values()]);
  return found.sort((a, b) => (storageKeyOf(a.metadata) < storageKeyOf(b.metadata) ? -1 : 1));
}

/** The objects in the call's namespace that come after the key `last`. */
function restOf({ resource: { collection }, namespace }: Call, objects: Objects, last: string): Objects {
  return objects.within(prefixOf(collection, namespace)).after(keyIn(collection, last));
}

/** As much of an object as the call asks for. */
export function present({ metadataOnly, dropManagedFields }: Call, whole: ServerObject): ServerObject {
  const object = dropManagedFields ? withMetadata(whole, { managedFields: undefined }) : whole;
  return metadataOnly
    ? { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: object.metadata }
    : object;
}

/** A query parameter that is a number. It is 0 when absent. */
export function numberIn({ query }: Call, parameter: string): number {
  const text = query[parameter] || '0';
  if (!/^\d+$/.test(text)) throw badRequest(`the query parameter "${parameter}" must be a number`);
  return Number(text);
}

/** The resource version that a call names. It is 0 for none. */
export function versionOf({ query: { resourceVersion = '' }, resource, verb }: Call): number {
  if (/^\d*$/.test(resourceVersion)) return Number(resourceVersion);
  if (verb === 'list') throw badRequest('invalid resource version: it must be a number');
  const cause = invalidValue('resourceVersion', resourceVersion, 'must be a number');
  throw invalid({ group: resource.group, kind: resource.plural }, undefined, [cause]);
}

function reachedVersionOf(call: Call): number {
  const version = versionOf(call);
  if (version <= call.storage.version) return version;
  throw new Refusal(504, {
    message: `Timeout: Too large resource version: ${version}, current: ${call.storage.version}`,
    reason: 'Timeout',
    details: {
      causes: [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }],
      retryAfterSeconds: 1,
    },
  });
}

function startOf(call: Call): Position {
  const { query, storage, resource } = call;
  const oldest = storage.oldestVersion(resource.collection);
  checkMatch(call);
  const asked = reachedVersionOf(call);
  if (query.continue) {
    if (asked > 0) throw badRequest('specifying resource version is not allowed when using continue');
    const [, version, last] = /^(\d+)%20((?:[^%]|%[0-9A-F]{2})+)$/.exec(query.continue) ?? [];
    if (!last) throw badRequest('invalid continue token: continue key is not valid');
    if (Number(version) < oldest)
      throw expired('The provided continue parameter is too old to display a consistent list result.');
    return { version: Number(version), last: decodeURIComponent(last) };
  }
  const exact =
    asked > 0 && (query.resourceVersionMatch ? query.resourceVersionMatch === 'Exact' : numberIn(call, 'limit') > 0);
  if (exact && asked < oldest) throw expired('The resourceVersion for the provided list is too old.');
  return { version: exact ? asked : storage.version, last: '' };
}

function checkMatch({ query: { resourceVersionMatch: match, resourceVersion } }: Call): void {
  const choices = ['Exact', 'NotOlderThan', ''];
  if (match && !resourceVersion) {
    const why = 'resourceVersionMatch is forbidden unless resourceVersion is provided';
    throw invalidOptions('ListOptions', forbiddenValue('resourceVersionMatch', why));
  }
  if (!choices.includes(match ?? ''))
    throw invalidOptions('ListOptions', unsupportedValue('resourceVersionMatch', match, choices));
}
