import type { Cluster } from '../cluster/cluster.js';
import { requesterOf } from '../cluster/requests/requester.js';
import { ApiError, isConflict } from '../model/errors/apiError.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { pathOf, type ResourceRequest } from '../model/transport.js';

/** One object in one cluster, and the signal of the call that deals with it. */
export interface ObjectAddress {
  readonly cluster: Cluster;
  readonly kind: Kind;
  readonly namespace?: string;
  readonly name: string;
  readonly signal?: AbortSignal;
}

/** How often a write that is guarded by resource version is tried, each time on a fresh read. */
const ATTEMPTS = 5;

/** Sends a request about the object at `address`. The reply keeps its `managedFields`. */
export async function sendTo(
  { cluster, kind, namespace, name, signal }: ObjectAddress,
  request: Omit<ResourceRequest, 'kind' | 'namespace' | 'name'>,
): Promise<KubeObject> {
  const whole = { ...request, kind, namespace, name: request.verb === 'create' ? undefined : name };
  return (await requesterOf(cluster)(whole, { signal })) as KubeObject;
}

/** The object as the server has it now, or `undefined`. */
export function readLive({ cluster, kind, namespace, name, signal }: ObjectAddress): Promise<KubeObject | undefined> {
  return cluster.get(kind, { namespace, name }, { keepManagedFields: true, signal });
}

/**
 * Calls `write` with `known`, the caller's copy of an object. After a conflict it reads the object and calls `write`
 * with that, which must decide afresh. Any other failure, and the last conflict, reject.
 */
export async function retryWhenStale<R>(
  address: ObjectAddress,
  known: KubeObject | undefined,
  write: (current: KubeObject | undefined) => Promise<R>,
  isStale: (error: unknown) => boolean = isConflict,
): Promise<R> {
  for (let attempt = 1, current = known; ; attempt++) {
    try {
      return await write(current);
    } catch (error) {
      if (!isStale(error) || attempt === ATTEMPTS) throw error;
    }
    current = await readLive(address);
  }
}

/** Puts `prefix` before the message of an `ApiError`. It stays an `ApiError`, so guards such as `isConflict` know it. */
export function withPrefix(error: unknown, prefix: string): unknown {
  if (error instanceof ApiError) {
    const message = `${prefix}: ${error.message}`;
    error.stack = error.stack?.replace(error.message, () => message);
    error.message = message;
  }
  return error;
}

/** A 409 of our own making, for when a read shows that the object at `address` has changed. */
export function conflictAt(address: ObjectAddress, hint: string): ApiError {
  const { cluster, kind, namespace, name } = address;
  const path = pathOf({ verb: 'get', kind, namespace, name });
  return new ApiError({ code: 409, cluster: cluster.name, verb: 'get', path, hint });
}

/** `object` as a `Cluster` gives objects by default. */
export function withoutManagedFields<T extends KubeObject>(object: T): T {
  const { managedFields, ...metadata } = object.metadata;
  return managedFields ? Object.freeze({ ...object, metadata: Object.freeze(metadata) }) : object;
}
