import { ApiError, isNotFound, type Status } from '../../model/errors/apiError.js';
import { isRecord } from '../../model/json.js';
import { groupOf } from '../../model/kind.js';
import { addressIn, type ResourceAddress } from '../../model/paths.js';
import { patchTypeOf, type ClusterRequest, type Verb } from '../../model/request.js';
import type { ApiReply } from '../../model/transport.js';
import { withoutSecrets } from './redaction.js';

/** The error for a reply that refuses `request`. */
export function refusalOf(cluster: string, request: ClusterRequest, { code, body, retryAfter }: ApiReply): ApiError {
  const status = isStatus(body) ? withoutSecrets(body, request) : undefined;
  const seconds = status?.details?.retryAfterSeconds;
  const wait = retryAfter ?? (typeof seconds === 'number' ? seconds * 1000 : undefined);
  const cause = hintFor(request, code, status ?? body) ?? (status ? undefined : nonStatusHint(request, body));
  return new ApiError({
    code,
    status,
    cluster,
    verb: request.verb,
    path: request.path,
    retryAfter: wait,
    hint: [waitHint(request, code, wait), cause].filter(Boolean).join('; '),
  });
}

/**
 * Whether `error` is the API server's own answer that the addressed object does not exist. A 404 also comes for a kind or
 * version that is not served, from a gateway that has no route to the cluster, and from an admission webhook.
 */
export function isMissingObject(error: unknown): boolean {
  return isNotFound(error) && error.reason === 'NotFound' && saysIsMissing(error.status, addressIn(error.path));
}

/** Whether the server no longer has the history that a resource version or a page token points to. */
export function isExpired(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === 410 || hasCause(error.status, ({ reason }) => reason === 'ResourceVersionTooLarge');
}

/** Whether the server asks to be called again later, having done nothing. */
export function isThrottled(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code === 429;
}

function isStatus(body: unknown): body is Status {
  return isRecord(body) && (body.kind === 'Status' || typeof body.reason === 'string');
}

/** Whether the body of a 404 is a `Status` about the object at `address`, and about nothing else. */
function saysIsMissing(status: Status | undefined, address: ResourceAddress | undefined): boolean {
  if (!isRecord(status) || status.kind !== 'Status' || isUnknownPath(status) || !address?.name) return false;
  const { message = '', details }: Status = status;
  const { kind, namespace, name } = address;
  if (!details?.name) return /^(not ?found)?$/i.test(message) || String(message).endsWith(`"${name}" not found`);
  // An aggregated API has its own ways: the metrics server says `podmetrics "shop/web"` for the `pods` of its group.
  const isOfKind = !details.kind || details.kind === kind.plural || details.group === groupOf(kind.apiVersion);
  return isOfKind && [name, `${namespace}/${name}`].includes(details.name);
}

/** Whether `body` is the API server's 404 for a path that it does not serve. Only built-in groups send a `Status`. */
function isUnknownPath(body: unknown): boolean {
  if (isStatus(body)) return /could not find the requested resource/.test(body.message ?? '');
  return body === '404 page not found';
}

function hasCause(status: Status | undefined, test: (cause: { reason?: string; field?: string }) => boolean): boolean {
  const causes = status?.details?.causes;
  return Array.isArray(causes) && causes.some(test);
}

function hintFor(request: ClusterRequest, code: number, body: unknown): string | undefined {
  if (code === 401) return 'the server did not accept the credentials';
  const address = addressIn(request.path);
  if (!address) return undefined;
  const { kind, name, subresource } = address;
  const status = isStatus(body) ? body : undefined;
  const [verb, patchType, message] = [request.verb, patchTypeOf(request), status?.message ?? ''];
  if (code === 404 && subresource && isUnknownPath(body)) {
    return `the server does not serve "${kind.plural}/${subresource}" in ${kind.apiVersion}: ${request.kind?.kind ?? 'the kind'} has no ${subresource} subresource, or is not installed`;
  }
  if (code === 404 && isUnknownPath(body)) {
    return `the server does not serve "${kind.plural}" in ${kind.apiVersion}: is the CRD installed, and are the kind's apiVersion, plural and namespaced right?`;
  }
  if (!status && request.command && request.query.stdin && (code === 400 || code === 403)) {
    return 'the command was not run: option "stdin" needs the protocol v5.channel.k8s.io, which came with Kubernetes 1.30';
  }
  if (!status) return undefined;
  if (code === 404 && name && !saysIsMissing(status, address) && status.details?.kind !== 'namespaces') {
    return 'this is not how the API server says that the object is missing, so a proxy or a webhook may have sent it';
  }
  const mayBeCustom = groupOf(kind.apiVersion).includes('.');
  if (code === 404 && mayBeCustom && (subresource === 'status' || subresource === 'scale')) {
    return `if the object exists, its CRD has no ${subresource} subresource`;
  }
  if (code === 403 && / cannot \w+ resource /.test(message)) return rbacHint(verb, address);
  if (code === 409 && hasCause(status, ({ reason }) => reason === 'FieldManagerConflict')) {
    return 'another field manager owns these fields: leave them out, or pass force';
  }
  if (code === 422 && verb === 'patch' && hasCause(status, ({ field }) => field === 'metadata.uid')) {
    return 'the object was deleted and created again';
  }
  if (code === 422 && patchType === 'json' && !hasCause(status, () => true)) {
    return 'a test failed or a path does not exist, or the object was deleted and created again';
  }
  if (code === 500 && patchType === 'apply' && message.includes('failed to create typed patch object')) {
    return "the object does not fit the kind's schema, so trying again will not help";
  }
  if (code === 500 && patchType === 'apply' && message.includes('convert CR to an invalid group/version')) {
    return (
      "the object's managedFields name a version that its CRD has dropped: list that version in the CRD again with " +
      '"served: false", or patch the apiVersion of those entries to a present one'
    );
  }
  return undefined;
}

function waitHint({ verb }: ClusterRequest, code: number, wait: number | undefined): string | undefined {
  if (wait === undefined || (code !== 429 && code !== 503)) return undefined;
  const limits = verb === 'watch' ? '' : ', and a request is retried only within its timeout, ten times at most';
  return `the server asks to wait ${Math.ceil(wait / 1000)} s${limits}`;
}

// A proxy's page may quote the request, so it is shown only when the request had no body or command to give away.
function nonStatusHint(request: ClusterRequest, body: unknown): string | undefined {
  const shown = typeof body === 'string' && body !== '' && request.body === undefined && !request.command;
  // For a non-resource URL, such as /readyz, plain text comes from the API server itself and not from a proxy.
  if (!addressIn(request.path)) return shown ? body : undefined;
  return `the reply is no Kubernetes Status, so a proxy may have sent it${shown ? `: ${body}` : ''}`;
}

function rbacHint(verb: Verb, { kind, namespace, name, subresource }: ResourceAddress): string {
  const needed = verb === 'delete' && !name ? 'deletecollection' : verb;
  const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
  const scope = namespace ? `in namespace "${namespace}"` : 'in a ClusterRole';
  // A WebSocket opens with a GET, and from Kubernetes 1.35 on the server asks for `create` as well.
  const verbs = resource === 'pods/exec' ? '"get" and "create"' : `"${needed}"`;
  return `RBAC must grant ${verbs} on "${resource}" of API group "${groupOf(kind.apiVersion)}" ${scope}`;
}
