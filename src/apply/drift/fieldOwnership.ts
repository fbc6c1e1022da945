import { getField, isRecord } from '../../model/json.js';
import type { KubeObject, ManagedFieldsEntry } from '../../model/object.js';
import type { ChildBody } from '../resources.js';
import { itemKeysOf, keyFinder, partialKeyFinder, type ItemKey } from './itemKeys.js';

/** A node of `fieldsV1`. Its keys are `f:field`, `k:{item's key}`, `v:item` and `.` for the node itself. */
export type FieldSet = { readonly [key: string]: FieldSet };

/** One field of an object: its value in the manifest and on the server, and who owns what inside it. */
export interface FieldView {
  readonly wanted: unknown;
  readonly live: unknown;
  readonly ours: FieldSet | undefined;
  /** What each other manager owns here. */
  readonly theirs: readonly FieldSet[];
}

/**
 * Whether `fieldManager` still owns every field of `wanted` in `object`, having applied it earlier.
 *
 * The server takes a field from its manager when anyone else changes or removes it. So this finds edits without
 * comparing values, which defaults, normalisation and webhooks would confuse.
 */
export function ownsAllFields(object: KubeObject, fieldManager: string, wanted: ChildBody): boolean {
  const { ours, theirs } = rootOf(object, fieldManager, wanted);
  if (!ours) return false;

  // `managedFields` never lists apiVersion, kind, name or namespace, nor a status that is written through a subresource.
  const { apiVersion, kind, status, metadata, ...content } = wanted;
  const { name, namespace, ...settable } = metadata;
  const setsStatus = status !== undefined && [ours, ...theirs].some((set) => Object.hasOwn(set, 'f:status'));
  const pending = fieldsOf({
    wanted: { metadata: settable, ...content, ...(setsStatus && { status }) },
    live: object,
    ours,
    theirs,
  });
  // A manifest may be too deep for recursion.
  for (let view; (view = pending.pop());) {
    const verdict = owns(view);
    if (verdict === false) return false;
    if (verdict !== true) for (const inner of verdict) pending.push(inner);
  }
  return true;
}

/** The {@link FieldView} of the whole of `object`. */
export function rootOf(object: KubeObject, fieldManager: string, wanted: ChildBody): FieldView {
  const entries = object.metadata.managedFields ?? [];
  const entry = entries.find((each) => isEntryOf(fieldManager, each));
  const theirs = entries.filter((other) => other !== entry && !other.subresource).map(fieldSetOf);
  return { wanted, live: object, ours: entry && fieldSetOf(entry), theirs };
}

/** Whether an entry of `managedFields` records the applies of `fieldManager`. */
export function isEntryOf(fieldManager: string, { manager, operation, subresource }: ManagedFieldsEntry): boolean {
  return manager === fieldManager && operation === 'Apply' && !subresource;
}

export function fieldSetOf({ fieldsV1 }: { readonly fieldsV1?: object }): FieldSet {
  return (fieldsV1 ?? {}) as FieldSet;
}

/** Whether we own a value, or the parts of it on which that depends. */
type Verdict = boolean | readonly FieldView[];

function owns(view: FieldView): Verdict {
  const { wanted, ours } = view;
  if (!ours) return needsNoOwner(view);
  if (typeof wanted !== 'object' || wanted === null || Object.keys(wanted).length === 0) return true;
  if (!hasSubfields(ours)) return ownsWhole(view);
  return Array.isArray(wanted) ? ownsItems(view, wanted, ours) : fieldsOf(view);
}

// Whether a wanted value is intact although we own nothing of it. Applying `env: []` records no owner, because that
// list merges by key. An atomic list such as `args: []` does get an owner, so there it means that someone took it.
function needsNoOwner(view: FieldView): Verdict {
  const { wanted, live, theirs } = view;
  if (Array.isArray(wanted)) return wanted.length === 0 && Array.isArray(live ?? []) && theirs.every(hasSubfields);
  return isRecord(wanted) && Object.keys(wanted).length > 0 && isRecord(live ?? {}) && fieldsOf(view);
}

// We own a map or list, and no field or item inside it. Either it is atomic, like a Service's `selector`, and intact;
// or other managers have taken or removed all that we had in it.
function ownsWhole({ wanted, live, theirs }: FieldView): boolean {
  if (theirs.some(hasSubfields)) return false;
  if (Array.isArray(wanted)) return Array.isArray(live) && live.length > 0;
  const fields = Object.entries(wanted as object).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  return fields.length === 0 || fields.some(([field]) => isRecord(live) && Object.hasOwn(live, field));
}

/** The fields of a wanted map, less those that plainly are ours: a string, number or boolean that we own. */
function fieldsOf(view: FieldView): FieldView[] {
  const wanted = view.wanted as Readonly<Record<string, unknown>>;
  const live = isRecord(view.live) ? view.live : undefined;
  const fields: FieldView[] = [];
  for (const field of Object.keys(wanted)) {
    const key = `f:${field}`;
    const value = wanted[field];
    if (typeof value === 'object' || !getField(view.ours, key))
      fields.push(viewInside(view, key, value, getField(live, field)));
  }
  return fields;
}

function ownsItems(view: FieldView, wanted: readonly unknown[], ours: FieldSet): Verdict {
  const live: readonly unknown[] = Array.isArray(view.live) ? view.live : [];
  const keys = itemKeysOf(ours);
  const keyOf = keyFinder(keys);
  const positions = new Map<ItemKey | undefined, number>();
  for (let position = live.length - 1; position >= 0; position--) positions.set(keyOf(live[position]), position);
  const exact = wanted.map(keyOf);
  const wantedKeys = exact.includes(undefined) ? withSpareKeys(exact, wanted, keys) : exact;
  const items: FieldView[] = [];
  let previous = -1;
  for (const key of wantedKeys) {
    if (!key) return false;
    // Reordering a list changes no field's owner, yet the order can matter, as for init containers.
    const position = positions.get(key) ?? -1;
    if (position >= 0 && position < previous) return false;
    previous = Math.max(previous, position);
    items.push(viewInside(view, key.text, wanted[items.length], live[position]));
  }
  return items;
}

/** Gives each of the `items` that has no `exact` key one of the other `keys`, if one agrees with the fields that it has. */
function withSpareKeys(
  exact: readonly (ItemKey | undefined)[],
  items: readonly unknown[],
  keys: readonly ItemKey[],
): (ItemKey | undefined)[] {
  const found = new Set(exact);
  const spareKeyOf = partialKeyFinder(keys.filter((key) => !found.has(key)));
  return exact.map((key, index) => key ?? spareKeyOf(items[index]));
}

export function viewInside({ ours, theirs }: FieldView, key: string, wanted: unknown, live: unknown): FieldView {
  const inner = theirs.length === 0 ? theirs : theirs.flatMap((set) => getField(set, key) ?? []);
  return { wanted, live, ours: getField(ours, key), theirs: inner };
}

export function hasSubfields(set: FieldSet): boolean {
  return Object.keys(set).some((key) => key !== '.');
}
