import { getField, isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { DEEPEST_DIFFERENCE } from '../../model/patches.js';
import type { ChildBody } from '../resources.js';
import {
  fieldSetOf,
  hasSubfields,
  isEntryOf,
  rootOf,
  viewInside,
  type FieldSet,
  type FieldView,
} from './fieldOwnership.js';
import { itemKeysOf, keyFinder, type ItemKey } from './itemKeys.js';

/**
 * A field or list item that the manifest lacks and another manager owns, inside a map or list that the manifest sets.
 * It is given as a path of `fieldsV1` keys, such as `['f:spec', 'f:ports', 'k:{"port":81,"protocol":"TCP"}']`.
 */
export type ForeignPart = readonly string[];

/**
 * What an apply of `wanted` would make of `object`, less the foreign parts that `keeps` refuses. It is close enough to
 * the server's merge for a dry run, and is never stored.
 */
export function mergedWith(
  object: KubeObject,
  fieldManager: string,
  wanted: ChildBody,
  keeps: (part: ForeignPart) => boolean,
): Record<string, unknown> {
  // Of the fields that the manifest lacks, an apply keeps those with no owner, such as defaults, and removes ours.
  const stays = ({ ours, theirs }: FieldView, part: ForeignPart) => (theirs.length > 0 ? keeps(part) : !ours);

  function merge(view: FieldView, path: ForeignPart): unknown {
    const { wanted, live, ours, theirs } = view;
    const sets = [ours ?? [], theirs].flat();
    if ((sets.length > 0 && !sets.some(hasSubfields)) || path.length >= DEEPEST_DIFFERENCE) return wanted;
    if (Array.isArray(wanted) && Array.isArray(live)) return mergeItems(view, path, sets.flatMap(itemKeysOf));
    if (!isRecord(wanted) || !isRecord(live)) return wanted;
    const fields = Object.keys({ ...live, ...wanted }).flatMap((field) => {
      const inner = viewInside(view, `f:${field}`, getField(wanted, field), getField(live, field));
      return mergedOrDropped(inner, [...path, `f:${field}`]).map((value) => [field, value]);
    });
    return Object.fromEntries(fields);
  }

  function mergeItems(view: FieldView, path: ForeignPart, keys: readonly ItemKey[]): unknown[] {
    const added = new Set(view.wanted as unknown[]);
    const keyOf = keyFinder(keys);
    // A port's key includes its protocol, which the manifest may leave out.
    const byKey = new Map(
      [...added].map((item) => [keyOf(isRecord(item) ? { protocol: 'TCP', ...item } : item), item]),
    );
    const items = (view.live as unknown[]).flatMap((live) => {
      const key = keyOf(live);
      if (!key) return keys.length > 0 ? [live] : [];
      const wanted = added.delete(byKey.get(key)) ? byKey.get(key) : undefined;
      return mergedOrDropped(viewInside(view, key.text, wanted, live), [...path, key.text]);
    });
    return [...items, ...added];
  }

  function mergedOrDropped(view: FieldView, path: ForeignPart): unknown[] {
    if (view.wanted !== undefined) return [merge(view, path)];
    return stays(view, path) ? [view.live] : [];
  }

  return merge(rootOf(object, fieldManager, wanted), []) as Record<string, unknown>;
}

/** The `managedFields` of `object` with `parts` handed to `fieldManager`, whose next apply therefore removes them. */
export function withPartsTaken(object: KubeObject, fieldManager: string, parts: readonly ForeignPart[]): object[] {
  const entries = object.metadata.managedFields ?? [];
  const { apiVersion } = object;
  const ours = entries.find((entry) => isEntryOf(fieldManager, entry));
  const theirs = entries.filter((entry) => entry !== ours);
  const taken = theirs.flatMap((entry) => parts.map((part) => subsetAt(fieldSetOf(entry), part) ?? {}));
  return [
    ...theirs.map((entry) => ({ ...entry, fieldsV1: parts.reduce(without, fieldSetOf(entry)) })),
    {
      ...(ours ?? { manager: fieldManager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' }),
      fieldsV1: taken.reduce(union, fieldSetOf(ours ?? {})),
    },
  ];
}

function subsetAt(set: FieldSet | undefined, [key, ...rest]: ForeignPart): FieldSet | undefined {
  if (key === undefined || !set) return set;
  const inner = subsetAt(set[key], rest);
  return inner && { [key]: inner };
}

function without(set: FieldSet, [key, ...rest]: ForeignPart): FieldSet {
  const { [key!]: inner, ...others } = set;
  if (!inner || rest.length === 0) return others;
  if (!subsetAt(inner, rest)) return set;
  // In `fieldsV1`, an empty node means that the manager owns that field itself, so it must go too.
  const left = without(inner, rest);
  return Object.keys(left).length > 0 ? { ...others, [key!]: left } : others;
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const joined = Object.entries(b).map(([key, set]) => [key, a[key] ? union(a[key], set) : set] as const);
  return { ...a, ...Object.fromEntries(joined) };
}
