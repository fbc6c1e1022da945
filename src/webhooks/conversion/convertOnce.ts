import { cloneJson, isRecord } from '../../model/json.js';
import { keptIn, withKept } from './annotation.js';
import { changesNoLiveField, withAddedFields } from './liveFields.js';
import { isMadeIn, lossOf, repairsOf, withRepairs, type Repair } from './losses.js';
import { pruneInPlace, unknownFieldsIn } from './pruneInPlace.js';
import { contentOf, runConverter, type Document, type Target } from './runConverter.js';
import { convertWithUnknown } from './unknownFields.js';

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
  const source = withKept({ ...object, metadata }, {});
  const { result, copied } = convertWithUnknown(source, from, to);
  const { there, back, live } = restore(keptForTarget, contentOf(source), result, from, to);

  // The server may prune the fields that `to` lacks here, so the annotation must not count on them.
  const unknown = unknownFieldsIn(contentOf(there), to.schema);
  const left = unknown.size === 0 ? back : runConverter(pruned(there, to), from);
  const loss = lossOf(live, contentOf(left), from.schema);
  const passed = [...new Set([...copied, ...unknown.keys()])].sort();
  const entry = loss && passed.length > 0 ? { ...loss, passed } : loss;
  const converted = withKept(there, entry ? { ...kept, [from.name]: entry } : kept);
  if (managedFields === undefined) return converted;
  return { ...converted, metadata: { ...converted.metadata, managedFields: cloneJson(managedFields) } };
}

/**
 * Puts into `fresh`, the conversion of `content`, the fields of the annotation's `entry` that are not out of date. `live`
 * is `content`, with the fields that it lacks only because another release could not convert them.
 */
function restore(
  entry: unknown,
  content: unknown,
  fresh: Document,
  from: Version,
  to: Version,
): RoundTrip & { live: unknown } {
  const passed = isRecord(entry) && Array.isArray(entry.passed) ? entry.passed : [];
  let live = content;
  let best = roundTripOf(fresh);

  function roundTripOf(there: Document): RoundTrip {
    const { result, hasUnknown } = convertWithUnknown(there, to, from);
    return { there, back: hasUnknown ? pruned(result, from) : result };
  }

  // A kept field is out of date if it would change how a live one reads. So each half of a bad lot is tried by itself.
  function repair(repairs: readonly Repair[]): void {
    if (tryRepairs(repairs) || repairs.length === 1) return;
    repair(repairs.slice(0, repairs.length >> 1));
    repair(repairs.slice(repairs.length >> 1));
  }

  function tryRepairs(repairs: readonly Repair[]): boolean {
    const { spec, status, ...rest } = best.there;
    try {
      // Another release may have kept a field that this one does not know.
      const repaired = pruneInPlace(withRepairs({ spec, status }, repairs), to.schema, () => true);
      const tried = roundTripOf({ ...rest, ...repaired });
      const [before, after] = [contentOf(best.back), contentOf(tried.back)];
      if (!changesNoLiveField(live, before, after)) {
        if (repairs.length > 1 || !wasKeptByOtherRelease(repairs[0]!, tried)) return false;
        // The client saw the fields that were passed on, so one of those that is absent has been removed.
        const completed = withAddedFields(live, before, after, passed);
        if (!changesNoLiveField(completed, before, after)) return false;
        live = completed;
      }
      best = tried;
      return true;
    } catch {
      // Anyone may edit the annotation, and that must not make the object unreadable.
      return false;
    }
  }

  /** These converters do not lose the field, so the release that kept it had others, or a smaller schema. */
  function wasKeptByOtherRelease(repair: Repair, { back }: RoundTrip): boolean {
    return repair.fillsGap === true && isMadeIn(runConverter(back, to), repair);
  }

  const repairs = repairsOf(entry, contentOf(fresh), to.schema);
  if (repairs.length > 0) repair(repairs);
  return { ...best, live };
}

function pruned(object: Document, { schema }: Version): Document {
  const { spec, status, ...rest } = object;
  return { ...rest, ...pruneInPlace(cloneJson({ spec, status }), schema) };
}
