import { headerBytes } from '../kubeconfig/headerText.js';
import type { ServerSettings } from '../kubeconfig/serverSettings.js';
import { jsonTextOf, writeJson } from '../model/jsonText.js';
import { METHODS, patchTypeOf, type ClusterRequest } from '../model/request.js';

/** An HTTP request, less its credentials. */
export interface WireRequest {
  readonly method: string;
  /** With the server's prefix and the query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer;
}

/** Encodes a request for this server. */
export function wireRequestOf(request: ClusterRequest, { url, disableCompression }: ServerSettings): WireRequest {
  const { verb, path } = request;
  const body = request.body === undefined ? undefined : Buffer.from(bodyTextOf(request));
  const headers = Object.entries(request.headers).map(([name, text]) => [name, headerBytes(text)] as const);
  return {
    method: METHODS[verb],
    path: url.pathname.replace(/(?<!\/)\/+$/, '') + path + queryStringOf(request),
    headers: {
      ...Object.fromEntries(headers),
      ...(verb === 'list' && !disableCompression && { 'accept-encoding': 'gzip' }),
      ...(body && { 'content-length': String(body.length) }),
    },
    body,
  };
}

function queryStringOf({ verb, query, command = [] }: ClusterRequest): string {
  const parameters = new URLSearchParams(query);
  if (verb === 'watch') parameters.set('watch', 'true');
  for (const word of command) parameters.append('command', word);
  return parameters.size > 0 ? `?${parameters}` : '';
}

function bodyTextOf(request: ClusterRequest): string {
  return patchTypeOf(request) === 'apply' ? writeJson(request.body, { textOf: yamlTextOf }) : jsonTextOf(request.body);
}

/** YAML refuses these characters, or takes them for line breaks, unless they are escaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** YAML takes a longer text, quotes included, for a key only after a `?`. */
const LONGEST_PLAIN_KEY = 1024;

/** The server reads an apply as YAML, and most JSON is that already. */
function yamlTextOf(value: unknown, isKey: boolean): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text = JSON.stringify(value).replace(UNPRINTABLE, escape);
  return isKey && text.length > LONGEST_PLAIN_KEY ? `? ${text}` : text;
}
