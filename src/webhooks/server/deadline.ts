import type { ServerResponse } from 'node:http';
import type { Logger } from '../../model/logger.js';
import type { HookCall } from '../admission/admit.js';

/** The API server waits no longer than this, and says in the query how much of its time is left. */
export const LONGEST_REVIEW = 30_000;

/** The time that the API server gives one review. It is over when that has passed, or the connection has closed. */
export class Deadline implements HookCall {
  readonly passed: Promise<undefined>;
  /** A hook that fails after the deadline has usually failed because of it, and its answer is not sent. */
  readonly logger: Logger;
  private reason: DOMException | undefined;
  private controller: AbortController | undefined;

  constructor(query: string, response: ServerResponse, logger: Logger) {
    const seconds = Number(/(?:^|&)timeout=([\d.]+)s(?:&|$)/.exec(query)?.[1]);
    this.passed = new Promise((resolve) => {
      const pass = (): void => {
        if (response.writableEnded) return;
        this.reason ??= new DOMException('The API server has stopped waiting for this review', 'TimeoutError');
        resolve(undefined);
        this.controller?.abort(this.reason);
      };
      const timer = setTimeout(pass, Math.min(seconds * 1000 || Infinity, LONGEST_REVIEW));
      response.once('close', () => {
        clearTimeout(timer);
        pass();
      });
    });
    const at = (level: keyof Logger) => (fields: object, message: string) =>
      logger[this.reason ? 'debug' : level](fields, message);
    this.logger = { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
  }

  /** It is made when first read, since that costs as much as a trivial hook. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }
}
