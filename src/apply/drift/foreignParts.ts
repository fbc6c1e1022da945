import { getField, isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import type { ChildBody } from '../resources.js';
import {
  fieldSetOf,
  hasKey,
  hasParts,
  inside,
  isEntryOf,
  itemKeysOf,
  rootOf,
  type FieldSet,
  type FieldView,
} from './fieldOwnership.js';

/** A field or list item that only other managers want, in a map or list that the manifest sets: its `fieldsV1` keys. */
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
  // What nobody owns, such as a default, stays. What is ours alone is no longer wanted.
  const stays = ({ ours, theirs }: FieldView, part: ForeignPart) => (theirs.length > 0 ? keeps(part) : !ours);

  function merge(place: FieldView, path: ForeignPart): unknown {
    const { wanted, live, ours, theirs } = place;
    const sets = [ours ?? [], theirs].flat();
    if (sets.length > 0 && !sets.some(hasParts)) return wanted;
    if (Array.isArray(wanted) && Array.isArray(live)) return mergeItems(place, path, sets.flatMap(itemKeysOf));
    if (!isRecord(wanted) || !isRecord(live)) return wanted;
    const fields = Object.keys({ ...live, ...wanted }).flatMap((field) => {
      const inner = inside(place, `f:${field}`, getField(wanted, field), getField(live, field));
      return outcome(inner, [...path, `f:${field}`]).map((value) => [field, value]);
    });
    return Object.fromEntries(fields);
  }

  function mergeItems(place: FieldView, path: ForeignPart, keys: readonly string[]): unknown[] {
    const added = new Set(place.wanted as unknown[]);
    const items = (place.live as unknown[]).flatMap((live) => {
      const text = keys.find((each) => hasKey(live, JSON.parse(each.slice(2))));
      if (!text) return keys.length > 0 ? [live] : [];
      const key: unknown = JSON.parse(text.slice(2));
      // A port's key includes its protocol, which the manifest may leave out.
      const wanted = [...added].find((item) => hasKey(isRecord(item) ? { protocol: 'TCP', ...item } : item, key));
      added.delete(wanted);
      return outcome(inside(place, text, wanted, live), [...path, text]);
    });
    return [...items, ...added];
  }

  function outcome(place: FieldView, path: ForeignPart): unknown[] {
    if (place.wanted !== undefined) return [merge(place, path)];
    return stays(place, path) ? [place.live] : [];
  }

  return merge(rootOf(object, fieldManager, wanted), []) as Record<string, unknown>;
}

/** The `managedFields` of `object` with `parts` handed to `fieldManager`, whose next apply therefore removes them. */
export function withPartsTaken(object: KubeObject, fieldManager: string, parts: readonly ForeignPart[]): object[] {
  const entries = object.metadata.managedFields ?? [];
  const { apiVersion } = object;
  const ours = entries.find((entry) => isEntryOf(fieldManager, entry));
  const theirs = entries.filter((entry) => entry !== ours);
  const taken = theirs.flatMap((entry) => parts.map((part) => only(fieldSetOf(entry), part) ?? {}));
  return [
    ...theirs.map((entry) => ({ ...entry, fieldsV1: parts.reduce(without, fieldSetOf(entry)) })),
    {
      ...(ours ?? { manager: fieldManager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' }),
      fieldsV1: taken.reduce(union, fieldSetOf(ours ?? {})),
    },
  ];
}

function only(set: FieldSet | undefined, [key, ...rest]: ForeignPart): FieldSet | undefined {
  if (key === undefined || !set) return set;
  const inner = only(set[key], rest);
  return inner && { [key]: inner };
}

function without(set: FieldSet, [key, ...rest]: ForeignPart): FieldSet {
  const { [key!]: inner, ...others } = set;
  if (!inner || rest.length === 0) return others;
  if (!only(inner, rest)) return set;
  // An empty node would claim the whole of its field.
  const left = without(inner, rest);
  return Object.keys(left).length > 0 ? { ...others, [key!]: left } : others;
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, set]) => [key, union(a[key] ?? {}, set)])) };
}
