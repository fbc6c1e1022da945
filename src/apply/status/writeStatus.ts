import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { rethrowAsConflictIfStale } from '../../cluster/requests/staleSteps.js';
import { withScope } from '../../cluster/writeScope.js';
import { isConflict, isNotFound } from '../../model/errors/apiError.js';
import { cloneJson, deepEqual, isRecord, valueAt } from '../../model/json.js';
import { jsonPatchReplacing } from '../../model/jsonPatch.js';
import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { mayBeTrimmed } from '../../model/partialObjects.js';
import type { JsonPatch } from '../../model/patches.js';
import { isAlteredFrom, noteAltered } from '../drift/alteredWrites.js';
import {
  retryWhenStale,
  isUnstoredChange,
  readLive,
  writeTo,
  withoutManagedFields,
  type ObjectAddress,
} from '../objectRequests.js';
import type { TrackWrite } from '../objectWriter.js';
import { nextConditions, nextStatus, statusOf, type ConditionUpdateOf, type StatusUpdate } from './nextStatus.js';

/** Options of {@link writeStatus} and {@link writeConditions}. */
export interface StatusWriteOptions {
  /** The generation that the status describes. Default: that of the object given. */
  readonly generation?: number;
  /** Default: the server derives one from the user agent. */
  readonly fieldManager?: string;
  readonly track?: TrackWrite;
  readonly dryRun?: boolean;
  readonly signal?: AbortSignal;
}

/**
 * Gives `object` the status that {@link nextStatus} computes, and sends nothing when it has that status already.
 *
 * The write is guarded by resource version, so it neither lands on a later object of the same name nor loses another
 * writer's conditions. A stale `object` is no failure: it is read again, and the conditions are merged afresh.
 *
 * It resolves to the latest version of the object that it knows: pass that to the next write. That version is
 * unwritten when its status describes a later generation. It resolves to `undefined` when the object is gone or replaced.
 */
export function writeStatus<T extends KubeObject>(
  cluster: Cluster,
  kind: Kind<T>,
  object: T,
  status: NoInfer<StatusUpdate<T>>,
  options: StatusWriteOptions = {},
): Promise<T | undefined> {
  return write(cluster, kind, object, { next: nextStatus, update: status }, options);
}

/** {@link writeStatus} for some conditions alone. The rest of the status stays, its `observedGeneration` too. */
export function writeConditions<T extends KubeObject>(
  cluster: Cluster,
  kind: Kind<T>,
  object: T,
  conditions: NoInfer<readonly ConditionUpdateOf<T>[]>,
  options: StatusWriteOptions = {},
): Promise<T | undefined> {
  return write(cluster, kind, object, { next: nextConditions, update: conditions }, options);
}

async function write<T extends KubeObject>(
  cluster: Cluster,
  kind: Kind<T>,
  object: T,
  { next, update }: { readonly next: typeof nextStatus; readonly update: unknown },
  options: StatusWriteOptions,
): Promise<T | undefined> {
  const {
    generation = object.metadata.generation,
    fieldManager,
    track = (_, send) => send(),
    dryRun,
    signal,
  } = options;
  const { namespace, name, uid } = object.metadata;
  const address = { cluster, kind, namespace, name, dryRun, signal };
  const stamps = { now: schedulerOf(cluster).now(), generation };
  const intent = { update: cloneJson(update), generation };
  signal?.throwIfAborted();

  let notFound: unknown;
  const attempt = async (current: KubeObject | undefined): Promise<KubeObject | undefined> => {
    if (current?.metadata.uid !== uid) return undefined;
    if (notFound) throw notFound;
    if (hasLaterStatus(current, generation)) return current;
    const status = next(current, update, stamps);
    if (deepEqual(status, statusOf(current)) || isAlteredFrom(cluster, 'status', intent, current)) return current;

    const given = isRecord(update) ? { ...update, conditions: status.conditions } : status;
    const changes = jsonPatchReplacing(valueAt(current, ['status']), status, ['status'], given);
    const send = () => withScope({ intent }, () => sendStatus(address, current, changes, fieldManager));
    const result = await track(current, send).catch((error: unknown) => {
      if (isNotFound(error)) notFound = error;
      throw error;
    });
    const stored = !dryRun && !isUnstoredChange(current, result);
    if (stored && !deepEqual(status, statusOf(result))) noteAltered(cluster, 'status', intent, result);
    return result;
  };
  // A transformed or metadata-only object may lack other writers' conditions, which this write must keep.
  const known = mayBeTrimmed(object, 'status') ? await readLive(address) : object;
  // A 404 means that the object is gone or that the subresource does not exist. A read tells which.
  const latest = await retryWhenStale(address, known, attempt, (error) => isConflict(error) || error === notFound);
  return latest === object ? object : latest && withoutManagedFields(latest as T);
}

function sendStatus(
  address: ObjectAddress,
  current: KubeObject,
  changes: JsonPatch,
  fieldManager: string | undefined,
): Promise<KubeObject> {
  const { resourceVersion } = current.metadata;
  const request = { verb: 'patch', subresource: 'status', query: { fieldManager } } as const;
  const steps = [
    // The status subresource ignores a uid, so the resource version is what keeps this off a later object.
    { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
    ...changes,
  ];
  const dryRun = (body: object) => writeTo({ ...address, dryRun: true }, { ...request, patchType: 'merge', body });
  return writeTo(address, { ...request, patchType: 'json', body: steps }).catch((error: unknown) =>
    rethrowAsConflictIfStale(error, resourceVersion, dryRun),
  );
}

/**
 * Whether a run for a later generation has written this status. An `observedGeneration` above the object's own
 * generation does not count: restoring a backup keeps the status, and starts the generation again at 1.
 */
function hasLaterStatus(object: KubeObject, generation: number | undefined): boolean {
  const { observedGeneration: observed } = statusOf(object);
  if (typeof observed !== 'number' || generation === undefined) return false;
  return generation < observed && observed <= (object.metadata.generation ?? 0);
}
