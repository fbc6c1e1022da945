import { schemaOfField, type JsonSchema } from '../../crd/jsonSchema.js';
import { cloneJson, deepEqual, getField, isRecord, setField } from '../../model/json.js';
import { digestOf, marksOf, placesOf, type ItemMarks } from './listItems.js';

/** How a value differs from what is left of it after a conversion and the way back. */
type Loss =
  /** It is `value`, or absent without one. `was` is the digest of what was left, if anything. */
  | { readonly value?: unknown; readonly was?: string }
  | { readonly fields: Readonly<Record<string, Loss>> }
  /** One entry for each item that was left, and `more` for those that were lost whole. */
  | { readonly items: readonly (ItemMarks & { readonly loss?: Loss })[]; readonly more?: readonly LostItem[] };

/** An item that the other version left out of its list, and its index. */
interface LostItem {
  readonly at: number;
  readonly value: unknown;
}

type Path = readonly (string | number)[];

/** Puts `value` at `path`, removes what is there if it has none, or inserts `more` into the list there. */
export interface Repair {
  readonly path: Path;
  readonly value?: unknown;
  readonly more?: readonly LostItem[];
  /** The field is absent from an object that is there. */
  readonly fillsGap?: boolean;
}

/** Below this depth a value is kept whole, which bounds the recursion. */
export const DEEPEST = 64;

/** What `left` lacks of `original`, or `undefined` when they are equal. */
export function lossOf(original: unknown, left: unknown, schema: JsonSchema | undefined, depth = 0): Loss | undefined {
  if (original === left) return undefined;
  if (depth < DEEPEST && isRecord(original) && isRecord(left)) {
    const fields = Object.keys({ ...original, ...left }).flatMap((name) => {
      const loss = lossOf(getField(original, name), getField(left, name), schemaOfField(schema, name), depth + 1);
      return loss ? [[name, loss] as const] : [];
    });
    return fields.length > 0 ? { fields: Object.fromEntries(fields) } : undefined;
  }
  if (deepEqual(original, left)) return undefined;
  const areLists = depth < DEEPEST && Array.isArray(original) && Array.isArray(left);
  const sources = areLists && sourcesOf(original, left, schema);
  if (!areLists || !sources) return { value: original, was: digestOf(left) };
  const items = left.map((item, index) => ({
    ...marksOf(item, schema),
    loss: lossOf(original[sources[index]!], item, schema?.items, depth + 1),
  }));
  const survivors = new Set(sources);
  const more = original.flatMap((value: unknown, at) => (survivors.has(at) ? [] : [{ at, value }]));
  return { items, more: more.length > 0 ? more : undefined };
}

/** For each item that is left, the index that it had. There are none when a converter has added items, or sorted them. */
function sourcesOf(original: unknown[], left: unknown[], schema: JsonSchema | undefined): number[] | undefined {
  if (left.length < original.length) {
    const marks = left.map((item) => marksOf(item, schema));
    const places = placesOf(marks, original, schema);
    const ascend = places.every((place, index) => place !== undefined && place > (places[index - 1] ?? -1));
    if (ascend) return places as number[];
  }
  return lineUp(original, left, schema) ? [...left.keys()] : undefined;
}

/** Whether each item that is left may come from the one at its index. */
function lineUp(original: readonly unknown[], left: readonly unknown[], schema: JsonSchema | undefined): boolean {
  if (left.length > original.length) return false;
  return left.every((item, index) => {
    if (!isRecord(item)) return left.length === original.length || deepEqual(item, original[index]);
    const { key } = marksOf(item, schema);
    return key === undefined || key === marksOf(original[index], schema).key;
  });
}

/**
 * The repairs that undo `loss` in a freshly converted value. A part that has changed since is left as it is. `loss`
 * comes from an annotation, and may be anything.
 */
export function repairsOf(loss: unknown, fresh: unknown, schema: JsonSchema | undefined, path: Path = []): Repair[] {
  if (!isRecord(loss) || path.length > DEEPEST) return [];
  const { fields, items, more, value, was } = loss;
  if (fresh === undefined && (isRecord(fields) || Array.isArray(items))) return repairsInAbsent(loss, schema, path);
  if (isRecord(fields)) {
    if (!isRecord(fresh)) return [];
    return Object.entries(fields).flatMap(([name, inner]) =>
      path.length === 0 && name !== 'spec' && name !== 'status'
        ? []
        : repairsOf(inner, getField(fresh, name), schemaOfField(schema, name), [...path, name]),
    );
  }
  if (Array.isArray(items)) {
    if (!Array.isArray(fresh) || !items.every(isRecord)) return [];
    const places = placesOf(items, fresh, schema);
    const inside = items.flatMap((item, index) => {
      const place = places[index];
      return place === undefined ? [] : repairsOf(item.loss, fresh[place], schema?.items, [...path, place]);
    });
    if (!Array.isArray(more)) return inside;
    // The server refuses a repeated key, so an item that has been added since wins.
    const identityOf = (item: unknown) => marksOf(item, schema).key ?? digestOf(item);
    const before = new Set(items.map(({ is }) => is));
    const added = new Set(fresh.filter((item) => !before.has(digestOf(item))).map(identityOf));
    return [...inside, { path, more: more.filter(isLostItem).filter(({ value }) => !added.has(identityOf(value))) }];
  }
  if (path.length === 0) return [];
  if (was === digestOf(fresh)) return [{ path, value, fillsGap: fresh === undefined && value !== undefined }];
  return was === undefined ? repairsOf(lossOfEachPart(value), fresh, schema, path) : [];
}

/** An object or list that was lost whole exists again once a client sets `net.port`. Then `net.zone` has to join that. */
function lossOfEachPart(whole: unknown): Loss | undefined {
  if (Array.isArray(whole)) return { items: [], more: whole.map((value: unknown, at) => ({ at, value })) };
  if (!isRecord(whole)) return undefined;
  return { fields: Object.fromEntries(Object.entries(whole).map(([name, value]) => [name, { value }])) };
}

/**
 * A converter may leave out `net` once a client has removed `net.port`, and `net.zone` then needs its parent made again.
 * That is not done for `spec` or `status`, which a partial object lacks, or when a required field would be missing.
 */
function repairsInAbsent(loss: Record<string, unknown>, schema: JsonSchema | undefined, path: Path): Repair[] {
  if (path.length < 2) return [];
  const repairs = repairsOf(loss, isRecord(loss.fields) ? {} : [], schema, path)
    .filter(({ value, more }) => value !== undefined || more?.length)
    .map((repair) => ({ ...repair, fillsGap: false }));
  const isRepaired = (name: string) => repairs.some((repair) => repair.path[path.length] === name);
  return (schema?.required ?? []).every(isRepaired) ? repairs : [];
}

function isLostItem(item: unknown): item is LostItem {
  return isRecord(item) && typeof item.at === 'number' && item.value !== undefined;
}

/** A copy of `whole` with the repairs made, and the parents that they need. */
export function withRepairs<T>(whole: T, repairs: readonly Repair[]): T {
  const copy = cloneJson(whole);
  const partOf = (parent: unknown, key: string | number, empty: object = {}): unknown => {
    if (!Object.hasOwn(parent as object, key)) setField(parent as Record<string, unknown>, String(key), empty);
    return (parent as Record<string, unknown>)[key];
  };
  for (const { path, value, more } of repairs) {
    const parent = path.slice(0, -1).reduce<unknown>((part, key) => partOf(part, key), copy) as Record<string, unknown>;
    const key = String(path.at(-1));
    if (more) for (const item of more) (partOf(parent, key, []) as unknown[]).splice(item.at, 0, item.value);
    else if (value !== undefined) setField(parent, key, value);
    else if (!Array.isArray(parent)) delete parent[key];
  }
  return copy;
}

/** Whether `whole` has a value at the path of the repair. */
export function isMadeIn(whole: unknown, { path }: Repair): boolean {
  const partOf = (part: unknown, key: string | number): unknown =>
    Array.isArray(part) ? part[Number(key)] : isRecord(part) ? getField(part, String(key)) : undefined;
  return path.reduce(partOf, whole) !== undefined;
}
