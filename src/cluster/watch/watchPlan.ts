import { completeBackoff, DEFAULT_BACKOFF, type Backoff } from '../../model/backoff.js';
import type { Kind } from '../../model/kind.js';
import type { ObjectErrorHandler } from '../../model/logger.js';
import type { ResourceRequest } from '../../model/request.js';
import { checkNoNamespace } from '../requests/address.js';
import { listRequestsOf } from '../selection.js';
import type { Transform } from './transform.js';
import type { AnyWatchOptions } from './watchOptions.js';

/**
 * A watch's options but its namespaces, with defaults filled in, selectors normalised, and nothing that the caller can
 * change.
 */
export interface WatchPlan {
  readonly kind: Kind;
  /** Each connection adds its namespace. */
  readonly list: ResourceRequest;
  readonly dropManagedFields: boolean;
  readonly backoff: Required<Backoff>;
  readonly idleTimeout: number;
  readonly optional: boolean;
  readonly transform: Transform | undefined;
  readonly onObjectError: ObjectErrorHandler | undefined;
}

const WATCH_BACKOFF = { ...DEFAULT_BACKOFF, initial: 800, max: 30_000, jitter: 0.2 };
const IDLE_TIMEOUT = 90_000;

/** The plan for checked `options`. Two watches whose plans are deeply equal can share connections. */
export function watchPlanOf(where: string, kind: Kind, options: AnyWatchOptions): WatchPlan {
  const { backoff, idleTimeout = IDLE_TIMEOUT, transform, onObjectError } = options;
  const [list] = listRequestsOf(where, kind, { ...options, namespace: undefined });
  checkNoNamespace(where, kind, options.namespace);
  return {
    kind,
    list: { ...list!, forWatch: true },
    dropManagedFields: !options.keepManagedFields,
    backoff: completeBackoff(backoff, WATCH_BACKOFF),
    idleTimeout,
    optional: options.optional ?? false,
    transform,
    // Only `transform` calls `onObjectError`. Without one it is dropped, so that watches that differ only in it are
    // shared.
    onObjectError: transform && onObjectError,
  };
}
