import { cloneJson, deepEqual, getField, isRecord } from '../../model/json.js';
import { keptIn, withKept } from './annotation.js';
import { DEEPEST, lossOf, repairsOf, withRepairs, type Repair } from './losses.js';
import { pruneInPlace } from './pruneInPlace.js';
import { runConverter, type Document, type Target } from './runConverter.js';

export interface Version extends Target {
  /** Such as `v2`. */
  readonly name: string;
}

/** An object in the new version, and what the opposite converter makes of it. */
interface RoundTrip {
  readonly there: Document;
  readonly back: Document;
}

/**
 * Converts between the stored version and one other, in either direction. It puts back what the annotation has kept
 * for `to`, and keeps there for `from` whatever the way back would lose. Other versions' entries pass unchanged.
 */
export function convertOnce(object: Document, from: Version, to: Version): Document {
  const { managedFields, ...metadata } = object.metadata ?? {};
  const { [to.name]: keptForTarget, [from.name]: _outdated, ...kept } = keptIn(object);
  const live = withKept({ ...object, metadata }, {});
  const roundTripOf = (there: Document): RoundTrip => ({ there, back: runConverter(there, from) });
  let best = roundTripOf(runConverter(live, to));

  // A kept field is out of date if it would change how a live one reads. So each half of a bad lot is tried by itself.
  function repair(repairs: readonly Repair[]): void {
    const tried = tryRepairs(repairs);
    if (tried && changesNoLiveField(contentOf(live), contentOf(best.back), contentOf(tried.back))) best = tried;
    else if (repairs.length > 1) {
      repair(repairs.slice(0, repairs.length >> 1));
      repair(repairs.slice(repairs.length >> 1));
    }
  }

  function tryRepairs(repairs: readonly Repair[]): RoundTrip | undefined {
    const { spec, status, ...rest } = best.there;
    try {
      return roundTripOf({ ...rest, ...pruneInPlace(withRepairs({ spec, status }, repairs), to.schema) });
    } catch {
      // Anyone may edit the annotation, and that must not make the object unreadable.
      return undefined;
    }
  }

  const repairs = repairsOf(keptForTarget, contentOf(best.there), to.schema);
  if (repairs.length > 0) repair(repairs);
  const loss = lossOf(contentOf(live), contentOf(best.back), from.schema);
  const converted = withKept(best.there, loss ? { ...kept, [from.name]: loss } : kept);
  if (managedFields === undefined) return converted;
  return { ...converted, metadata: { ...converted.metadata, managedFields: cloneJson(managedFields) } };
}

function contentOf({ spec, status }: Document): object {
  return { spec, status };
}

/** Whether each part of `after` is as it was `before`, or else as it is in `live`. */
function changesNoLiveField(live: unknown, before: unknown, after: unknown, depth = 0): boolean {
  if (deepEqual(before, after) || deepEqual(live, after)) return true;
  if (depth > DEEPEST) return false;
  if (Array.isArray(live) && Array.isArray(before) && Array.isArray(after)) {
    return before.length === after.length && after.every((item, i) => changesNoLiveField(live[i], before[i], item, depth + 1));
  }
  if (!isRecord(live) || !isRecord(before) || !isRecord(after)) return false;
  return Object.keys({ ...before, ...after }).every((name) =>
    changesNoLiveField(getField(live, name), getField(before, name), getField(after, name), depth + 1),
  );
}
