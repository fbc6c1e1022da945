import type { Backoff } from '../model/backoff.js';
import { ApiError, isConflict } from '../model/errors/apiError.js';
import { ConnectionError } from '../model/errors/connectionError.js';
import { TerminalError } from '../model/errors/errors.js';
import type { Logger } from '../model/logger.js';
import { keyOf } from '../model/ref.js';
import type { Outcome } from '../operators/queue/outcome.js';

/** For this many attempts, a conflict is put down to a lagging cache and logged only at the debug level. */
const QUIET_ATTEMPTS = 5;

/** Whether a write failed only because its resource version was stale, which the next attempt mends. */
function isExpectedConflict(error: unknown, attempt: number): boolean {
  if (!isConflict(error) || attempt > QUIET_ATTEMPTS) return false;
  return !error.status?.details?.causes?.some(({ reason }) => reason === 'FieldManagerConflict');
}

/** Whether `onFailure` is spared a failure: an expected conflict, unless it is the last attempt and so stands. */
export function isQuietFailure(error: unknown, attempt: number, { maxAttempts = Infinity }: Backoff = {}): boolean {
  return isExpectedConflict(error, attempt) && attempt < maxAttempts;
}

/** Whether a request of `onFailure` failed after a `TerminalError`. Without a retry, the report would be lost. */
export function isLostReport(error: unknown, reportError: unknown): boolean {
  return error instanceof TerminalError && (reportError instanceof ApiError || reportError instanceof ConnectionError);
}

export function logOutcome(logger: Logger, outcome: Outcome, abortSuperseded: boolean | undefined): void {
  if (outcome.type === 'done') return;
  const fields = { key: keyOf(outcome.trigger), attempt: outcome.attempt };
  switch (outcome.type) {
    case 'retrying': {
      const level = isExpectedConflict(outcome.error, outcome.attempt) ? 'debug' : 'warn';
      return logger[level](
        { ...fields, err: outcome.error, delay: outcome.delay },
        'run failed, and will be tried again',
      );
    }
    case 'failed':
      return logger.error({ ...fields, err: outcome.error }, 'run failed, and will not be tried again');
    case 'aborted':
      return logger[abortSuperseded ? 'debug' : 'warn'](fields, 'run was aborted');
  }
}
