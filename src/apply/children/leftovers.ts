import { warnOnceOf } from '../../cluster/warnOnce.js';
import type { Kind } from '../../model/kind.js';
import { describeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import type { FoundChild } from './deleteChildren.js';
import type { ChildList } from './listChildren.js';
import { mayHaveClaimant } from './otherClaimants.js';
import { doubtAbout, goesWithOwner, isOwnChild, otherHolderOf, type Doubt } from './ownership.js';

// The warnings of pruning and `deleteResources`, for each way in which a child can outlive them.

const DOUBTS: Readonly<Record<Doubt, (owner: string, fieldManager: string) => string>> = {
  'lost marks': (owner) => `has only some marks of a child of ${owner}`,
  'other writer': (owner, fieldManager) =>
    `has the marks of a child of ${owner}, but "${fieldManager}" never wrote it. It was restored or is a mirrored copy`,
};

const GAPS: Readonly<Record<NonNullable<ChildList['gap']>, string>> = {
  forbidden:
    'RBAC forbids a list across namespaces. Allow "list" in a ClusterRole, or say where children can be with the option "namespaces"',
  'no namespace': 'the option "namespaces" is empty and the owner has no namespace, so none was searched',
};

/** How many objects one warning names. */
const NAMED = 5;

/** One warning for each of `found` that seems to be a child, and that nothing will delete. */
export function leftBehindWarnings(applier: Applier, found: readonly FoundChild[]): string[] {
  const { target, owner, fieldManager } = applier;
  return found.flatMap(({ object }) => {
    const doubt = doubtAbout(applier, object);
    if (!doubt || goesWithOwner(applier, object)) return [];
    const why = DOUBTS[doubt](describeObject(owner), fieldManager);
    return `${describeObject(object)} on cluster "${target.name}" ${why}, so it is not deleted`;
  });
}

/** A warning if `list` may have missed children. It names no owner, so that it is the same for all. */
export function gapWarnings({ target, fieldManager }: Applier, { kind, gap }: ChildList): string[] {
  if (!gap) return [];
  return [`"${fieldManager}" may leave children of kind ${kind.kind} behind on cluster "${target.name}": ${GAPS[gap]}`];
}

/** A warning if any of `found` is a child that stays because its owner is being deleted with `--cascade=orphan`. */
export function orphanWarnings(applier: Applier, found: readonly FoundChild[]): string[] {
  const kept = found.filter(({ object }) => isOwnChild(applier, object) || doubtAbout(applier, object));
  if (kept.length === 0) return [];
  return [
    `${describeObject(applier.owner)} seems to be deleted with --cascade=orphan, so its children on cluster ` +
      `"${applier.target.name}" are not deleted: ${someOf(kept.map(({ object }) => describeObject(object)))}`,
  ];
}

/** Logs those of `found` that the owner has under other names. It is a warning where no other call is known to exist. */
export function logOthersChildren(applier: Applier, found: readonly FoundChild[]): void {
  const { cluster, target, owner, fieldManager } = applier;
  const names = { info: [] as string[], warn: [] as string[] };
  for (const { object } of found) {
    const holder = otherHolderOf(applier, object);
    if (holder)
      names[mayHaveClaimant(applier, object) ? 'info' : 'warn'].push(`${describeObject(object)} of ${holder}`);
  }
  for (const level of ['info', 'warn'] as const) {
    if (names[level].length === 0) continue;
    cluster.logger[level](
      { cluster: target.name },
      `"${fieldManager}" may leave children of ${describeObject(owner)} behind on cluster "${target.name}", ` +
        `unless another call deletes them: ${someOf(names[level])}`,
    );
  }
}

/** A warning for each of the `wanted` namespaces that the option `namespaces` leaves out of later searches. */
export function unsearchedWarnings(applier: Applier, kind: Kind, wanted: readonly (string | undefined)[]): string[] {
  const { target, fieldManager, namespaces, owner } = applier;
  if (!namespaces) return [];
  const searched = new Set([undefined, owner.metadata.namespace, ...namespaces]);
  return [...new Set(wanted)]
    .filter((namespace) => !searched.has(namespace))
    .map(
      (namespace) =>
        `"${fieldManager}" may leave children of kind ${kind.kind} behind on cluster "${target.name}": the option ` +
        `"namespaces" lacks "${namespace}", so they are not found there once none is wanted`,
    );
}

/** The warning for a controller's child in a namespace that its caches do not cover. */
export function unwatchedWarning({ target, fieldManager }: Applier, kind: Kind, namespace: string): string {
  return (
    `"${fieldManager}" does not watch namespace "${namespace}" on cluster "${target.name}", ` +
    `so it never prunes its children of kind ${kind.kind} there`
  );
}

/** Logs a warning of pruning, unless the owner's cluster has logged the same before. */
export function warnOnce({ cluster, target }: Applier, message: string): void {
  warnOnceOf(cluster)({ cluster: target.name }, message);
}

function someOf(names: readonly string[]): string {
  return names.slice(0, NAMED).join(', ') + (names.length > NAMED ? `, and ${names.length - NAMED} more` : '');
}
