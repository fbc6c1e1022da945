import {
  catchError,
  concat,
  concatMap,
  concatWith,
  defer,
  EMPTY,
  filter,
  from,
  ignoreElements,
  map,
  Observable,
  of,
  repeat,
  take,
  tap,
  throwError,
} from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { Pod } from '../../kinds/workloads.js';
import { backoffDelay, completeBackoff } from '../../model/backoff.js';
import { ApiError } from '../../model/errors/apiError.js';
import { ConnectionError } from '../../model/errors/connectionError.js';
import { keyOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { timestampOf } from '../../model/timestamps.js';
import { after, monotonicClock } from '../../rx/scheduling.js';
import { BoundedText } from './boundedText.js';
import { logLines } from './logLines.js';
import { LogPosition, STAMP_BYTES, withoutStamp } from './logPosition.js';
import { openStream, queryOf, wholeStream } from './podStream.js';

/** What to follow. */
export interface FollowSettings {
  readonly cluster: Cluster;
  /** Without its query. */
  readonly request: ResourceRequest;
  /** The pod's, when the caller knows it. */
  readonly uid: string | undefined;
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

/** What the pod's status says of the container whose log has been read. With `over`, there is nothing left to ask for. */
type Life = 'running' | 'ended' | 'restarted' | 'over';

const PAUSES = completeBackoff({ initial: 100, max: 5000 });
/** How often to ask for the rest of an ended container's log. Its node may be gone for good, while its pod stays. */
const MOST_LAST_READS = 10;

/**
 * Follows a log over as many connections as it takes. The end of one says nothing: a proxy's idle limit, the kubelet's
 * and a kubelet that dies all look like the container's exit. So after each, the pod's status decides.
 *
 * ```text
 * follow ─► pause ─► read the pod ─► running: follow from the last line
 *                                 ─► ended or restarted: read what is left, and complete
 *                                 ─► gone: complete
 * ```
 */
export function followLog(settings: FollowSettings): Observable<string> {
  return defer(() => {
    const follower = new Follower(settings);
    return concat(settings.parameters.tailLines === 0 ? follower.findEnd() : EMPTY, follower.lines());
  });
}

class Follower {
  private readonly position = new LogPosition();
  private readonly pod: Ref;
  private readonly now: () => number;
  private readonly startedAt: number;
  private uid: string | undefined;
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
    this.uid = settings.uid;
  }

  /** Notes the log's last line, for a resume before any new one. Our own clock cannot say where the node's log ended. */
  findEnd(): Observable<never> {
    const { cluster, request, parameters, maxLineBytes, timeout } = this.settings;
    const query = queryOf({ ...parameters, tailLines: 1, timestamps: true });
    return wholeStream(cluster, { ...request, query }, timeout).pipe(
      logLines(maxLineBytes + STAMP_BYTES),
      take(1),
      tap((line) => this.position.advance(line)),
      ignoreElements(),
    );
  }

  lines(): Observable<string> {
    const { cluster, parameters } = this.settings;
    const pause = () => after(backoffDelay(PAUSES, ++this.idle), schedulerOf(cluster));
    return defer(() => (this.state === 'new' ? this.read(parameters, 'running') : this.resume())).pipe(
      catchError((error: unknown) => this.survive(error)),
      repeat({ delay: () => (this.state === 'done' ? EMPTY : pause()) }),
      concatWith(defer(() => (this.rest === undefined ? EMPTY : of(this.rest)))),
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
        this.uid ??= pod?.metadata.uid;
        const life = pod && pod.metadata.uid === this.uid ? this.lifeIn(pod) : 'over';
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
    return new Observable((subscriber) => {
      const leaving = new AbortController();
      from(this.settings.cluster.get(Pod, this.pod, { signal: leaving.signal })).subscribe(subscriber);
      return () => leaving.abort();
    });
  }

  private lifeIn({ spec, status = {} }: Pod): Life {
    const name = this.settings.parameters.container ?? spec?.containers?.[0]?.name;
    const { containerStatuses = [], initContainerStatuses = [], ephemeralContainerStatuses = [] } = status;
    const all = [...containerStatuses, ...initContainerStatuses, ...ephemeralContainerStatuses];
    const { state, lastState } = all.find((each) => each.name === name) ?? {};
    // The status of a container can stay `running` in a pod that has failed, as when its node was lost.
    if (status.phase === 'Succeeded' || status.phase === 'Failed') return 'ended';
    if (!state) return status.phase === 'Running' || this.state === 'broken' ? 'running' : 'over';
    if (!state.running) return state.terminated || lastState?.terminated ? 'ended' : 'running';
    const isLaterRun = Date.parse(state.running.startedAt ?? '') > (this.position.time ?? Infinity);
    return lastState?.terminated && isLaterRun ? 'restarted' : 'running';
  }

  private nextStart(): Start {
    const { tailLines, sinceSeconds, sinceTime } = this.settings.parameters;
    const { time, isAtStart } = this.position;
    if (time !== undefined) return { sinceTime: timestampOf(time) };
    // These two count back from now, and would pass over what was written between two connections.
    return {
      tailLines: tailLines === 0 && isAtStart ? undefined : tailLines,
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
