import { setField } from '../../../model/json.js';

export type Fields = Record<string, unknown>;

/** V8 keeps at most about this many fields inside an object that an empty constructor makes. */
const MOST_INSIDE = 10;

/**
 * Constructors of plain objects, one for each number of fields. V8 sizes a constructor's objects by its first few, while
 * `{}` always has room for four fields, and keeps any others in a second allocation.
 */
const CONSTRUCTORS = Array.from({ length: MOST_INSIDE + 1 }, () => {
  function Plain(): void {}
  Plain.prototype = Object.prototype;
  return Plain as unknown as new () => Fields;
});

/** The plain object whose keys and values alternate in `parts`, from `start` up to `end`. It has no room to spare. */
export function compactRecord(parts: readonly unknown[], start: number, end: number): Fields {
  const record = new CONSTRUCTORS[Math.min((end - start) / 2, MOST_INSIDE)]!();
  for (let at = start; at < end; at += 2) setField(record, parts[at] as string, parts[at + 1]);
  return record;
}
