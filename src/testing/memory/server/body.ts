import { isRecord } from '../../../model/json.js';
import { assign, type Document, type ServerObject } from '../document.js';
import { setOfPaths } from '../fields/fieldSet.js';
import type { FieldWriter } from '../fields/ownership.js';
import type { Resource } from '../kinds/resource.js';
import { badRequest, invalidOptions, tooLong, unsupportedValue, type Refusal } from '../refusal.js';
import { DecodeError, emptyStruct } from '../schema/decodeBuiltIn.js';
import type { Call } from './call.js';

const MANAGER_LIMIT = 128;

/** An object of this resource with nothing set. */
export function blankOf({ apiVersion, kind, custom, schema }: Resource): ServerObject {
  return { kind, apiVersion, metadata: {}, ...(!custom && emptyStruct(schema)) } as ServerObject;
}

/** The object that a write wants stored, checked against the call's path. `refuse` words a value of the wrong type. */
export function decodeBody(call: Call, body: unknown, refuse: (fault: string) => Refusal): ServerObject {
  const { resource, name } = call;
  if (!isRecord(body)) throw refuse('the body must be an object');
  for (const field of ['kind', 'apiVersion'] as const) {
    if (body[field] === resource[field] || (!body[field] && !resource.custom)) continue;
    throw badRequest(
      `the ${field} in the data (${String(body[field] ?? '')}) does not match the expected one (${resource[field]})`,
    );
  }
  const object = inNamespaceOf(call, decodeOr(refuse, call, body));
  if (name && object.metadata.name !== name) {
    throw badRequest(
      `the name of the object (${object.metadata.name ?? ''}) does not match the name on the URL (${name})`,
    );
  }
  return object;
}

/** Gives a fresh object the namespace of the call's path, and refuses one that names another. */
export function inNamespaceOf({ namespace }: Call, object: ServerObject): ServerObject {
  const { metadata } = object;
  if (namespace && metadata.namespace && metadata.namespace !== namespace) {
    throw badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
  assign(metadata, 'namespace', namespace || undefined);
  return object;
}

/** Who makes this call, for the record of field ownership. */
export function writerOf({ resource, subresource, query, headers, now, verb, converter }: Call): FieldWriter {
  const program = (headers?.['user-agent'] ?? 'rxkube').split('/')[0]!;
  const manager = query.fieldManager || program.slice(0, MANAGER_LIMIT);
  if (manager.length > MANAGER_LIMIT) throw invalidOptions(optionsOf(verb), tooLong('fieldManager', MANAGER_LIMIT));
  const keptByStatus = (resource.traits.keptByStatus ?? []).map((field) => `metadata.${field}`);
  const ignored = setOfPaths(
    subresource === 'status' ? ['spec', ...keptByStatus] : resource.hasStatus ? ['status'] : [],
  );
  return {
    manager,
    subresource,
    ignored,
    time: now(),
    schema: resource.schema,
    blank: blankOf(resource),
    inVersion: converter.versionsOf(resource),
  };
}

/** Whether a write is only to be tried. */
export function asksForDryRun({ query, verb, body }: Call): boolean {
  // A delete that has a body takes its options from there alone.
  const dryRun: unknown = verb === 'delete' && body ? (body as Document).dryRun?.[0] : query.dryRun;
  if (dryRun === undefined || dryRun === 'All') return dryRun === 'All';
  throw invalidOptions(optionsOf(verb), unsupportedValue('dryRun', [dryRun], ['All']));
}

function optionsOf(verb: string): string {
  return `${verb[0]!.toUpperCase()}${verb.slice(1)}Options`;
}

function decodeOr(refuse: (fault: string) => Refusal, { resource, patchType }: Call, body: Document): ServerObject {
  try {
    // An apply leaves nulls where it empties a field, and a real server then refuses a custom resource for them.
    return resource.decode(body, { keepNulls: patchType === 'apply' });
  } catch (error) {
    throw error instanceof DecodeError ? refuse(error.message) : error;
  }
}
