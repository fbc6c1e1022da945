import { deepEqual } from '../model/json.js';
import { haveEqualSpecs, type KubeObject, type ObjectMeta } from '../model/object.js';
import type { Change } from '../store/change.js';

/**
 * For RxJS's `filter`: passes a change of `metadata.generation`, which the server raises when the spec changes and not
 * when the status does. It passes every change of an object that has no generation, such as a ConfigMap. It
 * also passes another spec in the same generation, which an etcd restore can bring.
 *
 * ```ts
 * things$.pipe(changes(), filter(generationChanged), mapOldAndNew(toSelf));
 * ```
 *
 * Additions, deletions and a newly set `deletionTimestamp` always pass.
 */
export function generationChanged<T extends KubeObject>(change: Change<T>): boolean {
  return (
    passes(change, (before, after) => !after.generation || after.generation !== before.generation) ||
    (change.type === 'modified' && !haveEqualSpecs(change.before, change.after))
  );
}

/** For RxJS's `filter`: passes a change of labels, an addition, a deletion and a newly set `deletionTimestamp`. */
export function labelsChanged<T extends KubeObject>(change: Change<T>): boolean {
  return passes(change, (before, after) => !deepEqual(before.labels ?? {}, after.labels ?? {}));
}

/** For RxJS's `filter`: passes a change of annotations, an addition, a deletion and a newly set `deletionTimestamp`. */
export function annotationsChanged<T extends KubeObject>(change: Change<T>): boolean {
  return passes(change, (before, after) => !deepEqual(before.annotations ?? {}, after.annotations ?? {}));
}

function passes(change: Change<KubeObject>, differs: (before: ObjectMeta, after: ObjectMeta) => boolean): boolean {
  if (change.type !== 'modified') return true;
  const before = change.before.metadata;
  const after = change.after.metadata;
  // A finalizer must hear that its object is being deleted, whatever else is filtered out.
  return (!before.deletionTimestamp && !!after.deletionTimestamp) || differs(before, after);
}
