import { tap, type Observable } from 'rxjs';
import { KubeConfigError } from '../model/errors/errors.js';
import type { Kind } from '../model/kind.js';
import type { Verb } from '../model/request.js';
import type { Middleware } from './client/middleware.js';
import { clusterPart } from './parts.js';

/** What metrics may know of a cluster. The streams never complete. */
export interface Telemetry {
  /** Each attempt that is sent, lists and watches too, once it is answered or given up. */
  readonly requests$: Observable<SentRequest>;
  /** Each time that a watch connects again. */
  readonly restarts$: Observable<Restart>;
  /** Each write that is delayed because it repeats itself. */
  readonly delays$: Observable<DelayedWrite>;
  /** The server's host and port, once known. */
  host(): string | undefined;
  /** How many objects each open watch holds. */
  cacheSizes(): readonly { readonly kind: Kind; readonly size: number }[];
}

export interface SentRequest {
  readonly verb: Verb;
  /** Absent when no reply came. */
  readonly code?: number;
}

export interface DelayedWrite {
  readonly kind: Pick<Kind, 'apiVersion' | 'kind'>;
  readonly delay: number;
}

export interface Restart {
  readonly kind: Kind;
  readonly reason: 'ended' | 'expired' | 'idle' | 'error';
}

/**
 * A middleware that tells `onSent` of each attempt. It is last in the chain, so it counts only what reaches the
 * transport.
 */
export function countRequests(onSent: (request: SentRequest) => void): Middleware {
  return (request, next) => {
    const { verb } = request;
    let isCounted = false;
    return next(request).pipe(
      tap({
        next: ({ code }) => {
          isCounted = true;
          onSent({ verb, code });
        },
        // With no kubeconfig, nothing was sent.
        error: (error: unknown) => (isCounted = error instanceof KubeConfigError),
        finalize: () => isCounted || onSent({ verb }),
      }),
    );
  };
}

export const telemetryPart = clusterPart<Telemetry>('telemetry');
export const telemetryOf = telemetryPart.of;
