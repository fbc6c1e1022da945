import { deepEqual, isRecord, withoutUndefined } from '../../../model/json.js';
import { afterMergePatch } from '../../../model/patches.js';
import { selectorText } from '../../../model/selectors/labelSelector.js';
import { valueAtPath, withMetadata, type Document, type ServerObject } from '../document.js';
import { difference, intersection, setOfPaths, type OwnedFields } from '../fields/fieldSet.js';
import { entriesOf, managerIdOf, type Manager } from '../fields/managers.js';
import { SCALE, scalePathsOf } from '../kinds/scale.js';
import type { Resource } from '../kinds/resource.js';
import { badRequest, conflict, internalError, invalid, negativeFaults, unclassified } from '../refusal.js';
import { existingTargetOf, type Call } from './call.js';
import { replace } from './commit.js';
import type { Checked, Prepared } from './steps.js';
import { checkPatchOptions, checkUid, proposalOf } from './write.js';

/** Stands in a Scale for the replicas of a custom resource that has none, so that a patch must set them. */
const UNSET = -(2 ** 31);

/** Reads the Scale of an object. */
export function getScale(call: Call): ServerObject {
  const parent = existingTargetOf(call);
  if (replicasOf(call.resource, parent) !== undefined) return scaleOf(call.resource, parent);
  throw internalError(`the spec replicas field ".${scalePathsOf(call.resource)!.spec}" does not exist`);
}

/** Updates or patches the Scale of an object, and carries the replicas and their ownership over to the object. */
export function prepareScale(call: Call): Prepared<ServerObject> {
  const { resource } = call;
  const path = scalePathsOf(resource)!.spec;
  if (call.verb === 'patch') checkPatchOptions(call);
  const parent = existingTargetOf(call);
  const old = withMetadata(scaleOf(resource, parent), { managedFields: scaleManagersOf(parent, path) });
  if (replicasOf(resource, parent) === undefined) old.spec = { replicas: UNSET };

  const scale = proposalOf({ ...call, resource: { ...SCALE, namespaced: resource.namespaced } }, old);
  // A real server can apply to a custom resource's Scale only the number that a manager already owns.
  if (resource.custom && call.patchType === 'apply' && !(old.metadata.managedFields && deepEqual(old.spec, scale.spec)))
    throw unclassified(`request to convert CR to an invalid group/version: ${SCALE.apiVersion}`);
  if (call.verb === 'update') checkUid(call, scale, parent);
  return {
    proposal: { operation: 'UPDATE', object: scale, old },
    check: (mutated) => checkScale(call, parent, mutated ? SCALE.decode(mutated) : scale),
  };
}

function checkScale(call: Call, parent: ServerObject, scale: ServerObject): Checked<ServerObject> {
  const { resource, name } = call;
  const path = scalePathsOf(resource)!.spec;
  const replicas: number = scale.spec.replicas ?? 0;
  checkPatchedUid(call, scale, parent);
  if (replicas === UNSET) throw badRequest(`the spec replicas field ".${path}" cannot be empty`);
  if (replicas < 0 && !resource.custom) throw invalid(SCALE, name, negativeFaults('spec.replicas', replicas));

  const patch = path.split('.').reduceRight<unknown>((value, key) => ({ [key]: value }), replicas);
  const scaled = withMetadata(resource.decode(afterMergePatch(parent, patch) as Document), {
    resourceVersion: scale.metadata.resourceVersion || parent.metadata.resourceVersion,
    managedFields: parentManagersOf(parent, path, scale),
  });
  const checked = replace({ ...call, subresource: undefined }, parent, scaled);
  return {
    changes: [{ operation: 'UPDATE', object: scaleOf(resource, scaled), old: scaleOf(resource, parent) }],
    commit: () => scaleOf(resource, checked.commit().object),
  };
}

function replicasOf(resource: Resource, parent: ServerObject): unknown {
  return valueAtPath(parent, scalePathsOf(resource)!.spec);
}

function scaleOf(resource: Resource, parent: ServerObject): ServerObject {
  const paths = scalePathsOf(resource)!;
  const { name, namespace, uid, resourceVersion, creationTimestamp } = parent.metadata;
  const selector = paths.selector && valueAtPath(parent, paths.selector);
  return SCALE.decode({
    metadata: withoutUndefined({ name, namespace, uid, resourceVersion, creationTimestamp }),
    spec: { replicas: replicasOf(resource, parent) },
    status: {
      replicas: valueAtPath(parent, paths.status),
      selector: isRecord(selector) ? selectorText(selector) : selector,
    },
  });
}

function ownedIn({ fieldsV1 }: Manager, path: string): OwnedFields {
  return intersection(fieldsV1, setOfPaths([path]));
}

function managersOf({ metadata }: ServerObject): readonly Manager[] {
  return (metadata.managedFields ?? []) as Manager[];
}

/** The managers of the parent's replicas, as managers of the Scale's. */
function scaleManagersOf(parent: ServerObject, path: string): Manager[] | undefined {
  const owners = managersOf(parent).filter((manager) => ownedIn(manager, path));
  return entriesOf(
    owners.map((owner) => ({ ...owner, apiVersion: SCALE.apiVersion, fieldsV1: setOfPaths(['spec.replicas']) })),
  );
}

/** The parent's managers, of whom only those of the Scale's replicas own the parent's. A new one gets no time. */
function parentManagersOf(parent: ServerObject, path: string, scale: ServerObject): Manager[] | undefined {
  const { apiVersion } = parent;
  const replicas = setOfPaths([path]);
  const owners = new Map(
    managersOf(scale)
      .filter((manager) => ownedIn(manager, 'spec.replicas'))
      .map(({ time, ...owner }) => ({ ...owner, apiVersion, fieldsV1: replicas }))
      .map((owner) => [managerIdOf(owner), owner]),
  );
  const earlier = managersOf(parent).map((manager) =>
    ownedIn(manager, path) && owners.delete(managerIdOf({ ...manager, apiVersion }))
      ? manager
      : { ...manager, fieldsV1: difference(manager.fieldsV1, replicas) },
  );
  return entriesOf([...earlier, ...owners.values()]);
}

/** A patch of a custom resource's Scale may name any uid. */
function checkPatchedUid(
  { resource, name }: Call,
  { metadata: { uid } }: ServerObject,
  { metadata }: ServerObject,
): void {
  if (resource.custom || !uid || uid === metadata.uid) return;
  const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${metadata.uid}`;
  throw conflict({ group: resource.group, plural: `${resource.plural}/scale` }, name, why);
}
