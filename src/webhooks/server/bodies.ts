import type { IncomingMessage, ServerResponse } from 'node:http';

/** A client may send 3 MiB, a review has two objects, and `<` is escaped to six bytes: the largest seen had 18.6 MB. */
export const LARGEST_BODY = 32 * 2 ** 20;
/** How many bytes all the requests that are under way may hold. */
export const BODY_BUDGET = 4 * LARGEST_BODY;

/** Why there is no body. It is `cut` when the connection has ended, so that there is nobody to tell. */
export type NoBody = { readonly because: 'too large' | 'busy' | 'cut' };

/** Reads bodies within one budget. When that is spent, the slowest upload gives way, so that it cannot starve the rest. */
export class Bodies {
  private held = 0;
  /** The functions that give up the uploads under way that hold bytes, oldest first. */
  private readonly uploads = new Set<() => void>();

  /** Gives the text of the body. Its bytes count against the budget until `response` is sent or given up. */
  read(request: IncomingMessage, response: ServerResponse): Promise<string | NoBody> {
    if (Number(request.headers['content-length']) > LARGEST_BODY) return Promise.resolve({ because: 'too large' });
    return new Promise((resolve) => {
      let chunks: Buffer[] | undefined = [];
      let size = 0;
      const release = (because: NoBody['because']): void => {
        this.uploads.delete(giveUp);
        this.held -= size;
        [chunks, size] = [undefined, 0];
        resolve({ because });
      };
      const giveUp = (): void => release('busy');

      response.once('close', () => release('cut'));
      request.on('data', (chunk: Buffer) => {
        if (!chunks) return;
        if (size + chunk.length > LARGEST_BODY) return release('too large');
        chunks.push(chunk);
        size += chunk.length;
        this.held += chunk.length;
        this.uploads.add(giveUp);
        for (const oldest of this.uploads) {
          if (this.held <= BODY_BUDGET) break;
          oldest();
        }
      });
      request.once('end', () => {
        this.uploads.delete(giveUp);
        if (chunks) resolve(Buffer.concat(chunks.splice(0)).toString());
      });
    });
  }
}
