import type { IncomingMessage, ServerResponse } from 'node:http';

/** A client may send 3 MiB, a review has two objects, and `<` is escaped to six bytes: the largest seen had 18.6 MB. */
export const LARGEST_BODY = 32 * 2 ** 20;
/** How many bytes all the requests that are under way may hold. */
export const BODY_BUDGET = 4 * LARGEST_BODY;
/**
 * How many `{`, `[` and `,` a body may have outside its strings. Each costs far more heap than its byte. A new object of
 * 3 MiB and a stored one of 1.5 MiB have no more, even as lists of `{}`.
 */
export const MOST_PARTS = 3_200_000;

/** A request that holds no more is never given up: all connections together hold a quarter of the budget with these. */
const SMALL_BODY = 16 * 1024;

/** Why there is no body. It is `cut` when the connection has ended, so that there is nobody to tell. */
export type NoBody = { readonly because: 'too large' | 'too many parts' | 'busy' | 'cut' };

/** Reads bodies within one budget. When that is spent, the slowest client gives way, so that it cannot starve the rest. */
export class Bodies {
  private held = 0;
  /** The functions that give up the requests which hold bytes and wait for their client, oldest first. */
  private readonly waitingForClient = new Set<() => void>();

  /** Gives the text of the body. Its bytes count against the budget until `response` is sent or given up. */
  read(request: IncomingMessage, response: ServerResponse): Promise<string | NoBody> {
    if (Number(request.headers['content-length']) > LARGEST_BODY) return Promise.resolve({ because: 'too large' });
    return new Promise((resolve) => {
      let chunks: Buffer[] | undefined = [];
      let size = 0;
      const release = (because: NoBody['because']): void => {
        this.waitingForClient.delete(giveUp);
        this.held -= size;
        [chunks, size] = [undefined, 0];
        resolve({ because });
      };
      const giveUp = (): void => {
        if (response.writableEnded) response.destroy();
        release('busy');
      };

      const waitForClient = () => size > SMALL_BODY && this.waitingForClient.add(giveUp);

      // A reply may be as large as the body, and its client may never read it.
      response.once('prefinish', waitForClient);
      response.once('close', () => release('cut'));
      request.on('data', (chunk: Buffer) => {
        if (!chunks) return;
        if (size + chunk.length > LARGEST_BODY) return release('too large');
        chunks.push(chunk);
        size += chunk.length;
        this.held += chunk.length;
        waitForClient();
        for (const oldest of this.waitingForClient) {
          if (this.held <= BODY_BUDGET) break;
          oldest();
        }
      });
      request.once('end', () => {
        this.waitingForClient.delete(giveUp);
        if (!chunks) return;
        const body = chunks.length === 1 ? chunks.pop()! : Buffer.concat(chunks.splice(0));
        if (size > MOST_PARTS && partsIn(body) > MOST_PARTS) release('too many parts');
        else resolve(body.toString());
      });
    });
  }
}

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

function partsIn(json: Buffer): number {
  let parts = 0;
  for (let at = 0, isInString = false; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA || byte === BRACKET || byte === BRACE) parts++;
  }
  return parts;
}
