import { ApiError, isConflict, isNotFound } from '../../model/errors/apiError.js';
import { valueAt } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { addressIn } from '../../model/paths.js';
import { isDryRun, isWrite, type ClusterRequest } from '../../model/request.js';
import { isMissingObject } from '../client/refusal.js';
import { isRawObject, isSuccessStatus } from '../client/replies.js';
import type { Write } from '../writeLog.js';

/** The subresources whose reply has the name, uid and resource version of the written object. */
const ANSWERED_WITH_VERSION = [undefined, 'status', 'scale'];

/** What a successful request has stored. A dry run stores nothing, nor does a call such as that for a `token`. */
export function storedWrites(sent: ClusterRequest, reply: unknown): Write[] {
  if (!isWrite(sent.verb) || isDryRun(sent)) return [];
  const { verb, namespace, name, subresource, body, kind = addressIn(sent.path)?.kind } = sent;
  if (!kind) return [];
  const place = namespace ? { kind, namespace } : { kind };
  if (subresource === 'eviction' && name) {
    const isTried = isDryRun({ ...sent, verb: 'delete', body: valueAt(body, ['deleteOptions']) });
    return isTried ? [] : [{ ...place, name, deleting: { uid: pinnedUidIn(body) } }];
  }
  if (!ANSWERED_WITH_VERSION.includes(subresource)) return [];
  if (isRawObject(reply)) {
    const object = reply as KubeObject;
    const write = { name: object.metadata.name, object, ...place };
    return [isGone(sent, object) ? { gone: true, ...write } : write];
  }
  if (verb !== 'delete') return [];
  if (name) return isSuccessStatus(reply) ? [{ ...place, name, gone: true }] : [];
  // The delete of a collection is answered with its objects as they were before.
  const items = valueAt(reply, ['items']);
  return (Array.isArray(items) ? items : [])
    .filter(isRawObject)
    .map(({ metadata }) => ({ ...place, name: metadata.name, deleting: { uid: metadata.uid } }));
}

/** A delete or an eviction that did not find its object counts as a write: the watches have yet to show that it is gone. */
export function foundGone(error: unknown, body: unknown): Write[] {
  if (!provesGone(error, body)) return [];
  const { kind, namespace, name } = addressIn(error.path) ?? {};
  if (!kind || !name) return [];
  const place = { kind, ...(namespace && { namespace }), name };
  return [isNotFound(error) ? { ...place, gone: true } : { ...place, deleting: { uid: pinnedUidIn(body) } }];
}

/** Whether `error` refuses a delete or an eviction with this `body` because the object is missing, or was replaced. */
export function provesGone(error: unknown, body: unknown): error is ApiError {
  if (!(error instanceof ApiError) || error.verb === 'get') return false;
  const { namespace, subresource } = addressIn(error.path) ?? {};
  const isEviction = subresource === 'eviction';
  if (!isEviction && (error.verb !== 'delete' || subresource)) return false;
  if (isConflict(error) && pinnedUidIn(body)) return speaksOfUid(error);
  // An eviction is a create, for which the server first looks for the namespace.
  const { kind, name } = error.status?.details ?? {};
  return isMissingObject(error) || (isEviction && isNotFound(error) && kind === 'namespaces' && name === namespace);
}

/** Only the message tells a wrong uid from other conflicts. A name that it quotes, such as "uid-server", does not count. */
function speaksOfUid({ status }: ApiError): boolean {
  return /\buid\b/i.test(String(status?.message).replace(/"[^"]*"/g, ''));
}

/** The uid in the preconditions of a delete or an eviction. */
function pinnedUidIn(body: unknown): string | undefined {
  return valueAt(valueAt(body, ['deleteOptions']) ?? body, ['preconditions', 'uid']) as string | undefined;
}

// The server answers with the object even when it has just removed it, as after the last finalizer goes.
function isGone({ verb }: ClusterRequest, object: KubeObject & { spec?: { finalizers?: readonly string[] } }): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = object.metadata;
  if (!deletionTimestamp) return verb === 'delete';
  const heldNamespace = object.apiVersion === 'v1' && object.kind === 'Namespace' && object.spec?.finalizers?.length;
  return !finalizers?.length && !deletionGracePeriodSeconds && !heldNamespace;
}
