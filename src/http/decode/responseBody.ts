import { constants } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { nextTick } from 'node:process';
import { createGunzip } from 'node:zlib';
import { Observable } from 'rxjs';
import { socketError } from '../socketError.js';
import type { inTurn } from '../turns.js';

/** The bytes of a response, uncompressed. It completes only when all of them have come. `pace` may put each off. */
export function responseBytes(
  response: IncomingMessage,
  pace: typeof inTurn = (_, tell) => tell(),
): Observable<Buffer> {
  return new Observable((subscriber) => {
    const gzipped = response.headers['content-encoding'] === 'gzip';
    const gunzip = gzipped ? createGunzip({ chunkSize: 2 ** 18 }) : undefined;
    // zlib starts on the next chunk, in another thread, when its listener returns. It should not wait for the parser.
    const later: typeof inTurn = gunzip ? (...task) => nextTick(pace, ...task) : pace;
    const failAs = (what: string) => (error: unknown) => later(0, () => subscriber.error(socketError(what, error)));
    gunzip?.on('error', failAs("The server's reply is not valid gzip"));
    response.on('error', failAs("The connection broke before the end of the server's reply"));
    const body = gunzip ? response.pipe(gunzip) : response;
    body
      .on('data', (chunk: Buffer) => later(chunk.length, () => subscriber.next(chunk), body))
      .on('end', () => later(0, () => subscriber.complete()));
    return () => gunzip?.destroy();
  });
}

/** The error for a reply, or an item of a list, that no string can hold. */
export function tooLong(): Error {
  return new Error(`The server's reply is over ${constants.MAX_STRING_LENGTH} bytes, more than Node parses`);
}

/** The error for a successful response that holds something else than JSON, such as a proxy's login page. */
export function notJson({ statusCode, headers }: IncomingMessage): Error {
  const type = /^[\w.+-]{1,40}\/[\w.+-]{1,60}/.exec(headers['content-type'] ?? '')?.[0] ?? 'no content type';
  return new Error(`The server answered ${statusCode} with a body that is not valid JSON (${type}); is it a proxy?`);
}
