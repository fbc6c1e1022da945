import { getField, isRecord } from '../../model/json.js';
import { sortedJsonOf } from '../sortedJson.js';

/** What names an item of a list in `fieldsV1`: `k:{"name":"app"}` in a list merged by key, or `v:"a"` in a set. */
export interface ItemKey {
  readonly text: string;
  readonly value: unknown;
  /** The fields of `value`, sorted. */
  readonly fields: readonly string[];
}

/** The keys of items in a node of `fieldsV1`. */
export function itemKeysOf(set: object): ItemKey[] {
  const keys: ItemKey[] = [];
  for (const text of Object.keys(set)) {
    if (!text.startsWith('k:') && !text.startsWith('v:')) continue;
    const value: unknown = JSON.parse(text.slice(2));
    keys.push({ text, value, fields: isRecord(value) ? Object.keys(value).sort() : [] });
  }
  return keys;
}

/** Finds the key of an item. It does not try each key, since a list may have many thousand items. */
type KeyFinder = (item: unknown) => ItemKey | undefined;

/** Finds the one of `keys` that an item has. */
export function keyFinder(keys: readonly ItemKey[]): KeyFinder {
  const byValue = new Map<string, ItemKey>();
  // As a rule, all the keys of a list have the same fields.
  const shapes = new Map<string, readonly string[]>();
  for (const key of keys) {
    setIfAbsent(byValue, isRecord(key.value) ? textOfFields(key.value, key.fields) : sortedJsonOf(key.value), key);
    shapes.set(sortedJsonOf(key.fields), key.fields);
  }
  return (item) => {
    if (!isRecord(item)) return byValue.get(sortedJsonOf(item));
    for (const fields of shapes.values()) {
      const key = byValue.get(textOfFields(item, fields));
      if (key) return key;
    }
    return undefined;
  };
}

/** As {@link keyFinder}, for an item of a manifest. A port's key includes its protocol, which a manifest may leave out. */
export function manifestKeyFinder(keys: readonly ItemKey[]): KeyFinder {
  const keyOf = keyFinder(keys);
  return (item) => keyOf(isRecord(item) ? { protocol: 'TCP', ...item } : item);
}

/** As {@link keyFinder}, for an item that leaves out fields of its key which have defaults, such as a port's protocol. */
export function partialKeyFinder(keys: readonly ItemKey[]): KeyFinder {
  const keyFields = [...new Set(keys.flatMap(({ fields }) => fields))];
  const indexes = new Map<string, Map<string, ItemKey>>();
  return (item) => {
    if (!isRecord(item) || keyFields.length === 0) return undefined;
    const given = keyFields.filter((field) => getField(item, field) !== undefined);
    const shape = sortedJsonOf(given);
    const index = indexes.get(shape) ?? indexBy(keys, given);
    indexes.set(shape, index);
    return index.get(textOfFields(item, given));
  };
}

function indexBy(keys: readonly ItemKey[], fields: readonly string[]): Map<string, ItemKey> {
  const index = new Map<string, ItemKey>();
  for (const key of keys) setIfAbsent(index, textOfFields(isRecord(key.value) ? key.value : {}, fields), key);
  return index;
}

function setIfAbsent(index: Map<string, ItemKey>, text: string, key: ItemKey): void {
  if (!index.has(text)) index.set(text, key);
}

/** Equal for two items that agree in `fields`. It has no closing brace, so it never equals a value's JSON. */
function textOfFields(item: Readonly<Record<string, unknown>>, fields: readonly string[]): string {
  let text = '{';
  for (const field of fields) {
    const value = getField(item, field);
    if (value !== undefined) text += `${sortedJsonOf(field)}:${sortedJsonOf(value)},`;
  }
  return text;
}
