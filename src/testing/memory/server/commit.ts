import { deepEqual } from '../../../model/json.js';
import { assign, withMetadata, type ServerObject } from '../document.js';
import { DEFINITIONS } from '../kinds/definition.js';
import type { Resource } from '../kinds/resource.js';
import { validateMetadata } from '../kinds/validateMetadata.js';
import {
  conflict,
  detailsOf,
  forbidden,
  invalid,
  invalidValue,
  notFound,
  qualified,
  Refusal,
  type Cause,
  unclassified,
} from '../refusal.js';
import { storageKeyOf, type Residue } from '../storage/storage.js';
import { asksForDryRun, blankOf } from './body.js';
import type { Call } from './call.js';
import type { Checked } from './steps.js';

/** The answer to a write that succeeded. */
export interface Written {
  readonly code: number;
  readonly object: ServerObject;
}

const MODIFIED = 'the object has been modified; please apply your changes to the latest version and try again';

/** Checks a new object, in the steps that a create, and an update or apply that creates, have in common. */
export function insert(call: Call, given: ServerObject, residue?: Residue): Checked<Written> {
  const { resource, storage, identifiers } = call;
  const { collection, traits } = resource;
  const { name, generateName, namespace, resourceVersion } = given.metadata;

  const address = { namespace, name: name ?? (generateName && freeName(call, generateName)) };
  const named = withMetadata(given, {
    name: address.name,
    uid: identifiers.uid(`${collection} ${storageKeyOf(address)}`),
    creationTimestamp: call.now(),
    deletionTimestamp: undefined,
    deletionGracePeriodSeconds: undefined,
    ...(traits.generationOf && { generation: 1 }),
  });
  if (resource.hasStatus && !traits.createsStatus) assign(named, 'status', blankOf(resource).status);
  const object = resource.decode(named, { keepNulls: true });
  traits.prepare?.(object, undefined, storage);
  check(call, object, undefined);

  const dryRun = asksForDryRun(call);
  const checkedAt = storage.version;
  function commit(): Written {
    if (storage.version !== checkedAt) {
      checkPlace(call, address.name);
      traits.admit?.(object, undefined, storage);
    }
    if (Number(resourceVersion) > 0 && !dryRun)
      throw unclassified('resourceVersion should not be set on objects to be created');
    const existing = storage.get(collection, address);
    if (existing) throw alreadyExists(resource, existing);
    return { code: 201, object: store(call, object, traits.defaultedLate ? { defaults: null } : residue, dryRun) };
  }
  return { changes: [{ operation: 'CREATE', object }], commit };
}

/** Checks a new version of `old`, in the steps that updates and all kinds of patch have in common. */
export function replace(call: Call, old: ServerObject, given: ServerObject, residue?: Residue): Checked<Written> {
  const { resource, storage, subresource, name } = call;
  const { collection, traits } = resource;
  const { resourceVersion } = given.metadata;
  if (resourceVersion && resourceVersion !== '0') {
    if (resourceVersion !== old.metadata.resourceVersion) throw conflict(resource, name, MODIFIED);
  } else if (traits.needsVersion) {
    const cause = invalidValue('metadata.resourceVersion', 0, 'must be specified for an update');
    throw invalid({ group: resource.group, kind: resource.plural }, name, [cause]);
  }

  const object = keepServerFields(subresource ? statusOnly(resource, old, given) : given, old);
  if (!subresource) {
    if (resource.hasStatus) assign(object, 'status', old.status);
    traits.prepare?.(object, old, storage);
    const [before, after] = [old, object].map((each) => traits.generationOf?.(each));
    if (!deepEqual(before, after)) object.metadata.generation = (old.metadata.generation ?? 0) + 1;
  }
  check(call, object, old);

  const dryRun = asksForDryRun(call);
  const checkedAt = storage.version;
  function commit(): Written {
    if (storage.version !== checkedAt) traits.admit?.(object, old, storage);
    const left = subresource ? undefined : residue;
    if (dryRun || !old.metadata.deletionTimestamp || isKept(call, object))
      return { code: 200, object: store(call, object, left, dryRun) };
    storage.remove(collection, call);
    // The reply is the object as it would have been stored, so its resource version is unchanged.
    return { code: 200, object: withMetadata(object, { ...left }) };
  }
  return { changes: [{ operation: 'UPDATE', object, old }], commit };
}

/** Stores an object in its kind's storage version, and gives it as a read through the call's version then would. */
export function store(call: Call, object: ServerObject, residue: Residue | undefined, dryRun: boolean): ServerObject {
  const { resource, storage, registry, converter } = call;
  const { collection } = resource;
  let stored = converter.toStored(object, resource);
  const before = storage.get(collection, object.metadata);
  if (before && before.apiVersion !== stored.apiVersion && !registry.storageOf(collection)) {
    // Without a storage version, a write through another version is no change in itself.
    if (deepEqual({ ...before, apiVersion: stored.apiVersion }, stored)) stored = before;
  }
  return converter.convert(dryRun ? stored : storage.put(collection, stored, residue), resource);
}

/** Whether finalizers or a grace period keep this object once it is deleted. */
export function isKept({ resource, stopping }: Call, object: ServerObject): boolean {
  const { finalizers, uid, deletionGracePeriodSeconds } = object.metadata;
  return Boolean(
    finalizers?.length || resource.traits.isHeld?.(object) || (deletionGracePeriodSeconds && stopping.has(uid)),
  );
}

/** Throws unless a write may store the object. */
function check(call: Call, object: ServerObject, old: ServerObject | undefined): void {
  const { contentFaults } = call.resource.traits;
  const faults = contentFaults?.(object) ?? [];
  const known = old && faults.length > 0 ? contentFaults!(old) : [];
  const added = faults.filter((fault) => !known.some((other) => deepEqual(other, fault)));
  validate(call, object, old, added);
  call.resource.traits.admit?.(object, old, call.storage);
}

/** Throws unless the object's metadata and content are valid, and there are no `otherFaults`. */
export function validate(
  { resource, registry, rules }: Pick<Call, 'resource' | 'registry' | 'rules'>,
  object: ServerObject,
  old: ServerObject | undefined,
  otherFaults: readonly Cause[] = [],
): void {
  const causes = [
    ...validateMetadata(resource, object.metadata, old?.metadata),
    ...otherFaults,
    ...(resource.traits.validate?.(object, old) ?? []),
  ];
  if (resource.version) causes.push(...rules.faultsOf(object, old, resource.version.schema.openAPIV3Schema, causes));
  // The collection has the group in which the server checks the object, which for any Event is the core one.
  const group = resource.collection.slice(resource.kind.length + 1);
  if (causes.length > 0) throw invalid({ group, kind: resource.kind }, object.metadata.name, causes);
  if (resource.collection === DEFINITIONS) registry.checkNames(object);
}

/** Refuses to create an object in a namespace, or of a kind, that is on its way out. */
export function checkPlace(
  { resource, namespace, storage, registry, deletedNamespaces }: Call,
  name: string | undefined,
): void {
  if (registry.definitionOf(resource.collection)?.metadata.deletionTimestamp) {
    throw forbidden(resource, undefined, 'create not allowed while custom resource definition is terminating');
  }
  if (!namespace) return;
  const holder = storage.get('Namespace', { name: namespace });
  if (!holder && deletedNamespaces.has(namespace)) throw notFound({ group: '', plural: 'namespaces' }, namespace);
  if (!holder?.metadata.deletionTimestamp) return;
  const why = `unable to create new content in namespace ${namespace} because it is being terminated`;
  const message = `namespace ${namespace} is being terminated`;
  throw forbidden(resource, name, why, [{ reason: 'NamespaceTerminating', message, field: 'metadata.namespace' }]);
}

function freeName({ resource: { collection }, namespace, storage, identifiers }: Call, prefix: string): string {
  for (;;) {
    const name = identifiers.name(`${collection} ${namespace}`, prefix);
    if (!storage.get(collection, { namespace, name })) return name;
  }
}

function alreadyExists(resource: Resource, { metadata: { name, deletionTimestamp } }: ServerObject): Refusal {
  const taken = `${qualified(resource.plural, resource.group)} "${name}" already exists`;
  const message = deletionTimestamp ? `object is being deleted: ${taken}` : taken;
  return new Refusal(409, { message, reason: 'AlreadyExists', details: detailsOf(resource, name) });
}

/** What a write to `/status` makes of `old`. A built-in kind's takes most of the metadata too. */
function statusOnly({ custom, traits }: Resource, old: ServerObject, given: ServerObject): ServerObject {
  const kept = Object.fromEntries((traits.keptByStatus ?? []).map((field) => [field, old.metadata[field]]));
  const { metadata } = custom
    ? withMetadata(old, { managedFields: given.metadata.managedFields })
    : withMetadata(given, kept);
  const object = { ...old, metadata };
  assign(object, 'status', given.status);
  return object;
}

function keepServerFields(object: ServerObject, { metadata: old }: ServerObject): ServerObject {
  const { uid, deletionTimestamp, deletionGracePeriodSeconds } = object.metadata;
  return withMetadata(object, {
    uid: uid ?? old.uid,
    resourceVersion: old.resourceVersion,
    generation: old.generation,
    creationTimestamp: old.creationTimestamp,
    deletionTimestamp: old.deletionTimestamp ?? deletionTimestamp,
    deletionGracePeriodSeconds: deletionGracePeriodSeconds ?? old.deletionGracePeriodSeconds,
  });
}
