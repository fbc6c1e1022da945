import { deepEqual, isRecord } from '../../../model/json.js';
import { afterMergePatch } from '../../../model/patches.js';
import { valueAtPath, withMetadata, type ServerObject } from '../document.js';
import { misfitsOf } from '../fields/misfits.js';
import { trackApply, trackUpdate, type FieldWriter } from '../fields/ownership.js';
import { jsonPatch } from '../patch/jsonPatch.js';
import { strategicPatch } from '../patch/strategicPatch.js';
import {
  badRequest,
  conflict,
  forbiddenValue,
  invalid,
  invalidOptions,
  invalidValue,
  notFound,
  notModelled,
  Refusal,
  requiredValue,
  unclassified,
} from '../refusal.js';
import { asksForDryRun, decodeBody, inNamespaceOf, writerOf } from './body.js';
import { existingTargetOf, targetOf, type Call } from './call.js';
import { checkPlace, insert, replace, type Written } from './commit.js';
import type { Checked, Prepared } from './steps.js';

export function create(call: Call): Prepared<Written> {
  const object = withMetadata(decodeWhole(call), {
    uid: undefined,
    creationTimestamp: undefined,
    deletionTimestamp: undefined,
    deletionGracePeriodSeconds: undefined,
  });
  return propose(call, undefined, trackUpdate(undefined, object, writerOf(call)));
}

export function update(call: Call): Prepared<Written> {
  const { resource, name, subresource } = call;
  const object = decodeWhole(call);
  const old = writableTargetOf(call);
  if (!old && (subresource || !resource.traits.createsOnUpdate)) throw notFound(resource, name);
  checkUid(call, object, old);
  return propose(call, old, trackUpdate(old, object, writerOf(call)));
}

export function patch(call: Call): Prepared<Written> {
  checkPatchOptions(call);
  if (call.patchType === 'apply') return apply(call);
  const writer = writerOf(call);
  const old = writableTargetOf(call) ?? existingTargetOf(call);
  return propose(call, old, trackUpdate(old, decodePatched(call, old), writer));
}

/** What an update or a patch makes of `old`, for an object that is not stored as it is. */
export function proposalOf(call: Call, old: ServerObject): ServerObject {
  if (call.patchType === 'apply') return afterApply(call, old, writerOf(call)).object;
  return trackUpdate(old, call.verb === 'update' ? decodeWhole(call) : decodePatched(call, old), writerOf(call));
}

/** Refuses an update whose object names another uid than the stored one. */
export function checkUid(call: Call, { metadata: { uid } }: ServerObject, old: ServerObject | undefined): void {
  if (!uid || uid === old?.metadata.uid) return;
  const { resource, namespace, name } = call;
  const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${old?.metadata.uid ?? ''}`;
  const key = [!asksForDryRun(call) && 'registry', resource.custom && resource.group, resource.plural, namespace, name]
    .filter(Boolean)
    .join('/');
  throw conflict(
    resource,
    name,
    `StorageError: invalid object, Code: 4, Key: /${key}, ResourceVersion: 0, AdditionalErrorMsg: ${why}`,
  );
}

/** Refuses a sort of patch that the resource does not take, and options that do not go with it. */
export function checkPatchOptions({ patchType, query, resource }: Call): void {
  if (patchType === 'strategic' && resource.custom) {
    const accepted = 'application/json-patch+json, application/merge-patch+json, application/apply-patch+yaml';
    const message = `the body of the request was in an unknown format - accepted media types include: ${accepted}`;
    throw new Refusal(415, { message, reason: 'UnsupportedMediaType' });
  }
  if (patchType === 'apply' && !query.fieldManager)
    throw invalidOptions('PatchOptions', requiredValue('fieldManager', 'is required for apply patch'));
  if (patchType !== 'apply' && query.force !== undefined)
    throw invalidOptions('PatchOptions', forbiddenValue('force', 'may not be specified for non-apply patch'));
}

function decodePatched(call: Call, old: ServerObject): ServerObject {
  // A real server quotes the whole patched object here, which may be a Secret.
  const refuse = (fault: string): Refusal =>
    invalid({ group: '', kind: '' }, undefined, [invalidValue('patch', '', fault)]);
  return decodeBody(call, patched(call, old), refuse);
}

function patched({ patchType, body, resource }: Call, old: ServerObject): unknown {
  if (patchType === 'json') return jsonPatch(old, body);
  if (!isRecord(body)) throw badRequest('error decoding patch: a merge patch must be an object');
  return patchType === 'strategic' ? strategicPatch(old, body, resource.schema) : afterMergePatch(old, body);
}

function apply(call: Call): Prepared<Written> {
  const { resource, name, subresource } = call;
  const writer = writerOf(call);
  const old = writableTargetOf(call) ?? (subresource ? existingTargetOf(call) : undefined);
  const { merged, object } = afterApply(call, old, writer);
  if (!old && object.metadata.uid) {
    const why = `uid mismatch: the provided object specified uid ${object.metadata.uid}, and no existing object was found`;
    throw conflict(resource, name, why);
  }
  // A real server does not decode an applied custom resource, so an empty `labels` is a change, though none is shown.
  return propose(call, old, object, resource.custom ? merged : object);
}

/** The outcome of an apply, before and after it is decoded. */
function afterApply(
  call: Call,
  old: ServerObject | undefined,
  writer: FieldWriter,
): Record<'merged' | 'object', ServerObject> {
  const merged = trackApply(old, appliedBy(call), writer, call.query.force === 'true');
  const object = decodeBody(call, merged, (fault) =>
    unclassified(`failed to convert new object (${describeApplied(call)}) to proper version: ${fault}`),
  );
  return { merged, object };
}

function appliedBy(call: Call): ServerObject {
  const { body, resource } = call;
  if (!isRecord(body)) throw badRequest('error decoding YAML: an applied configuration must be an object');

  if (typeText(body) !== typeText(resource)) throw badRequest(`invalid object type: ${typeText(body)}`);
  if (valueAtPath(body, 'metadata.managedFields') != null) throw badRequest('metadata.managedFields must be nil');
  const faults = misfitsOf(body, resource.schema).map(({ text }) => text);
  if (faults.length === 0) return body as ServerObject;

  throw unclassified(
    `failed to create typed patch object (${describeApplied(call)}): ${faults.length > 1 ? 'errors:\n  ' : ''}${faults.join('\n  ')}`,
  );
}

function describeApplied({ body, namespace, name, resource }: Call): string {
  return `${valueAtPath(body, 'metadata.namespace') ? namespace : ''}/${name}; ${typeText(resource)}`;
}

function typeText({ apiVersion = '', kind = '' }: Partial<ServerObject>): string {
  return `${String(apiVersion).includes('/') ? '' : '/'}${apiVersion}, Kind=${kind}`;
}

/** Puts the outcome of a write to the mutators. Field ownership is settled by now, so nobody owns what they add. */
function propose(
  call: Call,
  old: ServerObject | undefined,
  object: ServerObject,
  compared = object,
): Prepared<Written> {
  if (!old) checkPlace(call, object.metadata.name ?? object.metadata.generateName);
  return {
    proposal: { operation: old ? 'UPDATE' : 'CREATE', object, old },
    check: (mutated) => (mutated ? save(call, old, inNamespaceOf(call, mutated)) : save(call, old, object, compared)),
  };
}

/** Checks the outcome of a write. If `compared` differs from `old` only in the times of its managers, they stay. */
function save(call: Call, old: ServerObject | undefined, object: ServerObject, compared = object): Checked<Written> {
  if (call.verb === 'create') return insert(call, object);
  const dropped = Object.entries(compared.metadata).filter(
    ([field, value]) => !(field in object.metadata) && typeof value === 'object',
  );
  const residue = dropped.length > 0 ? Object.fromEntries(dropped) : undefined;
  if (!old) return insert(call, withMetadata(object, { resourceVersion: undefined }), residue);
  const { managedFields } = old.metadata;
  const withOldTimes = compared.metadata.managedFields?.map((entry, index) => ({
    ...entry,
    time: managedFields?.[index]?.time,
  }));
  const unchanged = deepEqual(withMetadata(compared, { managedFields: withOldTimes }), old);
  return replace(call, old, unchanged ? withMetadata(object, { managedFields }) : object, residue);
}

function decodeWhole(call: Call): ServerObject {
  const { kind, apiVersion } = call.resource;
  const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
  return decodeBody(call, call.body, (fault) =>
    badRequest(`${kind} in version "${version}" cannot be handled as a ${kind}: ${fault}`),
  );
}

function writableTargetOf(call: Call): ServerObject | undefined {
  const { resource, storage } = call;
  const written = storage.get(resource.collection, call)?.apiVersion ?? resource.apiVersion;
  if (resource.custom || written === resource.apiVersion) return targetOf(call);
  throw notModelled(`changing through ${resource.apiVersion} the ${resource.kind} that was written through ${written}`);
}
