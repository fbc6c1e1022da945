// `live` is the content that is being converted. `before` and `after` are what the way back makes of the result, without
// a repair and with it.

import { deepEqual, getField, isRecord } from '../../model/json.js';
import { DEEPEST } from './losses.js';

/** Whether each part of `after` is as it was `before`, or else as it is in `live`. */
export function changesNoLiveField(live: unknown, before: unknown, after: unknown, depth = 0): boolean {
  if (deepEqual(before, after) || deepEqual(live, after)) return true;
  if (depth > DEEPEST) return false;
  if (Array.isArray(live) && Array.isArray(before) && Array.isArray(after)) {
    return (
      before.length === after.length &&
      after.every((item, i) => changesNoLiveField(live[i], before[i], item, depth + 1))
    );
  }
  if (!isRecord(live) || !isRecord(before) || !isRecord(after)) return false;
  return Object.keys({ ...before, ...after }).every((name) =>
    changesNoLiveField(getField(live, name), getField(before, name), getField(after, name), depth + 1),
  );
}

/** `live` with the fields that only `after` has, except at paths such as `.spec.nodes.tier` and below them. */
export function withAddedFields(
  live: unknown,
  before: unknown,
  after: unknown,
  except: readonly unknown[],
  path = '',
  depth = 0,
): unknown {
  if (depth > DEEPEST || except.includes(path)) return live;
  if (live === undefined && before === undefined) return after;
  if (Array.isArray(live) && Array.isArray(before) && Array.isArray(after)) {
    return live.map((item, i) => withAddedFields(item, before[i], after[i], except, path, depth + 1));
  }
  if (!isRecord(live) || !isRecord(before) || !isRecord(after)) return live;
  const fields = Object.entries(after).flatMap(([name, value]) => {
    const part = withAddedFields(
      getField(live, name),
      getField(before, name),
      value,
      except,
      `${path}.${name}`,
      depth + 1,
    );
    return part === undefined ? [] : [[name, part] as const];
  });
  return { ...live, ...Object.fromEntries(fields) };
}
