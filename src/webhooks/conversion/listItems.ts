import { createHash } from 'node:crypto';
import type { JsonSchema } from '../../crd/jsonSchema.js';
import { getField, isRecord } from '../../model/json.js';
import { writeJson } from '../../model/jsonText.js';

/** What an item of a list is recognised by, after a client of another version has edited the list. */
export interface ItemMarks {
  /** The digest of the whole item. */
  readonly is?: unknown;
  /** The digest of its `listMap` keys, or else of its `name`. */
  readonly key?: unknown;
}

/** A short digest of a JSON value; none for none. */
export function digestOf(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return createHash('sha256')
    .update(writeJson(value, { sortKeys: true }))
    .digest('hex')
    .slice(0, 12);
}

/** The marks of an item of the list whose schema is `list`. */
export function marksOf(item: unknown, list: JsonSchema | undefined): ItemMarks {
  const names = list?.['x-kubernetes-list-map-keys'] ?? ['name'];
  const values = isRecord(item) ? names.map((name) => getField(item, name)) : [];
  return { is: digestOf(item), key: values.some((value) => value !== undefined) ? digestOf(values) : undefined };
}

/**
 * For each item that a list had, its index in `list` now, or `undefined` if it is gone. It is the equal item, or else the
 * one with its key. An item without a key may also have been edited in its place, if nothing else has moved.
 */
export function placesOf(
  old: readonly ItemMarks[],
  list: readonly unknown[],
  schema: JsonSchema | undefined,
): (number | undefined)[] {
  const marks = list.map((item) => marksOf(item, schema));
  const places = old.map((): number | undefined => undefined);
  const free = new Set(list.keys());
  const take = (index: number, place: number) => free.delete((places[index] = place));

  // Equal items cannot be told apart, so those that have kept their index are paired first.
  if (old.length === list.length) old.forEach(({ is }, index) => is === marks[index]!.is && take(index, index));
  for (const mark of ['is', 'key'] as const) {
    const candidates = new Map<unknown, number[]>();
    for (const place of [...free].reverse()) {
      const digest = marks[place]![mark];
      if (digest !== undefined) (candidates.get(digest) ?? candidates.set(digest, []).get(digest)!).push(place);
    }
    old.forEach((item, index) => {
      const place = places[index] === undefined ? candidates.get(item[mark])?.pop() : undefined;
      if (place !== undefined) take(index, place);
    });
  }
  if (old.length === list.length && places.every((place, index) => (place ?? index) === index)) {
    old.forEach(({ key }, index) => key === undefined && free.has(index) && take(index, index));
  }
  return places;
}
