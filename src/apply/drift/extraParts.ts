import { getField, isRecord, valueAt } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { DEEPEST_DIFFERENCE } from '../../model/patches.js';
import type { ChildBody } from '../resources.js';
import { collisionFinder } from './collisions.js';
import { hasSubfields, rootOf, viewInside, type FieldView } from './fieldOwnership.js';
import type { FieldSetPath } from './fieldPaths.js';
import { itemKeysOf, keyFinder, manifestKeyFinder, type ItemKey } from './itemKeys.js';
import { hasSameHash } from './manifestHash.js';

/** A field or list item that an apply leaves in place although the manifest lacks it, in a map or list that it sets. */
export interface ExtraPart {
  readonly path: FieldSetPath;
  /** Another manager owns it. Otherwise nobody does, as with a default. */
  readonly isForeign: boolean;
  /** The manifest adds something to the same map or list. */
  readonly isBesideAddition: boolean;
  /**
   * It looks like another version of what the manifest sets: it has the name or port of one of the manifest's items, or it
   * is a field in a map from which someone has removed one of the manifest's fields.
   */
  readonly collides: boolean;
}

type Surroundings = Pick<ExtraPart, 'isBesideAddition' | 'collides'>;

/** An apply of `wanted` to `object`. */
export interface Merge {
  readonly object: KubeObject;
  readonly fieldManager: string;
  readonly wanted: ChildBody;
  /**
   * `managedFields` shows an atomic map just like one that was applied empty, such as `strategy: {}`. Such a map is taken
   * to be atomic, and so is replaced whole, unless this is set.
   */
  readonly mergesAllMaps?: boolean;
  /** Whether a map or list that the manifest lacks counts as many extra parts, and not as one. */
  readonly looksInside?: (path: FieldSetPath) => boolean;
}

/** The extra parts of a merge, but for those in the status and the metadata that the server sets. */
export function extraPartsOf(merge: Merge): ExtraPart[] {
  const parts: ExtraPart[] = [];
  mergedWith(merge, (part) => parts.push(part) > 0);
  return parts.filter(({ path: [field], isForeign }) => isForeign || (field !== 'f:metadata' && field !== 'f:status'));
}

/** What the apply would make of the object, less `parts`. It is close enough to the server's merge for a dry run. */
export function mergedWithout(merge: Merge, parts: readonly ExtraPart[]): unknown {
  const dropped = new Set(parts.map(({ path }) => JSON.stringify(path)));
  return mergedWith(merge, ({ path }) => !dropped.has(JSON.stringify(path)));
}

function mergedWith(given: Merge, keeps: (part: ExtraPart) => boolean): unknown {
  const { object, fieldManager, wanted, mergesAllMaps, looksInside } = given;
  const isUnchanged = hasSameHash(object, wanted);

  function merge(view: FieldView, path: FieldSetPath, colliding: readonly string[] = []): unknown {
    const { wanted, live, ours, theirs } = view;
    const sets = [ours ?? [], theirs].flat();
    const isAtomic = sets.length > 0 && !sets.some(hasSubfields) && !(mergesAllMaps && isRecord(wanted));
    if (isAtomic || path.length >= DEEPEST_DIFFERENCE) return wanted;
    if (Array.isArray(wanted) && Array.isArray(live)) return mergeItems(view, path, sets.flatMap(itemKeysOf));
    if (!isRecord(wanted) || !isRecord(live)) return wanted;
    const added = Object.keys(wanted).filter((field) => !Object.hasOwn(live, field));
    const isRestoredTo = isUnchanged && added.some((field) => wasRemoved(view, field));
    const fields = Object.keys({ ...live, ...wanted }).flatMap((field) => {
      const inner = viewInside(view, `f:${field}`, getField(wanted, field), getField(live, field));
      const around = { isBesideAddition: added.length > 0, collides: isRestoredTo || colliding.includes(field) };
      return mergedOrDropped(inner, [...path, `f:${field}`], around).map((value) => [field, value]);
    });
    return Object.fromEntries(fields);
  }

  function mergeItems(view: FieldView, path: FieldSetPath, keys: readonly ItemKey[]): unknown[] {
    const added = new Set(view.wanted as unknown[]);
    const [keyOf, wantedKeyOf] = [keyFinder(keys), manifestKeyFinder(keys)];
    const byKey = new Map([...added].map((item) => [wantedKeyOf(item), item]));
    const pairs = (view.live as unknown[]).map((live) => {
      const key = keyOf(live);
      return { key, live, wanted: key && added.delete(byKey.get(key)) ? byKey.get(key) : undefined };
    });
    const collisionsOf = collisionFinder([...pairs, ...[...added].map((wanted) => ({ wanted, live: undefined }))]);
    const items = pairs.flatMap(({ key, live, wanted }) => {
      if (!key) return keys.length > 0 ? [live] : [];
      const [inner, innerPath] = [viewInside(view, key.text, wanted, live), [...path, key.text]];
      const colliding = collisionsOf(live);
      if (wanted !== undefined) return [merge(inner, innerPath, colliding)];
      return mergedOrDropped(inner, innerPath, { isBesideAddition: added.size > 0, collides: colliding.length > 0 });
    });
    return [...items, ...added];
  }

  function mergedOrDropped(view: FieldView, path: FieldSetPath, around: Surroundings): unknown[] {
    if (view.wanted !== undefined) return [merge(view, path)];
    if (looksInside?.(path)) return [merge({ ...view, wanted: Array.isArray(view.live) ? [] : {} }, path)];
    const isForeign = view.theirs.length > 0;
    // Of the fields that the manifest lacks, an apply removes those that are ours alone.
    return (isForeign || !view.ours) && keeps({ path, isForeign, ...around }) ? [view.live] : [];
  }

  return merge(rootOf(object, fieldManager, wanted), []);
}

/**
 * Whether someone has removed an applied field that the object lacks. The server also leaves out `hostNetwork: false`,
 * which keeps its owner, and `env: []`, which never has one.
 */
function wasRemoved({ wanted, ours }: FieldView, field: string): boolean {
  const value = valueAt(wanted, [field]);
  return !getField(ours, `f:${field}`) && !(Array.isArray(value) && value.length === 0);
}
