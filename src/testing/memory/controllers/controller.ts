import type { ServerObject } from '../document.js';
import { collectionOf } from '../kinds/makeResource.js';
import type { RoutedRequest } from '../routing.js';
import type { ServerState } from '../server/call.js';
import type { Commit } from '../storage/storage.js';

/** One of the control plane's own controllers. It hears of every change, in order, before the request is answered. */
export type Controller = (commit: Commit) => void;

/** A request about an object. */
export type Write = Omit<RoutedRequest, 'kind' | 'namespace' | 'name'>;

/** How a controller reads and writes. */
export interface Client extends ServerState {
  /**
   * Sends what `plan` makes of the stored version of `object`, if that is still there. A hook can delay the write, so
   * `plan` may be asked again, and whatever must follow the write belongs in the reaction to its change.
   */
  send(object: ServerObject, plan: (latest: ServerObject) => Write | undefined): void;
}

/** The stored version of `object`, unless it is gone or another has its name. */
export function latestOf({ storage }: ServerState, object: ServerObject): ServerObject | undefined {
  const latest = storage.get(collectionOf(object), object.metadata);
  return latest?.metadata.uid === object.metadata.uid ? latest : undefined;
}

/** Who a controller of `kube-controller-manager` is to a hook. */
export function serviceAccount(name: string): RoutedRequest['user'] {
  const groups = ['system:serviceaccounts', 'system:serviceaccounts:kube-system', 'system:authenticated'];
  return { username: `system:serviceaccount:kube-system:${name}`, groups };
}

export function metadataPatch(metadata: object): Write {
  return { verb: 'patch', patchType: 'merge', body: { metadata } };
}

export function finalizerRemoval({ metadata }: ServerObject, finalizer: string): Write {
  return metadataPatch({ finalizers: metadata.finalizers?.filter((each) => each !== finalizer) });
}

export function deletion(propagationPolicy?: string): Write {
  return { verb: 'delete', body: { propagationPolicy } };
}
