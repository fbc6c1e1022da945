import { withoutUndefined } from '../../../model/json.js';
import type { Document, ServerObject } from '../document.js';
import type { RoutedRequest } from '../routing.js';
import type { Prepared } from '../server/steps.js';

const FLAGS = ['stdin', 'stdout', 'stderr', 'tty'];

/** The read of the pod that a request for a log or a command is about. */
export function podReadOf({ kind, namespace, name, headers, unrouted }: RoutedRequest): RoutedRequest {
  return { verb: 'get', kind, namespace, name, headers, unrouted, dropManagedFields: true };
}

/** A command as a write that stores nothing. As on a real server, the validators hear of it before its pod is looked up. */
export function prepareCommand({ command, query = {} }: RoutedRequest): Prepared {
  const object: Document = withoutUndefined({
    kind: 'PodExecOptions',
    apiVersion: 'v1',
    ...Object.fromEntries(FLAGS.filter((flag) => query[flag] === 'true').map((flag) => [flag, true])),
    container: query.container,
    command,
  });
  const changes = [{ operation: 'CONNECT', object: object as ServerObject } as const];
  return { check: () => ({ changes, commit: () => ({ code: 101, body: undefined }) }) };
}
