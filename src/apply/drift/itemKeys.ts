import { deepEqual, getField, isRecord } from '../../model/json.js';
import { writeJson } from '../../model/jsonText.js';

/** What names an item of a list in `fieldsV1`: `k:{"name":"app"}` in a list merged by key, or `v:"a"` in a set. */
export interface ItemKey {
  readonly text: string;
  readonly value: unknown;
}

/** The keys of items in a node of `fieldsV1`. */
export function itemKeysOf(set: object): ItemKey[] {
  const texts = Object.keys(set).filter((key) => key.startsWith('k:') || key.startsWith('v:'));
  return texts.map((text) => ({ text, value: JSON.parse(text.slice(2)) as unknown }));
}

/** Whether `item` has the fields of `key`, or equals it. */
export function hasKey(item: unknown, key: unknown): boolean {
  if (!isRecord(key) || !isRecord(item)) return deepEqual(item, key);
  return Object.entries(key).every(([field, value]) => deepEqual(getField(item, field), value));
}

/** Finds the one of `keys` that an item has. It does not try each, since a list may have many thousand items. */
export function keyFinder(keys: readonly ItemKey[]): (item: unknown) => ItemKey | undefined {
  const textOf = (value: unknown) => writeJson(value, { sortKeys: true });
  const byValue = new Map(keys.toReversed().map((key) => [textOf(key.value), key]));
  // As a rule, all the keys of a list have the same fields.
  const fieldLists = keys.flatMap(({ value }) => (isRecord(value) ? [Object.keys(value).sort()] : []));
  const shapes = [...new Map(fieldLists.map((fields) => [textOf(fields), fields])).values()];
  return (item) => {
    const candidates = isRecord(item)
      ? shapes.map((fields) => Object.fromEntries(fields.map((field) => [field, getField(item, field)])))
      : [item];
    return candidates.map((candidate) => byValue.get(textOf(candidate))).find(Boolean);
  };
}
