import { headerBytes } from '../kubeconfig/headerText.js';
import type { ServerSettings } from '../kubeconfig/serverSettings.js';
import { setField } from '../model/json.js';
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
  const headers: Record<string, string> = {};
  for (const name of Object.keys(request.headers)) setField(headers, name, headerBytes(request.headers[name]!));
  if (verb === 'list' && !disableCompression) headers['accept-encoding'] = 'gzip';
  if (body) headers['content-length'] = String(body.length);
  const prefix = url.pathname.replace(/(?<!\/)\/+$/, '');
  return { method: METHODS[verb], path: prefix + path + queryStringOf(request), headers, body };
}

function queryStringOf({ verb, query, command = [] }: ClusterRequest): string {
  const parameters = new URLSearchParams(query);
  if (verb === 'watch') parameters.set('watch', 'true');
  for (const word of command) parameters.append('command', word);
  return parameters.size > 0 ? `?${parameters}` : '';
}

function bodyTextOf(request: ClusterRequest): string {
  return patchTypeOf(request) === 'apply' ? yamlOf(request.body) : jsonTextOf(request.body);
}

/** YAML refuses these characters, or takes them for line breaks, unless they are escaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** YAML takes a longer text, quotes included, for a key only after a `?`. */
const LONGEST_PLAIN_KEY = 1024;

/** A string in JSON text that would be too long for a plain key. It may be a value. */
const LONG_STRING = new RegExp(String.raw`(?<!\\)"(?:[^"]|(?<=\\)"){${LONGEST_PLAIN_KEY - 1}}`);

/** The server reads an apply as YAML, and most JSON is that already. */
function yamlOf(body: unknown): string {
  const text = printable(jsonTextOf(body));
  return LONG_STRING.test(text) ? writeJson(body, { textOf: yamlTextOf }) : text;
}

function yamlTextOf(value: unknown, isKey: boolean): string {
  const text = printable(JSON.stringify(value));
  return isKey && text.length > LONGEST_PLAIN_KEY ? `? ${text}` : text;
}

function printable(json: string): string {
  return json.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
