import type { OperatorFunction } from 'rxjs';
import { consoleLogger, logObjectError, type ObjectErrorHandler } from '../model/logger.js';
import type { KubeObject } from '../model/object.js';
import { aFunction, aString, checkOptions } from '../model/options.js';
import { distinctRefs, keyOf, refOf, type Ref, type Trigger } from '../model/ref.js';
import { mapToMany } from '../rx/mapToMany.js';
import type { Change } from '../store/change.js';

/** Gives the objects to reconcile when `object` changes: one, a list, or `undefined` for none. */
export type Mapper<T> = (object: T) => Ref | KubeObject | readonly (Ref | KubeObject | undefined)[] | undefined;

/** The options of {@link mapOldAndNew}. */
export interface MapOldAndNewOptions<T> {
  /** The `reason` of each trigger, for logs. */
  readonly reason?: string;
  /** Hears that the mapper threw, or returned something that is no `Ref`. Default: a line on the console. */
  readonly onObjectError?: ObjectErrorHandler<T>;
}

/**
 * Turns changes into triggers. It calls `mapper` on the object before and after each change, and emits each distinct
 * `Ref` once, old ones first. So when a reference moves from A to B, both are reconciled. The triggers of `initial`
 * changes have `priority: 'low'`.
 *
 * ```text
 * changes   --added(→A)--modified(→A, →B)--deleted(→B)--
 * triggers  --A----------(A, B)------------B------------
 * ```
 *
 * ```ts
 * configs$.pipe(
 *   changes(),
 *   mapOldAndNew((config) => ({ namespace: config.metadata.namespace, name: config.spec.myThingRef })),
 * );
 * ```
 *
 * When the mapper fails, `onObjectError` hears of it and the stream goes on. The object then counts as still pointing
 * where its last good version did, as it does in an index, so those Refs are triggered when it is mended or deleted.
 *
 * The source's error or completion is passed on, and a throw from `onObjectError` is the stream's error. Unsubscribing
 * stops the emissions at once.
 */
export function mapOldAndNew<T extends KubeObject>(
  mapper: Mapper<T>,
  options?: MapOldAndNewOptions<T>,
): OperatorFunction<Change<T>, Trigger> {
  aFunction(mapper, 'mapOldAndNew: the mapper');
  checkOptions('mapOldAndNew', options, { reason: aString, onObjectError: aFunction });
  const { reason, onObjectError = logObjectError(consoleLogger, 'The mapper of mapOldAndNew') } = options ?? {};
  const live = reason === undefined ? {} : { reason };
  const low = { priority: 'low' as const, ...live };

  return mapToMany(() => {
    const refsOf = oldAndNewRefs(mapper, onObjectError);
    return (change) => refsOf(change).map((ref) => Object.assign(refOf(ref), change.initial ? low : live));
  });
}

/** Makes the function behind one subscription to {@link mapOldAndNew}. It must be given the changes in order. */
export function oldAndNewRefs<T extends KubeObject>(
  mapper: Mapper<T>,
  onObjectError: ObjectErrorHandler<T>,
): (change: Change<T>) => readonly Ref[] {
  // For each object whose latest version made the mapper throw, the Refs of its last version that did not.
  const lastGood = new Map<string, readonly Ref[]>();

  function tryMapper(object: T, report: ObjectErrorHandler<T> | undefined): Ref[] | undefined {
    try {
      return refsIn(mapper(object));
    } catch (error) {
      report?.(error, object);
      return undefined;
    }
  }

  return (change) => {
    const { before, after } = change ?? {};
    const object = after ?? before;
    if (!object) throw new TypeError('mapOldAndNew: each value must be a Change, from changes()');

    const remembered = lastGood.size > 0 ? lastGood.get(keyAndUidOf(object)) : undefined;
    // If the mapper throws for `before` again, that was already reported when this version was the `after`.
    const older = (before && tryMapper(before, remembered ? undefined : onObjectError)) ?? remembered ?? [];
    const newer = after ? tryMapper(after, onObjectError) : [];
    if (!newer) lastGood.set(keyAndUidOf(object), older);
    else if (remembered) lastGood.delete(keyAndUidOf(object));

    // Most changes leave an object pointing where it did, and that is quicker to see than to make the keys.
    if (older.length === 1 && newer?.length === 1 && isSameRef(older[0]!, newer[0]!)) return older;
    return distinctRefs(older.concat(newer ?? []));
  };
}

function isSameRef(a: Ref, b: Ref): boolean {
  return a.name === b.name && a.namespace === b.namespace && a.cluster === b.cluster;
}

function keyAndUidOf(object: KubeObject): string {
  return `${keyOf(object)} ${object.metadata.uid}`;
}

// `null` counts as `undefined`: on the wire, a field that is not set may be either.
export function refsIn(result: ReturnType<Mapper<never>>): Ref[] {
  const targets = (Array.isArray(result) ? result : [result]) as readonly (Ref | KubeObject | undefined)[];
  return targets.filter((target) => target != null).map(refOf);
}
