import type { ServerSettings } from '../kubeconfig/serverSettings.js';
import { pathOf, type ResourceRequest } from '../model/transport.js';

/** An HTTP request, less its credentials. */
export interface WireRequest {
  readonly method: string;
  /** With the server's prefix and the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer;
}

/** The HTTP method of each verb. */
export const METHODS = {
  get: 'GET',
  list: 'GET',
  watch: 'GET',
  create: 'POST',
  update: 'PUT',
  patch: 'PATCH',
  delete: 'DELETE',
} as const;

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;

/** Encodes a request for this server. */
export function wireRequestOf(request: ResourceRequest, { url, disableCompression }: ServerSettings): WireRequest {
  const { verb, patchType = 'merge' } = request;
  const body = request.body === undefined ? undefined : Buffer.from(jsonOf(request));
  return {
    method: METHODS[verb],
    path: url.pathname.replace(/\/+$/, '') + pathOf(request) + queryOf(request),
    headers: {
      // The server takes this for the field manager of a write that names none.
      'user-agent': 'rxkube',
      accept: acceptOf(request),
      ...(verb === 'list' && !disableCompression && { 'accept-encoding': 'gzip' }),
      ...(body && {
        'content-type': verb === 'patch' ? PATCH_TYPES[patchType] : 'application/json',
        'content-length': String(body.length),
      }),
    },
    body,
  };
}

function queryOf({ verb, query }: ResourceRequest): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query ?? {})) if (value !== undefined) parameters.set(name, value);
  if (verb === 'watch') parameters.set('watch', 'true');
  return parameters.size > 0 ? `?${parameters}` : '';
}

function acceptOf({ verb, metadataOnly }: ResourceRequest): string {
  if (!metadataOnly) return 'application/json';
  const kind = verb === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  // An aggregated API may only have whole objects.
  return `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
}

function jsonOf({ body, patchType }: ResourceRequest): string {
  const json = JSON.stringify(body);
  if (patchType !== 'apply') return json;
  // The server reads an apply as YAML, which refuses these characters, or takes them for line breaks, unless escaped.
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}
