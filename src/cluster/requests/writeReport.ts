import type { KubeObject } from '../../model/object.js';
import type { ResourceRequest } from '../../model/transport.js';
import { isMissingObject } from '../client/refusal.js';
import { isRawObject } from '../client/replies.js';
import type { Write } from '../writeLog.js';

/** The report of a write that the server answered with `reply`. */
export function finishedWrite(request: ResourceRequest, reply: unknown): Write {
  if (!isRawObject(reply)) return { ...targetOf(request), ...(request.verb === 'delete' && { gone: true }) };
  const object = reply as KubeObject;
  return { ...targetOf(request), name: object.metadata.name, object, ...(isGone(request, object) && { gone: true }) };
}

/** The report of a write that was refused, or got no reply. */
export function failedWrite(request: ResourceRequest, error: unknown): Write {
  return { ...targetOf(request), error, ...(request.verb === 'delete' && isMissingObject(error) && { gone: true }) };
}

function targetOf({ verb, kind, namespace, subresource, body, name: given }: ResourceRequest): Write {
  const name = given ?? (isRawObject(body) ? body.metadata.name : undefined);
  return {
    verb: verb as Write['verb'],
    kind,
    ...(namespace && { namespace }),
    ...(name && { name }),
    ...(subresource && { subresource }),
  };
}

// The server answers with the object even when it has just removed it, as after the last finalizer goes.
function isGone(
  { verb }: ResourceRequest,
  object: KubeObject & { spec?: { finalizers?: readonly string[] } },
): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  if (!deletionTimestamp) return verb === 'delete';
  const heldNamespace = object.apiVersion === 'v1' && object.kind === 'Namespace' && object.spec?.finalizers?.length;
  return !finalizers?.length && !deletionGracePeriodSeconds && !heldNamespace;
}
