import { isMissingObject } from '../cluster/client/refusal.js';
import type { Cluster } from '../cluster/cluster.js';
import { aCluster, schedulerOf } from '../cluster/parts.js';
import { resultOf } from '../cluster/tasks/settle.js';
import { awaited, Task, type Steps } from '../cluster/tasks/task.js';
import { watchStateOf } from '../cluster/watchState.js';
import { onBehalfOf, scopeOf, withItsWrites } from '../cluster/writeScope.js';
import { checkKind, type Kind } from '../model/kind.js';
import type { KubeObject, MetadataOf } from '../model/object.js';
import { aFunction, aSignal, aString, checkOptions, required, type Rule } from '../model/options.js';
import { markedPartial, mayBeTrimmed } from '../model/partialObjects.js';
import { isLabelKey } from '../model/selectors/labelSyntax.js';
import type { RunValue } from '../operators/queue/outcome.js';
import { StartedWrites } from '../operators/queue/startedWrites.js';
import { requeueDelayOf, type Requeue } from '../operators/requeueAfter.js';
import { aFieldManager } from './applier.js';
import { conflictAt, readLive, retryWhenStale } from './objectRequests.js';
import { ObjectWriter, type TrackWrite } from './objectWriter.js';
import { checkOwner } from './declare/prepare.js';

/** Options of {@link withFinalizer}, for an object of type `O`. `R` is what `apply` returns. */
export interface WithFinalizerOptions<O extends KubeObject, R = unknown> {
  /** What is written to `metadata.finalizers`: a domain of yours and a name, such as `example.com/clean-up`. */
  readonly name: string;
  /** The work for an object that is not being deleted. It gets the version that has the finalizer. */
  readonly apply: (object: O) => R;
  /** Undoes `apply`, for an object that is being deleted. Returning `requeueAfter(ms)` means "not yet". */
  readonly cleanUp: (object: O) => unknown;
  /** The name under which the finalizer is written. Default: the server derives one from the user agent. */
  readonly fieldManager?: string;
  /** The run's signal. Once it has aborted, the call rejects and the finalizer stays. */
  readonly signal?: AbortSignal;
}

/**
 * Calls `apply` while `object` lives, and `cleanUp` when it is being deleted. A finalizer keeps the object until
 * `cleanUp` has succeeded, even if it is deleted while the operator is down.
 *
 * ```ts
 * reconcile(
 *   (ref, { stores, signal }) =>
 *     withFinalizer(cluster, Site, stores.sites.get(ref), { name: 'example.com/bucket', apply, cleanUp, signal }),
 *   { stores: { sites: sites$ } },
 * );
 * ```
 *
 * | being deleted | has the finalizer | what happens                             |
 * | ------------- | ----------------- | ---------------------------------------- |
 * | no            | no                | the finalizer is added, then `apply`     |
 * | no            | yes               | `apply`                                  |
 * | yes           | yes               | `cleanUp`, then the finalizer is removed |
 * | yes           | no                | nothing                                  |
 *
 * Nothing happens either when `object` is `undefined`, or proves to be gone. It may be transformed or metadata-only.
 * Both callbacks may return a value, a Promise or an Observable. The call resolves to the value of `apply`, or to the
 * `requeueAfter` of `cleanUp`, so return it from the run.
 *
 * It promises:
 * - `apply` is called only after the server has accepted the finalizer.
 * - While a watch of the kind is not live, `cleanUp` is called only after a read has confirmed the deletion.
 * - The finalizer stays when `cleanUp` fails, returns `requeueAfter` or is aborted.
 * - Other finalizers, and a later object of the same name, are left alone.
 *
 * The caller must:
 * - make both callbacks idempotent. `cleanUp` may be called again after it succeeded, and without any `apply` before it.
 * - call it on each change of the object, and again when it rejects. Adding to a stale `object` rejects with a conflict.
 * - have `patch` and `get` on the kind.
 */
export function withFinalizer<T extends KubeObject, O extends MetadataOf<T>, R>(
  cluster: Cluster,
  kind: Kind<T>,
  object: O | undefined,
  options: WithFinalizerOptions<NoInfer<O>, R>,
): Promise<RunValue<R> | Requeue | undefined> {
  return onBehalfOf(object, options?.signal, async () => {
    aCluster(cluster, 'withFinalizer: cluster');
    checkKind('withFinalizer', kind);
    checkOptions('withFinalizer', options, {
      ...finalizerRules,
      apply: required(aFunction),
      fieldManager: aFieldManager,
      signal: aSignal,
    });
    if (object === undefined) return undefined;
    checkOwner('withFinalizer', kind, object);
    const { name, apply, cleanUp, fieldManager, signal } = options;
    const scope = { ...scopeOf(undefined), writes: new StartedWrites(schedulerOf(cluster)) };
    const steps = withFinalizerThrough(new ObjectWriter(object), cluster, kind, object, {
      ...{ name, fieldManager, signal },
      apply: (live) => resultOf(() => apply(live), signal),
      cleanUp: (deleted) => withItsWrites(scope, () => cleanUp(deleted), signal),
    });
    return (await Task.run(steps).toPromise()) as RunValue<R> | Requeue | undefined;
  });
}

interface FinalizerSteps<O extends KubeObject> extends WithFinalizerOptions<O, Steps> {
  /** It must wait for its own writes, and throw once `signal` has aborted. */
  readonly cleanUp: (object: O) => Steps;
  readonly track?: TrackWrite;
}

/** {@link withFinalizer} for a caller that writes the object's status too, through the same `writer`. */
export function* withFinalizerThrough<O extends KubeObject>(
  writer: ObjectWriter,
  cluster: Cluster,
  kind: Kind,
  object: O,
  options: FinalizerSteps<O>,
): Steps {
  const { name, apply, cleanUp, fieldManager, signal, track = (_, send) => send() } = options;
  const finalizer = { cluster, kind, name, fieldManager, signal };
  const { namespace } = object.metadata;

  switch (stateOf(object, name)) {
    case 'live, without finalizer': {
      const added = yield* awaited(writer.write((latest) => track(latest, () => addFinalizer(finalizer, latest))));
      return added && (yield* apply(inFormOf(object, added)));
    }
    case 'live, with finalizer':
      return yield* apply(object);
    case 'deleting, with finalizer': {
      const isOutOfTouch = watchStateOf(cluster).isOutOfTouch({ kind, namespace });
      if (isOutOfTouch) yield* awaited(checkStillDeleted(finalizer, object));
      const result = yield* cleanUp(object);
      if (requeueDelayOf(result) !== undefined) return result;
      yield* awaited(writer.write((latest) => removeFinalizer(finalizer, latest)));
      return undefined;
    }
    case 'deleting, without finalizer':
      // Either `cleanUp` is done or `apply` never ran. The server would refuse a new finalizer now.
      return undefined;
  }
}

const aFinalizerName: Rule = (value, label) => {
  aString(value, label);
  if (!(value as string).includes('/') || !isLabelKey(value as string)) {
    throw new RangeError(
      `${label} must be a domain and a name, such as "example.com/clean-up", not "${String(value)}"`,
    );
  }
};

/** The rules of the options that {@link withFinalizer} shares with a controller's `finalizer`. */
export const finalizerRules = { name: required(aFinalizerName), cleanUp: required(aFunction) };

/** One finalizer on the objects of one kind, and the options of the requests that write it. */
interface FinalizerWrite extends Pick<WithFinalizerOptions<KubeObject>, 'name' | 'fieldManager' | 'signal'> {
  readonly cluster: Cluster;
  readonly kind: Kind;
}

function stateOf(object: KubeObject, name: string) {
  const life = object.metadata.deletionTimestamp ? 'deleting' : 'live';
  return `${life}, ${finalizersOf(object).includes(name) ? 'with' : 'without'} finalizer` as const;
}

function finalizersOf({ metadata }: KubeObject): readonly string[] {
  return metadata.finalizers ?? [];
}

/** `reply` in the form of `object`. A transformed `object` takes only the fields that the write changed. */
function inFormOf<O extends KubeObject>(object: O, reply: KubeObject): O {
  if (!mayBeTrimmed(object, 'spec')) return reply as O;
  const { finalizers, resourceVersion } = reply.metadata;
  const copy = { ...object, metadata: Object.freeze({ ...object.metadata, finalizers, resourceVersion }) };
  return Object.freeze(markedPartial(copy, mayBeTrimmed(object, 'metadata') ? 'nothing' : 'metadata'));
}

/** An etcd restore can undo a deletion, and a clean-up would then destroy what a living object needs. */
async function checkStillDeleted({ cluster, kind, signal }: FinalizerWrite, object: KubeObject): Promise<void> {
  const { namespace, name, uid } = object.metadata;
  const address = { cluster, kind, namespace, name, signal };
  const live = await readLive(address);
  if (live?.metadata.uid === uid && !live.metadata.deletionTimestamp) {
    throw conflictAt(address, 'the object is no longer being deleted, as after an etcd restore');
  }
}

/** A stale `object` conflicts. It is not read again: `apply` would get a newer object than the stores have. */
function addFinalizer(finalizer: FinalizerWrite, object: KubeObject): Promise<KubeObject | undefined> {
  return setFinalizers(finalizer, object, [...finalizersOf(object), finalizer.name]);
}

/** A stale `object` is read again, so that a clean-up that succeeded is not repeated. */
function removeFinalizer(finalizer: FinalizerWrite, object: KubeObject): Promise<KubeObject | undefined> {
  const { cluster, kind, signal } = finalizer;
  const { namespace, name, uid } = object.metadata;
  return retryWhenStale({ cluster, kind, namespace, name, signal }, object, async (current) => {
    if (current?.metadata.uid !== uid) return undefined;
    if (!finalizersOf(current).includes(finalizer.name)) return current;
    const others = finalizersOf(current).filter((other) => other !== finalizer.name);
    return setFinalizers(finalizer, current, others);
  });
}

/**
 * Replaces the whole list, and resolves to `undefined` when the object is gone. The resource version guards the write:
 * without it, this could put back a finalizer that another controller has just removed, or land on a later object.
 */
async function setFinalizers(
  { cluster, kind, fieldManager, signal }: FinalizerWrite,
  object: KubeObject,
  finalizers: string[],
): Promise<KubeObject | undefined> {
  try {
    return await cluster.edit(kind, object, (draft) => (draft.metadata.finalizers = finalizers), {
      fieldManager,
      signal,
    });
  } catch (error) {
    if (isMissingObject(error)) return undefined;
    throw error;
  }
}
