import { getField, isRecord, valueAt } from '../../model/json.js';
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

/** Finds the key of an item. It does not try each key, since a list may have many thousand items. */
type KeyFinder = (item: unknown) => ItemKey | undefined;

/** Finds the one of `keys` that an item has. */
export function keyFinder(keys: readonly ItemKey[]): KeyFinder {
  const byValue = firstKeysBy(keys, textOf);
  // As a rule, all the keys of a list have the same fields.
  const shapes = [...new Map(keys.map(fieldsOf).map((fields) => [textOf(fields), fields])).values()];
  return (item) => {
    const texts = isRecord(item) ? shapes.map((fields) => textOfFields(item, fields)) : [textOf(item)];
    return texts.map((text) => byValue.get(text)).find(Boolean);
  };
}

/** As {@link keyFinder}, for an item of a manifest. A port's key includes its protocol, which a manifest may leave out. */
export function manifestKeyFinder(keys: readonly ItemKey[]): KeyFinder {
  const keyOf = keyFinder(keys);
  return (item) => keyOf(isRecord(item) ? { protocol: 'TCP', ...item } : item);
}

/** As {@link keyFinder}, for an item that leaves out fields of its key which have defaults, such as a port's protocol. */
export function partialKeyFinder(keys: readonly ItemKey[]): KeyFinder {
  const keyFields = [...new Set(keys.flatMap(fieldsOf))];
  const indexes = new Map<string, Map<string, ItemKey>>();
  return (item) => {
    if (!isRecord(item) || keyFields.length === 0) return undefined;
    const given = keyFields.filter((field) => getField(item, field) !== undefined);
    const index = indexes.get(textOf(given)) ?? firstKeysBy(keys, (value) => textOfFields(value, given));
    indexes.set(textOf(given), index);
    return index.get(textOfFields(item, given));
  };
}

function firstKeysBy(keys: readonly ItemKey[], toText: (value: unknown) => string): Map<string, ItemKey> {
  return new Map(keys.toReversed().map((key) => [toText(key.value), key]));
}

function fieldsOf({ value }: ItemKey): string[] {
  return isRecord(value) ? Object.keys(value).sort() : [];
}

function textOfFields(item: unknown, fields: readonly string[]): string {
  return textOf(Object.fromEntries(fields.map((field) => [field, valueAt(item, [field])])));
}

function textOf(value: unknown): string {
  return writeJson(value, { sortKeys: true });
}
