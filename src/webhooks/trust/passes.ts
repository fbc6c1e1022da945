import {
  defer,
  ignoreElements,
  merge,
  race,
  repeat,
  Subject,
  switchMap,
  take,
  tap,
  type Observable,
  type SchedulerLike,
  of,
} from 'rxjs';
import type { RequestOptions } from '../../cluster/requests/requestOptions.js';
import { backoffDelay, completeBackoff } from '../../model/backoff.js';
import { isAlreadyExists, isConflict } from '../../model/errors/apiError.js';
import { messageOf } from '../../model/errors/errors.js';
import type { Logger } from '../../model/logger.js';
import { abortable } from '../../rx/cancellation.js';
import { after, monotonicClock } from '../../rx/scheduling.js';

/** One round of reading everything and writing what differs. */
export interface Pass {
  /** The options of each request. */
  readonly request: RequestOptions;
  /** The time of day. */
  readonly now: () => number;
  /** Gives the result of `work`. If that fails it gives `undefined`, logs `failure`, and has the pass repeated. */
  readonly attempt: <T>(failure: string, work: () => Promise<T>) => Promise<T | undefined>;
  /** Logs a change that was made in the cluster. */
  readonly wrote: (message: string) => void;
  /** Logs a warning, unless the previous pass had it too. */
  readonly warn: (message: string) => void;
  /** Has the next pass start within so many milliseconds of this one's end. */
  readonly repeatWithin: (delay: number) => void;
}

const BACKOFF = completeBackoff({ initial: 100, max: 10_000, jitter: 0.2 });
/** Passes run one at a time, so a request that hangs holds up all the rest. */
const REQUEST_TIMEOUT = 15_000;
/** So many writing passes within so many milliseconds mean that someone undoes the writes. */
const FIGHT = { passes: 10, within: 5000 };

/**
 * Runs `work` at once, after each change, and when the milliseconds that it resolves to have passed. Changes during a
 * pass lead to one more. A pass in which something failed is repeated with backoff. It never emits or ends.
 */
export function runPasses(
  work: (pass: Pass) => Promise<number>,
  changes$: Observable<unknown>,
  { scheduler, logger }: { readonly scheduler: SchedulerLike; readonly logger: Logger },
): Observable<never> {
  return defer(() => {
    const clock = monotonicClock(scheduler);
    const changed$ = new Subject<unknown>();
    let changes = 0;
    let failures = 0;
    let writeTimes: number[] = [];
    let logged = new Set<string>();

    /** Resolves to what the next pass waits for. */
    async function runOne(signal: AbortSignal): Promise<Observable<unknown>> {
      const [changesBefore, loggedBefore, failuresBefore] = [changes, logged, failures];
      const outcome = { failed: false, wrote: false, rest: Infinity };
      logged = new Set();
      const isNews = (line: string): boolean => logged.size < logged.add(line).size && !loggedBefore.has(line);
      const pass: Pass = {
        request: { signal, timeout: REQUEST_TIMEOUT },
        now: () => scheduler.now(),
        async attempt(failure, step) {
          try {
            signal.throwIfAborted();
            return await step();
          } catch (err) {
            outcome.failed = true;
            // Another replica was first. The next pass adopts what it wrote.
            const isExpected = signal.aborted || isConflict(err) || isAlreadyExists(err);
            if (!isExpected && isNews(`${failure}: ${messageOf(err)}`)) logger.error({ err }, failure);
            return undefined;
          }
        },
        wrote(message) {
          outcome.wrote = true;
          logger.info({}, message);
        },
        warn: (message) => void (!signal.aborted && isNews(message) && logger.warn({}, message)),
        repeatWithin: (delay) => void (outcome.rest = Math.min(outcome.rest, Math.max(0, Math.ceil(delay)))),
      };
      const rest = (await pass.attempt('Cannot look after the webhook certificates', () => work(pass))) ?? Infinity;
      failures = outcome.failed ? failuresBefore + 1 : 0;
      writeTimes = [...writeTimes.filter((time) => time > clock() - FIGHT.within), ...(outcome.wrote ? [clock()] : [])];
      if (writeTimes.length >= FIGHT.passes) {
        pass.warn('Something keeps undoing the writes to the webhook Secret or a caBundle; do the manifests set one?');
        return after(FIGHT.within, scheduler);
      }
      const delay = Math.min(rest, outcome.rest, outcome.failed ? backoffDelay(BACKOFF, failures) : Infinity);
      return defer(() => (changes > changesBefore ? of(0) : race(changed$, after(delay, scheduler))));
    }

    const passes$ = abortable(runOne).pipe(
      switchMap((next$) => next$.pipe(take(1))),
      repeat(),
    );
    return merge(changes$.pipe(tap(() => changed$.next(++changes))), passes$).pipe(ignoreElements());
  });
}
