import { isKindAbsentFrom } from '../../cluster/discovery/absence.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import { coverageOf } from '../../store/coverage.js';
import type { Applier } from '../applier.js';
import type { ChildSnapshot } from './childCache.js';
import { gapWarnings, unsearchedWarnings, unwatchedWarning, warnOnce } from './leftovers.js';
import { listChildren, type ChildList } from './listChildren.js';
import type { WantedChild } from './wantedChild.js';

/**
 * The objects of `kind` that have the owner's label, from `cache` if there is one. It warns of namespaces in which
 * earlier children would not be found. `isKnownAbsent` spares the question whether an optional kind is served.
 */
export async function findChildren(
  applier: Applier,
  kind: Kind,
  wanted: readonly WantedChild[],
  { cache, isKnownAbsent }: { readonly cache?: ChildSnapshot; readonly isKnownAbsent: (kind: Kind) => boolean },
): Promise<ChildList> {
  const ofKind = wanted.filter((child) => groupKindOf(child.kind) === groupKindOf(kind));
  const namespaces = ofKind.map(({ body }) => body.metadata.namespace);
  if (!cache) {
    const list = await listChildren(applier, kind, namespaces);
    for (const warning of [...gapWarnings(applier, list), ...unsearchedWarnings(applier, kind, namespaces)]) {
      warnOnce(applier, warning);
    }
    return list;
  }

  for (const namespace of kind.namespaced ? new Set([...namespaces, ...(applier.namespaces ?? [])]) : []) {
    if (!namespace || coverageOf(cache).stateOf(namespace) !== 'unwatched') continue;
    warnOnce(applier, unwatchedWarning(applier, kind, namespace));
  }
  const children = cache.byIndex('ownerUid', applier.owner.metadata.uid).map((object) => ({ kind, object }));
  // An optional watch is empty for a missing kind too, and only discovery tells which it is.
  const mayBeAbsent = cache.size === 0 && ofKind.some(({ policy }) => policy.optional);
  const isAbsent =
    mayBeAbsent && (isKnownAbsent(kind) || (await isKindAbsentFrom(applier.target, kind, applier.signal)));
  return { kind, children, isAbsent };
}
