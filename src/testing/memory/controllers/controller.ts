import type { ServerObject } from '../document.js';
import { collectionOf } from '../kinds/makeResource.js';
import type { RoutedRequest } from '../routing.js';
import type { ServerState } from '../server/call.js';
import type { Commit } from '../server/storage.js';

/** One of the control plane's own controllers. It hears of every change, in order, before the request is answered. */
export type Controller = (commit: Commit) => void;

/** How a controller reads and writes. */
export interface Client extends ServerState {
  /** Sends a request about a stored object. A refusal changes nothing, and is dropped. */
  send(object: ServerObject, request: Omit<RoutedRequest, 'kind' | 'namespace' | 'name'>): void;
}

/** The stored version of `object`, unless it is gone or another has its name. */
export function latestOf({ storage }: Client, object: ServerObject): ServerObject | undefined {
  const latest = storage.get(collectionOf(object), object.metadata);
  return latest?.metadata.uid === object.metadata.uid ? latest : undefined;
}

export function patchMetadata(client: Client, object: ServerObject, metadata: object): void {
  client.send(object, { verb: 'patch', patchType: 'merge', body: { metadata } });
}

export function dropFinalizer(client: Client, object: ServerObject, finalizer: string): void {
  patchMetadata(client, object, { finalizers: object.metadata.finalizers?.filter((each) => each !== finalizer) });
}

export function deleteObject(client: Client, object: ServerObject, propagationPolicy?: string): void {
  client.send(object, { verb: 'delete', body: { propagationPolicy } });
}
