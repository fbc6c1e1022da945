import { cloneJson, deepFreeze } from '../../model/json.js';
import { valueAtPath } from './document.js';
import type { RoutedRequest } from './routing.js';

/**
 * A request that was sent to an in-memory cluster. `patchType`, `query`, `body` and `command` are not enumerable:
 * `toEqual` passes over them, and `toMatchObject` can ask for them.
 */
export interface RecordedRequest {
  /** A server-side apply is a `patch`, as in RBAC. */
  readonly verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';
  /** Such as `ConfigMap`. It is empty when the request has a `path`. */
  readonly kind: string;
  /** Only for a path that names no kind that the server knows, such as `/version`. */
  readonly path?: string;
  readonly namespace?: string;
  /** For a create it is the name in the body, so one with `generateName` has none. */
  readonly name?: string;
  readonly subresource?: string;
  readonly patchType?: 'merge' | 'json' | 'strategic' | 'apply';
  /** The query parameters, such as `labelSelector` and `fieldManager`. */
  readonly query: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  /** What an `exec` runs. Its verb is `create`. */
  readonly command?: readonly string[];
}

/** A frozen record of `request` as it is now. */
export function recordOfRequest(request: RoutedRequest): RecordedRequest {
  const { verb, kind, namespace, subresource, patchType, query = {}, body, command } = request;
  const name = request.name ?? (verb === 'create' ? valueAtPath(body, 'metadata.name') : undefined);
  const shown = cloneJson({ verb, kind: kind.kind, path: request.unrouted, namespace, name, subresource });
  const hidden = deepFreeze(cloneJson({ patchType, query, body, command }));
  for (const [key, value] of Object.entries(hidden)) Object.defineProperty(shown, key, { value });
  return Object.freeze(shown) as RecordedRequest;
}
