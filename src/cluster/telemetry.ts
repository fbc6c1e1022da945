import type { Observable } from 'rxjs';
import type { Kind } from '../model/kind.js';
import type { ResourceRequest } from '../model/transport.js';
import { clusterPart } from './parts.js';

/** What metrics may know of a cluster. The streams never complete. */
export interface Telemetry {
  /** Each attempt that is sent, lists and watches too, once it is answered or given up. */
  readonly requests$: Observable<SentRequest>;
  /** Each time that a watch connects again. */
  readonly restarts$: Observable<Restart>;
  /** The server's host and port, once known. */
  host(): string | undefined;
  /** How many objects each open watch holds. */
  cacheSizes(): readonly { readonly kind: Kind; readonly size: number }[];
}

export interface SentRequest {
  readonly verb: ResourceRequest['verb'];
  /** Absent when no reply came. */
  readonly code?: number;
}

export interface Restart {
  readonly kind: Kind;
  readonly reason: 'ended' | 'expired' | 'idle' | 'error';
}

export const telemetryPart = clusterPart<Telemetry>('telemetry');
export const telemetryOf = telemetryPart.of;
