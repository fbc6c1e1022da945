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
import { existingTargetOf, type Call } from './call.js';
import { selectionOf } from './selection.js';
import { storageKeyOf } from './storage.js';

/** Where a list goes on: in the state at `version`, after the object with the key `last`. */
interface Position {
  readonly version: number;
  readonly last: string;
}

export function get(call: Call): ServerObject {
  reachedVersionOf(call);
  return existingTargetOf(call);
}

/** One page of a list. All pages show the state in which the first was read. */
export function list(call: Call): Document {
  const { resource, namespace, query, metadataOnly, storage, converter } = call;
  const selects = selectionOf(call);
  const limit = numberIn(call, 'limit') || Infinity;
  const { version, last } = startOf(call);
  const rest = storage
    .list(resource.collection, version)
    .filter(({ metadata }) => storageKeyOf(metadata) > last && (!namespace || metadata.namespace === namespace));
  const page: ServerObject[] = [];
  let read = 0;
  while (read < rest.length && page.length < limit) {
    const object = converter.fromStored(rest[read++]!, resource);
    if (selects(object)) page.push(object);
  }

  const metadata: Document = { resourceVersion: String(version) };
  // As on a real server, a full page leads on to another even when nothing else matches.
  const single = (namespace || !resource.namespaced) && /(^|,)metadata\.name=/.test(query.fieldSelector ?? '');
  if (read < rest.length && !single) {
    metadata.continue = encodeURIComponent(`${version} ${storageKeyOf(page.at(-1)!.metadata)}`);
    if (!query.labelSelector && !query.fieldSelector) metadata.remainingItemCount = rest.length - limit;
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
