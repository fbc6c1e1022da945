import type { Observable } from 'rxjs';
import type { Certificate, Leaf } from './certificates.js';
import type { Pass } from './passes.js';

/** Where certificates come from: the shared Secret, or a folder. */
export interface Source {
  /** Starts the message that is logged when `read` rejects. */
  readonly failure: string;
  /** Emits when `read` may have something new. */
  readonly changes$: Observable<unknown>;
  /** Reads the source, and renews or mends it if that is this source's job. */
  read(pass: Pass, replica: Replica): Promise<Offer>;
}

/** What a source has. */
export interface Offer {
  /** What every replica should come to serve. */
  readonly leaf: Leaf | undefined;
  /** What every bundle should hold. */
  readonly authorities: readonly Certificate[];
  /** The time at which to read again, though nothing has changed. */
  readonly due?: number;
}

/** What one replica knows. */
export interface Replica {
  readonly served: Leaf | undefined;
  /** Whether every bundle has vouched for `chain` for the whole trust delay. */
  readonly isSettled: (chain: readonly Certificate[]) => boolean;
}
