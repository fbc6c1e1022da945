import { checkDepth } from './jsonText.js';

/** A value inside a JSON value, and where it is. */
export interface Part {
  readonly value: unknown;
  /** Its field, or its index in a list. The whole has neither a key nor a parent. */
  readonly key?: string | number;
  readonly parent?: Part;
  readonly depth: number;
}

/** A JSON value and every value inside it, each before its own parts and otherwise in order. It does not recurse. */
export function* partsIn(whole: unknown): Generator<Part> {
  const pending: Part[] = [{ value: whole, depth: 0 }];
  for (let parent; (parent = pending.pop());) {
    yield parent;
    if (typeof parent.value !== 'object' || parent.value === null) continue;
    checkDepth(parent.depth);
    const entries: [string | number, unknown][] = Array.isArray(parent.value)
      ? [...parent.value.entries()]
      : Object.entries(parent.value);
    for (const [key, value] of entries.reverse()) pending.push({ value, key, parent, depth: parent.depth + 1 });
  }
}

/** The first of {@link partsIn} whose value passes `test`. */
export function findPart(whole: unknown, test: (value: unknown) => boolean): Part | undefined {
  for (const part of partsIn(whole)) if (test(part.value)) return part;
  return undefined;
}

/** The keys that lead from the whole to `part`. */
export function keysTo(part: Part): (string | number)[] {
  const keys = [];
  for (let each = part; each.parent; each = each.parent) keys.push(each.key!);
  return keys.reverse();
}

/** Names a field as `spec.shards[0].id`. */
export function fieldNameOf(keys: readonly (string | number)[]): string {
  return keys.map((key, index) => (typeof key === 'number' ? `[${key}]` : index > 0 ? `.${key}` : key)).join('');
}
