import { constants } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { defer, delayWhen, identity, map, takeWhile, toArray, type Observable } from 'rxjs';
import type { ClusterRequest } from '../../model/request.js';
import { UnreadPage, type ApiReply, type Decoding } from '../../model/transport.js';
import { turnFor } from '../turns.js';
import { continueTokenIn } from './continueToken.js';
import { parseJson } from './parseJson.js';
import { parseObjects } from './parseObjects.js';
import { responseBytes, notJson } from './responseBody.js';

const REFUSAL_LIMIT = 2 ** 22;
const TEXT_LENGTH = 200;

/** Whether the server did what was asked. */
export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

/**
 * Emits the whole reply. A success that is not JSON is an error, unless `decoding` takes any reply. A refusal that is
 * not JSON has the start of its text for a body.
 * No refusal keeps the credential in `authorization`, which a proxy may echo.
 */
export function readReply(
  response: IncomingMessage,
  authorization: string | undefined,
  request: ClusterRequest,
  decoding: Decoding,
): Observable<ApiReply> {
  const success = isSuccess(response);
  const limit = success ? constants.MAX_STRING_LENGTH : REFUSAL_LIMIT;
  return defer(() => {
    let size = 0;
    return responseBytes(response).pipe(
      takeWhile((chunk) => (size += chunk.length) <= limit, true),
      toArray(),
      request.verb === 'list' ? delayWhen(() => turnFor(size)) : identity,
      map((chunks) => {
        if (success && size > limit)
          throw new Error(`The server's reply is over ${limit} bytes, more than Node parses`);
        const bytes = Buffer.concat(chunks, size);
        const retryAfter = retryAfterOf(response);
        const warnings = warningsOf(response, authorization);
        return {
          code: response.statusCode ?? 0,
          body: success ? successIn(bytes, response, request, decoding) : refusalIn(bytes, authorization),
          ...(retryAfter !== undefined && { retryAfter }),
          ...(warnings.length > 0 && { warnings }),
        };
      }),
    );
  });
}

function successIn(bytes: Buffer, response: IncomingMessage, { verb }: ClusterRequest, decoding: Decoding): unknown {
  if (decoding.anyReply && !isJson(response, bytes)) return bytes.toString();
  function read(): unknown {
    const text = bytes.toString();
    const json = verb === 'list' ? parseObjects(text, (list) => list.items, decoding) : parseJson(text);
    if (json === undefined) throw notJson(response);
    return json;
  }
  const token = decoding.acceptUnread && continueTokenIn(bytes);
  return token ? new UnreadPage(token, read) : read();
}

// The content type decides, since a pod's log may well be valid JSON.
function isJson({ headers }: IncomingMessage, bytes: Buffer): boolean {
  return bytes.length > 0 && /^application\/([\w.-]+\+)?json\s*(;|$)/i.test(headers['content-type'] ?? '');
}

function refusalIn(bytes: Buffer, authorization: string | undefined): unknown {
  const text = redact(bytes.toString(), authorization);
  const json = parseJson(text);
  return json === undefined ? excerptOf(text.trim()) : json;
}

function redact(text: string, authorization: string | undefined): string {
  if (!authorization) return text;
  // A short token, such as "admin", may also be a word of the server's message.
  const token = authorization.slice(authorization.indexOf(' ') + 1);
  return text.replaceAll(token.length < 16 ? authorization : token, '[redacted]');
}

function excerptOf(text: string): string {
  // Text that starts like JSON but did not parse is not shown: it may be a truncated Secret.
  return /^[{[]/.test(text) ? '' : text.slice(0, TEXT_LENGTH).replace(/[\s\p{Cc}]+/gu, ' ');
}

/** The API server's warnings have the form `299 - "text"`. Node joins the headers, and reads them as Latin-1. */
function warningsOf({ headers }: IncomingMessage, authorization: string | undefined): string[] {
  const header = redact(Buffer.from(headers.warning ?? '', 'latin1').toString(), authorization);
  return [...header.matchAll(/(\d{3}) \S+ "((?:[^"\\]|\\.)*)"/g)]
    .filter(([, code]) => code === '299')
    .map(([, , text]) => text!.replace(/\\(.)/g, '$1'));
}

function retryAfterOf({ headers }: IncomingMessage): number | undefined {
  const value = headers['retry-after'] ?? '';
  if (/^[+-]?\d+$/.test(value)) return Math.min(Math.max(0, Number(value)), 1e9) * 1000;
  // A date in `Retry-After` is on the server's clock, so it is compared with the reply's `Date` header.
  const now = Date.parse(headers.date ?? '') || Date.now();
  const date = /^[A-Z]/.test(value) ? Date.parse(value) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
