import { getField } from '../../model/json.js';
import { CHILD_ANNOTATION, MANAGER_LABEL } from '../../model/markKeys.js';
import type { KubeObject, ManagedFieldsEntry } from '../../model/object.js';
import { managerLabelOf } from '../children/marks.js';
import { identityOf } from '../declare/prepare.js';
import { extraPartsOf, type ExtraPart } from './extraParts.js';
import { fieldSetOf, hasSubfields, type FieldSet } from './fieldOwnership.js';
import { subsetAt, union, without, type FieldSetPath } from './fieldPaths.js';
import type { Obstacles } from './obstacles.js';
import { withFieldsApplied } from './takeOverFields.js';
import { mostThatPass, refusalIfAny, tryWithout, type Trial } from './trials.js';

// The server counts a manager's creates and updates apart from its applies. What an earlier release of the operator
// wrote with a plain create thus has a second owner, and would stay when the manifest drops it.

/** A controller writes these under its own name too, and not from a manifest. */
const NEVER_CLAIMED: readonly FieldSetPath[] = [
  ['f:status'],
  ['f:metadata', 'f:finalizers'],
  ['f:metadata', 'f:ownerReferences'],
  ['f:metadata', 'f:generateName'],
];

/** A manifest leaves this out for an autoscaler to decide, and removing it would scale the workload to one pod. */
const REPLICAS: FieldSetPath = ['f:spec', 'f:replicas'];

/**
 * Whether `fieldManager` has created or updated `object`, and not as a child. One that still has marks may come from
 * `createOnce`, whose create owns content that no manifest has and that cannot be made again.
 */
export function hasEarlierWrites(object: KubeObject, fieldManager: string): boolean {
  const { labels, annotations, managedFields = [] } = object.metadata;
  const wasChild =
    getField(annotations, CHILD_ANNOTATION) === identityOf(object) ||
    getField(labels, MANAGER_LABEL) === managerLabelOf(fieldManager)[MANAGER_LABEL];
  return !wasChild && managedFields.some((entry) => isEarlierWrite(fieldManager, entry));
}

/**
 * `object` with the fields of those writes counted as applied by `fieldManager`, whose next apply removes the ones that it
 * lacks. Those at `spared` get no owner, like a default, and so stay.
 */
export function withEarlierWritesClaimed(
  object: KubeObject,
  fieldManager: string,
  spared: readonly FieldSetPath[] = [],
): KubeObject {
  const entries = object.metadata.managedFields ?? [];
  const earlier = entries.filter((entry) => isEarlierWrite(fieldManager, entry));
  const claimed = [...NEVER_CLAIMED, ...spared].reduce(without, earlier.map(fieldSetOf).reduce(union, {}));
  const unclaimed = (set: FieldSet) => NEVER_CLAIMED.map((path) => subsetAt(set, path) ?? {}).reduce(union);
  const left = entries.map((entry) =>
    earlier.includes(entry) ? { ...entry, fieldsV1: unclaimed(fieldSetOf(entry)) } : entry,
  );
  return withFieldsApplied(object, left, fieldManager, claimed);
}

/** What becomes of the parts that the earlier writes have and the manifest lacks. */
export interface Leftovers {
  /** The merge in which they were found. */
  readonly trial: Trial;
  readonly dropped: readonly ExtraPart[];
  readonly spared: readonly FieldSetPath[];
}

/**
 * Finds by dry runs which leftovers can go. It spares those that another manager shares, and those that the server refuses
 * to remove, as a claim's `volumeName`. Defaults and allocated values can go: the server puts them back within the same
 * write, so no pod is replaced. The merge must be valid without the obstacles.
 */
export async function sortLeftovers({ trial: given, parts: obstacles }: Obstacles): Promise<Leftovers> {
  const { object, fieldManager } = given;
  const idOf = (path: FieldSetPath) => JSON.stringify(path);
  const inTheWay = new Set(obstacles.map(({ path }) => idOf(path)));
  const trial = { ...given, looksInside: (path: FieldSetPath) => !inTheWay.has(idOf(path)) && isShared(given, path) };
  const ofOthers = extraPartsOf({ ...trial, object: withEarlierWritesClaimed(object, fieldManager) });
  const staying = new Set([REPLICAS, ...ofOthers.map(({ path }) => path)].map(idOf));
  const extras = extraPartsOf(trial).filter(({ path, isForeign }) => isForeign && !inTheWay.has(idOf(path)));
  const leftovers = extras.filter(({ path }) => !staying.has(idOf(path)));

  const canGo = async (parts: readonly ExtraPart[]) =>
    !(await refusalIfAny(tryWithout(trial, [...obstacles, ...parts])));
  const dropped = leftovers.length === 0 || (await canGo(leftovers)) ? leftovers : await mostThatPass(leftovers, canGo);
  return { trial, dropped, spared: extras.filter((part) => !dropped.includes(part)).map(({ path }) => path) };
}

/** Whether the earlier writes own the part at `path`, and nobody else owns anything in it. */
export function isLeftover({ object, fieldManager }: Trial, path: FieldSetPath): boolean {
  const owners = (object.metadata.managedFields ?? []).filter((entry) => subsetAt(fieldSetOf(entry), path));
  return owners.length > 0 && owners.every((entry) => isEarlierWrite(fieldManager, entry));
}

/** Whether the earlier writes and another manager both own parts of the map or list at `path`, such as `volumes`. */
function isShared({ object, fieldManager }: Trial, path: FieldSetPath): boolean {
  const owners = (object.metadata.managedFields ?? []).filter((entry) =>
    hasSubfields(path.reduce((set, key) => getField(set, key) ?? {}, fieldSetOf(entry))),
  );
  const earlier = owners.filter((entry) => isEarlierWrite(fieldManager, entry));
  return path.at(-1)!.startsWith('f:') && earlier.length > 0 && earlier.length < owners.length;
}

function isEarlierWrite(fieldManager: string, { manager, operation, subresource }: ManagedFieldsEntry): boolean {
  return manager === fieldManager && operation === 'Update' && !subresource;
}
