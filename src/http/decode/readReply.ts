import { constants } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { defer, map, reduce, takeWhile, toArray, type Observable } from 'rxjs';
import type { ClusterRequest } from '../../model/request.js';
import type { ApiReply, Decoding } from '../../model/transport.js';
import { inTurn } from '../turns.js';
import { ListDecoder } from './listDecoder.js';
import { parseJson } from './parseJson.js';
import { notJson, responseBytes, tooLong } from './responseBody.js';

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
  return bodyOf(response, authorization, request, decoding).pipe(
    map((body) => {
      if (body === undefined) throw notJson(response);
      const retryAfter = retryAfterOf(response);
      const warnings = warningsOf(response, authorization);
      return {
        code: response.statusCode ?? 0,
        body,
        ...(retryAfter !== undefined && { retryAfter }),
        ...(warnings.length > 0 && { warnings }),
      };
    }),
  );
}

/** Emits `undefined` for a success that should be JSON and is not. */
function bodyOf(
  response: IncomingMessage,
  authorization: string | undefined,
  { verb }: ClusterRequest,
  decoding: Decoding,
): Observable<unknown> {
  const bytes$ = responseBytes(response, verb === 'list' ? inTurn : undefined);
  if (!isSuccess(response)) {
    return chunksUpTo(REFUSAL_LIMIT, bytes$).pipe(map(({ chunks }) => refusalIn(Buffer.concat(chunks), authorization)));
  }
  if (verb === 'list' && !decoding.anyReply) return pageIn(bytes$, decoding);
  return chunksUpTo(constants.MAX_STRING_LENGTH, bytes$).pipe(
    map(({ chunks, isWhole }) => {
      if (!isWhole) throw tooLong();
      const bytes = Buffer.concat(chunks);
      return decoding.anyReply && !isJson(response, bytes) ? bytes.toString() : parseJson(bytes.toString());
    }),
  );
}

function pageIn(bytes$: Observable<Buffer>, decoding: Decoding): Observable<unknown> {
  return defer(() =>
    bytes$.pipe(
      reduce((decoder, chunk) => decoder.write(chunk), new ListDecoder(decoding)),
      map((decoder) => decoder.end()),
    ),
  );
}

/** Reads no further than the chunk that passes `limit`. */
function chunksUpTo(limit: number, bytes$: Observable<Buffer>): Observable<{ chunks: Buffer[]; isWhole: boolean }> {
  return defer(() => {
    let size = 0;
    return bytes$.pipe(
      takeWhile((chunk) => (size += chunk.length) <= limit, true),
      toArray(),
      map((chunks) => ({ chunks, isWhole: size <= limit })),
    );
  });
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
  if (!headers.warning) return [];
  const header = redact(Buffer.from(headers.warning, 'latin1').toString(), authorization);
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
