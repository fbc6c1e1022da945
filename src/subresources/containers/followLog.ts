import {
  catchError,
  concat,
  concatMap,
  concatWith,
  defer,
  EMPTY,
  filter,
  ignoreElements,
  map,
  of,
  repeat,
  take,
  tap,
  throwError,
  type Observable,
} from 'rxjs';
import { DEFAULT_TIMEOUT } from '../../cluster/client/apiClient.js';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { Pod } from '../../kinds/workloads.js';
import { backoffDelay, completeBackoff } from '../../model/backoff.js';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { keyOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { timestampOf } from '../../model/timestamps.js';
import { abortable } from '../../rx/cancellation.js';
import { after, monotonicClock } from '../../rx/scheduling.js';
import { BoundedText } from './boundedText.js';
import { FollowedRun, type Life } from './followedRun.js';
import { logLines } from './logLines.js';
import { LogPosition, STAMP_BYTES, withoutStamp } from './logPosition.js';
import { openStream, queryOf, wholeStream } from './podStream.js';

/** What to follow. */
export interface FollowSettings {
  readonly cluster: Cluster;
  /** Without its query. */
  readonly request: ResourceRequest;
  readonly parameters: Start & { readonly container?: string; readonly timestamps?: boolean };
  readonly maxLineBytes: number;
  /** For the opening of each connection. */
  readonly timeout: number;
}

/** Where in the log a connection starts. */
interface Start {
  readonly tailLines?: number;
  readonly sinceSeconds?: number;
  readonly sinceTime?: string;
}

const PAUSES = completeBackoff({ initial: 100, max: 5000 });
/** How often to ask for the rest of an ended container's log. Its node may be gone for good, while its pod stays. */
const MOST_LAST_READS = 10;

/**
 * Follows a log over as many connections as it takes. The end of one says nothing: a proxy's idle limit, the kubelet's
 * and a kubelet that dies all look like the container's exit. So after each, the pod's status decides.
 *
 * ```text
 * read the pod ─► follow ─► pause ─► read the pod ─► running: follow from the last line
 *                                                 ─► ended or restarted: read what is left, and complete
 *                                                 ─► gone or replaced: complete
 * ```
 */
export function followLog(settings: FollowSettings): Observable<string> {
  return defer(() => {
    const follower = new Follower(settings);
    const end$ = settings.parameters.tailLines === undefined ? EMPTY : follower.findEnd();
    return concat(follower.findRun(), end$, follower.lines());
  });
}

class Follower {
  private readonly position = new LogPosition();
  private readonly pod: Ref;
  private readonly now: () => number;
  private readonly startedAt: number;
  private readonly run: FollowedRun;
  /** Whether {@link findEnd} found a line. */
  private hadLines = false;
  /** `broken` from a failure until the next connection is open. */
  private state: 'new' | 'open' | 'broken' | 'done' = 'new';
  /** How many connections in a row have brought no new line. */
  private idle = 0;
  private lastReads = 0;
  /** The start of a line at which the last connection ended. The next one brings it again. */
  private rest: string | undefined;

  constructor(private readonly settings: FollowSettings) {
    this.pod = { namespace: settings.request.namespace, name: settings.request.name! };
    this.now = monotonicClock(schedulerOf(settings.cluster));
    this.startedAt = this.now();
    this.run = new FollowedRun(settings.parameters.container);
  }

  findRun(): Observable<never> {
    return this.readPod().pipe(
      tap((pod) => this.run.pin(pod)),
      ignoreElements(),
    );
  }

  /** Notes where the log ends, for a resume before any line. Our own clock cannot say where the node's log ended. */
  findEnd(): Observable<never> {
    const { cluster, request, parameters, maxLineBytes, timeout } = this.settings;
    const query = queryOf({ ...parameters, tailLines: 1, timestamps: true });
    return wholeStream(cluster, { ...request, query }, timeout).pipe(
      logLines(maxLineBytes + STAMP_BYTES),
      take(1),
      tap((line) => {
        this.hadLines = true;
        if (parameters.tailLines === 0) this.position.advance(line);
      }),
      ignoreElements(),
    );
  }

  lines(): Observable<string> {
    const { cluster, parameters } = this.settings;
    const pause = () => after(backoffDelay(PAUSES, ++this.idle), schedulerOf(cluster));
    return defer(() => (this.state === 'new' ? this.read(parameters, 'running') : this.resume())).pipe(
      catchError((error: unknown) => this.survive(error)),
      repeat({ delay: () => (this.state === 'done' ? EMPTY : pause()) }),
      concatWith(defer(() => (this.rest === undefined || this.position.isCutStamp(this.rest) ? EMPTY : of(this.rest)))),
      filter((line) => this.position.advance(line)),
      tap(() => (this.idle = 0)),
      map((line) => this.shown(line)),
    );
  }

  private read(start: Start, life: Life): Observable<string> {
    const { cluster, request, parameters, maxLineBytes, timeout } = this.settings;
    const which = { container: parameters.container, follow: life === 'running', previous: life === 'restarted' };
    const query = queryOf({ ...start, ...which, timestamps: true });
    return openStream(cluster, { ...request, query }, timeout).pipe(
      tap((frame) => {
        if (frame.type !== 'OPENED') return;
        if (this.state !== 'new') this.position.rewind();
        this.state = 'open';
        this.rest = undefined;
      }),
      logLines(maxLineBytes + STAMP_BYTES, (rest) => (this.rest = rest)),
    );
  }

  private resume(): Observable<string> {
    return this.readPod().pipe(
      concatMap((pod) => {
        let life = this.run.lifeIn(pod, this.position.time);
        if (life === 'unknown') life = this.state === 'broken' ? 'running' : 'over';
        if (life === 'running') return this.read(this.nextStart(), life);
        this.lastReads++;
        const last$ = life === 'over' ? EMPTY : this.read(this.nextStart(), life);
        return last$.pipe(
          catchError((error: unknown) => (isWithoutLog(error) ? EMPTY : throwError(() => error))),
          tap({ complete: () => (this.state = 'done') }),
        );
      }),
    );
  }

  private readPod(): Observable<Pod | undefined> {
    const timeout = Math.min(this.settings.timeout, DEFAULT_TIMEOUT);
    return abortable((signal) => this.settings.cluster.get(Pod, this.pod, { signal, timeout }));
  }

  private nextStart(): Start {
    const { tailLines, sinceSeconds, sinceTime } = this.settings.parameters;
    const { time, isAtStart } = this.position;
    if (time !== undefined) return { sinceTime: timestampOf(time) };
    // These two count back from now, and would pass over what was written between two connections.
    return {
      tailLines: isAtStart && !this.hadLines ? undefined : tailLines,
      sinceSeconds: sinceSeconds && sinceSeconds + Math.ceil((this.now() - this.startedAt) / 1000),
      sinceTime,
    };
  }

  /** Throws unless another connection may fare better. The first one's refusal is the caller's to see. */
  private survive(error: unknown): Observable<never> {
    const isPassing = error instanceof ApiError && (error.code === 429 || error.code >= 500 || isWithoutLog(error));
    const mayTryAgain = this.state !== 'new' && this.lastReads < MOST_LAST_READS;
    if (!mayTryAgain || !(isPassing || error instanceof ConnectionError)) throw error;
    const { cluster } = this.settings;
    // One cut is routine for a quiet log.
    const level = this.state === 'broken' ? 'warn' : 'debug';
    this.state = 'broken';
    cluster.logger[level](
      { cluster: cluster.name, pod: keyOf(this.pod), err: error },
      'log was cut off, and will be resumed',
    );
    return EMPTY;
  }

  private shown(line: string): string {
    const { parameters, maxLineBytes } = this.settings;
    const text = parameters.timestamps ? line : withoutStamp(line);
    if (Buffer.byteLength(text) <= maxLineBytes) return text;
    const cut = new BoundedText(maxLineBytes);
    cut.add(Buffer.from(text));
    return cut.take();
  }
}

/** Whether the server or the kubelet no longer has the pod, or the container. */
function isWithoutLog(error: unknown): boolean {
  return error instanceof ApiError && (error.code === 400 || error.code === 404);
}
