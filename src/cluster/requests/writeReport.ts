import { ApiError } from '../../model/errors/apiError.js';
import type { KubeObject } from '../../model/object.js';
import { addressIn } from '../../model/paths.js';
import { isDryRun, isWrite, type ClusterRequest } from '../../model/request.js';
import { isMissingObject } from '../client/refusal.js';
import { isRawObject, isSuccessStatus } from '../client/replies.js';
import type { Write } from '../writeLog.js';

/**
 * What a successful request has stored, if anything. A dry run does not count, nor does a write to a subresource other
 * than `status`, such as `token`.
 */
export function storedWrite(sent: ClusterRequest, reply: unknown): Write | undefined {
  if (!isWrite(sent.verb) || isDryRun(sent) || (sent.subresource ?? 'status') !== 'status') return undefined;
  const { namespace, name, kind = addressIn(sent.path)?.kind } = sent;
  if (!kind) return undefined;
  const place = { kind, ...(namespace && { namespace }) };
  if (!isRawObject(reply))
    return sent.verb === 'delete' && name && isSuccessStatus(reply) ? { ...place, name, gone: true } : undefined;
  const object = reply as KubeObject;
  return { ...place, name: object.metadata.name, object, ...(isGone(sent, object) && { gone: true }) };
}

/** A delete that did not find its object counts as a write: the watches have yet to show that it is gone. */
export function foundGone(error: unknown): Write | undefined {
  if (!(error instanceof ApiError) || error.verb !== 'delete' || !isMissingObject(error)) return undefined;
  const { kind, namespace, name, subresource } = addressIn(error.path) ?? {};
  return kind && name && !subresource ? { kind, ...(namespace && { namespace }), name, gone: true } : undefined;
}

// The server answers with the object even when it has just removed it, as after the last finalizer goes.
function isGone({ verb }: ClusterRequest, object: KubeObject & { spec?: { finalizers?: readonly string[] } }): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  if (!deletionTimestamp) return verb === 'delete';
  const heldNamespace = object.apiVersion === 'v1' && object.kind === 'Namespace' && object.spec?.finalizers?.length;
  return !finalizers?.length && !deletionGracePeriodSeconds && !heldNamespace;
}
