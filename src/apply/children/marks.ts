import { getField } from '../../model/json.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import {
  CHILD_ANNOTATION,
  LOCAL_ANNOTATION,
  MANAGER_LABEL,
  MANIFEST_HASH_ANNOTATION,
  OWNER_CLUSTER_ANNOTATION,
  OWNER_KIND_ANNOTATION,
  OWNER_NAME_ANNOTATION,
  OWNER_NAMESPACE_ANNOTATION,
  OWNER_UID_LABEL,
  RESOURCE_SET_ANNOTATION,
} from '../../model/markKeys.js';
import { describeObject, type KubeObject, type Labels, type OwnerReference } from '../../model/object.js';
import { digestOfText } from '../digest.js';
import { identityOf } from '../prepare.js';
import type { ChildBody } from '../resources.js';

/** Who applies: an owner, by way of one field manager and one resource set. */
export interface Claimant {
  readonly ownerKind: Kind;
  readonly owner: KubeObject;
  /** The name of the owner's cluster, when the children are in another. */
  readonly ownerCluster?: string;
  readonly fieldManager: string;
  readonly setName: string;
}

/** What an existing object is to a {@link Claimant}. */
export type Standing =
  /** It has all the marks. */
  | { readonly type: 'ours' }
  /** It has lost some marks or its owner reference, or its owner was replaced by one of the same name. */
  | { readonly type: 'stray' }
  | { readonly type: 'unowned' }
  | { readonly type: 'foreign'; readonly holder: string };

type Child = Pick<ChildBody, 'apiVersion' | 'kind' | 'metadata'>;

/** Whether a call has a `target`. That may be the owner's own server, where both sorts of call meet. */
type Placement = 'with' | 'without';

/** The marks of a child. A key whose value is `undefined` must be absent. */
export function marksOf(claimant: Claimant, child: Child): Record<'labels' | 'annotations', Partial<Labels>> {
  return {
    labels: { [OWNER_UID_LABEL]: claimant.owner.metadata.uid, ...managerLabelOf(claimant.fieldManager) },
    annotations: {
      [OWNER_KIND_ANNOTATION]: groupKindOf(claimant.ownerKind),
      [OWNER_NAME_ANNOTATION]: claimant.owner.metadata.name,
      [OWNER_NAMESPACE_ANNOTATION]: claimant.owner.metadata.namespace,
      [OWNER_CLUSTER_ANNOTATION]: claimant.ownerCluster,
      [LOCAL_ANNOTATION]: wayOf(claimant) === 'without' && !referenceOf(claimant, child) ? 'true' : undefined,
      [RESOURCE_SET_ANNOTATION]: claimant.setName,
      [CHILD_ANNOTATION]: identityOf(child),
    },
  };
}

/** The label that every child of a field manager has. */
export function managerLabelOf(fieldManager: string): Labels {
  return { [MANAGER_LABEL]: digestOfText(fieldManager) };
}

/** The child's reference to its owner, or none where the garbage collector would not find the owner. */
export function referenceOf({ ownerKind, owner, ownerCluster }: Claimant, child: Child): OwnerReference | undefined {
  const { name, namespace, uid } = owner.metadata;
  if (ownerCluster !== undefined || (ownerKind.namespaced && child.metadata.namespace !== namespace)) return undefined;
  return {
    apiVersion: ownerKind.apiVersion,
    kind: ownerKind.kind,
    name,
    uid,
    controller: true,
    blockOwnerDeletion: true,
  };
}

/** `child` with its marks and owner reference. They replace any that it inherited by copying its owner's metadata. */
export function marked<C extends Child>(claimant: Claimant, child: C): C {
  const { labels, annotations } = marksOf(claimant, child);
  const { ownerReferences = [], ...metadata } = child.metadata;
  const reference = referenceOf(claimant, child);
  const references = ownerReferences.filter(({ uid }) => uid !== claimant.owner.metadata.uid).concat(reference ?? []);
  return {
    ...child,
    metadata: {
      ...metadata,
      labels: defined({ ...metadata.labels, ...labels }),
      annotations: defined({ ...metadata.annotations, ...annotations, [MANIFEST_HASH_ANNOTATION]: undefined }),
      ...(references.length > 0 && { ownerReferences: references }),
    },
  };
}

/** Judges an existing object. A controller reference counts for more than marks, which others may have copied. */
export function standingOf(claimant: Claimant, object: KubeObject): Standing {
  const { labels, annotations } = object.metadata;
  const { uid } = claimant.owner.metadata;
  const controller = controllerOf(object);
  if (controller && controller.uid !== uid) {
    return { type: 'foreign', holder: `${controller.kind} ${controller.name} with uid ${controller.uid}` };
  }

  const marks = marksOf(claimant, object);
  const found = (key: string) => getField(key in marks.labels ? labels : annotations, key);
  const agrees = (key: string) => found(key) === (marks.labels[key] ?? marks.annotations[key]);
  const contradicts = (key: string) => found(key) !== undefined && !agrees(key);
  const namesOwner = [OWNER_KIND_ANNOTATION, OWNER_NAME_ANNOTATION, OWNER_NAMESPACE_ANNOTATION].every(agrees);

  if (found(OWNER_UID_LABEL) === undefined) return { type: controller || namesOwner ? 'stray' : 'unowned' };
  if (!controller && !agrees(OWNER_UID_LABEL) && !(namesOwner && agrees(OWNER_CLUSTER_ANNOTATION))) {
    const metadata = { name: found(OWNER_NAME_ANNOTATION), namespace: found(OWNER_NAMESPACE_ANNOTATION) };
    const holder = describeObject({ kind: found(OWNER_KIND_ANNOTATION)?.split('.')[0], metadata });
    return { type: 'foreign', holder: `${holder} with uid ${found(OWNER_UID_LABEL)}` };
  }
  if (contradicts(MANAGER_LABEL)) return { type: 'foreign', holder: 'another field manager' };
  if (contradicts(RESOURCE_SET_ANNOTATION)) {
    return { type: 'foreign', holder: `the resource set "${found(RESOURCE_SET_ANNOTATION)}"` };
  }
  const way = markedWayOf(object);
  if (way && way !== wayOf(claimant)) return { type: 'foreign', holder: `a call ${way} "target" for the same owner` };
  const whole =
    namesOwner && way && [OWNER_UID_LABEL, MANAGER_LABEL, RESOURCE_SET_ANNOTATION, CHILD_ANNOTATION].every(agrees);
  return { type: whole && (controller || !referenceOf(claimant, object)) ? 'ours' : 'stray' };
}

/** Whether the claimant itself wrote `object`, and so may delete it. A copy of a child is not such an object. */
export function isOwnWork(claimant: Claimant, object: KubeObject): boolean {
  return mayHaveWritten(claimant, object) && standingOf(claimant, object).type === 'ours';
}

/** Whether `object` seems to be the claimant's work, but has too few marks to be deleted and no controller to go with. */
export function isLeftBehind(claimant: Claimant, object: KubeObject): boolean {
  const identity = getField(object.metadata.annotations, CHILD_ANNOTATION);
  return (
    mayHaveWritten(claimant, object) &&
    (identity === undefined || identity === identityOf(object)) &&
    !controllerOf(object) &&
    standingOf(claimant, object).type === 'stray'
  );
}

/** Whether `object` is the claimant's child, and no copy, but has lost the owner reference that it was given. */
export function hasLostReference(claimant: Claimant, object: KubeObject): boolean {
  const { annotations, ownerReferences = [] } = object.metadata;
  return (
    referenceOf(claimant, object) !== undefined &&
    !ownerReferences.some(({ uid }) => uid === claimant.owner.metadata.uid) &&
    getField(annotations, CHILD_ANNOTATION) === identityOf(object) &&
    standingOf(claimant, object).type === 'stray'
  );
}

function wayOf({ ownerCluster }: Claimant): Placement {
  return ownerCluster === undefined ? 'without' : 'with';
}

/**
 * How `object` was applied, unless it has lost the mark that says so. The name of the owner's cluster does not count: the
 * owner's uid tells clusters apart, and a cluster may be renamed.
 */
function markedWayOf(object: KubeObject): Placement | undefined {
  const has = (key: string): boolean => getField(object.metadata.annotations, key) !== undefined;
  if (controllerOf(object) || has(LOCAL_ANNOTATION)) return 'without';
  return has(OWNER_CLUSTER_ANNOTATION) ? 'with' : undefined;
}

function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

// A copy of the same name in another cluster has every mark right, and only its managers give it away.
function mayHaveWritten({ fieldManager }: Claimant, { metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.length === 0 || managedFields.some(({ manager }) => manager === fieldManager);
}

function defined(values: Partial<Labels>): Labels {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Labels;
}
