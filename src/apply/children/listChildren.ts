import { isKindAbsentFrom } from '../../cluster/discovery/absence.js';
import { isForbidden, isNotFound } from '../../model/errors/apiError.js';
import type { Kind } from '../../model/kind.js';
import { OWNER_UID_LABEL } from '../../model/markKeys.js';
import type { Selector } from '../../model/selectors/labelSelector.js';
import type { Applier } from '../applier.js';
import { withPrefix } from '../objectRequests.js';
import { childSelector } from './childCache.js';
import type { FoundChild } from './deleteChildren.js';

/** What a search for the children of one kind found. */
export interface ChildList {
  readonly kind: Kind;
  readonly children: readonly FoundChild[];
  /** Why there may be more, in namespaces that were not searched although the caller had not ruled them out. */
  readonly gap?: 'forbidden' | 'no namespace';
  /** Discovery has proved that the server has no such kind. */
  readonly isAbsent?: boolean;
}

/**
 * Lists the objects of `kind` that have the label of the applier's owner. `wantedIn` names the namespaces of the
 * children that are wanted now.
 */
export function listChildren(
  applier: Applier,
  kind: Kind,
  wantedIn: readonly (string | undefined)[] = [],
): Promise<ChildList> {
  return search(applier, kind, { [OWNER_UID_LABEL]: applier.owner.metadata.uid }, wantedIn);
}

/** Lists the objects of `kind` that have the label of the applier's field manager, and have lost that of their owner. */
export function listUnlabelled(applier: Applier, kind: Kind): Promise<ChildList> {
  const matchExpressions = [{ key: OWNER_UID_LABEL, operator: 'DoesNotExist' } as const];
  return search(applier, kind, { matchLabels: childSelector(applier.fieldManager), matchExpressions }, []);
}

async function search(
  applier: Applier,
  kind: Kind,
  labelSelector: Selector,
  wantedIn: readonly (string | undefined)[],
): Promise<ChildList> {
  const { owner, namespaces, target, signal } = applier;
  async function listIn(namespace?: readonly string[]): Promise<ChildList> {
    try {
      const objects = await target.list(kind, { namespace, labelSelector, keepManagedFields: true, signal });
      return { kind, children: objects.map((object) => ({ kind, object })) };
    } catch (error) {
      if (!isNotFound(error)) throw error;
      // A kind whose CRD is not installed has no objects. Its slot may be for an optional feature.
      if (await isKindAbsentFrom(target, kind, signal)) return { kind, children: [], isAbsent: true };
      throw withPrefix(error, `Could not list the children of kind ${kind.kind}, nor prove that there is no such kind`);
    }
  }

  if (!kind.namespaced) return listIn();
  const known = [owner.metadata.namespace, ...wantedIn, ...(namespaces ?? [])].flatMap((name) => name ?? []);
  if (namespaces) return known.length > 0 ? listIn(known) : { kind, children: [], gap: 'no namespace' };
  try {
    return await listIn();
  } catch (error) {
    // An operator that is confined to namespaces may not list across them.
    if (isForbidden(error) && known.length > 0) return { ...(await listIn(known)), gap: 'forbidden' };
    throw error;
  }
}
