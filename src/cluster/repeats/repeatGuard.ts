import { defer, filter, firstValueFrom, merge, NEVER, Subject, type Subscription } from 'rxjs';
import { cloneJson } from '../../model/json.js';
import type { Logger } from '../../model/logger.js';
import type { KubeObject } from '../../model/object.js';
import { pathOf, prefixOf } from '../../model/paths.js';
import { isWrite, type PathRequest, type ResourceRequest } from '../../model/request.js';
import { fieldSelectorText } from '../../model/selectors/fieldSelector.js';
import { failOnAbort, failWhen, isCancelled } from '../../rx/cancellation.js';
import { after } from '../../rx/scheduling.js';
import type { ApiClient } from '../client/apiClient.js';
import type { SendRequest } from '../requests/requester.js';
import type { WriteOptions } from '../requests/requestOptions.js';
import type { DelayedWrite } from '../telemetry.js';
import { outOfScope, scopeOf, type WriteScope } from '../writeScope.js';
import { History } from './history.js';
import type { Forecast, Series } from './series.js';
import { kindOf, warnOfRepeats } from './warning.js';
import { identify, type IdentifiedWrite } from './writeIdentity.js';
import { replicasIn } from './writtenFields.js';

/** A run that `requeueAfter` began after this long or longer is periodic work, and its writes are no repeats. */
const SLOW_PERIOD = 1_000;
/** A fight is logged at its first delay and then after this many more, which take five minutes. */
const DELAYS_PER_WARNING = 10;
const READ_TIMEOUT = 5_000;

/** One write, on its way through the guard. */
interface Passage {
  readonly scope: WriteScope;
  readonly write: IdentifiedWrite;
  readonly history: History;
  readonly series: Series;
  readonly signal: AbortSignal | undefined;
}

/** The result of reading the written object; `undefined` when it could not be read. */
type Reading = { readonly live: KubeObject | undefined } | undefined;

/**
 * Slows down a fight: the same write, made again and again for one generation of an owner because something undoes it.
 * Such a write waits, for longer each time, and is then sent as it was. Meanwhile its run holds no slot.
 */
export class RepeatGuard {
  private readonly delays = new Subject<DelayedWrite>();
  private readonly ofQueues = new WeakMap<Subscription, History>();
  private readonly ofNoQueue: History;

  readonly delays$ = this.delays.asObservable();

  /** `defaultManager` is the field manager of a write that names none. */
  constructor(
    private readonly send: SendRequest,
    private readonly client: ApiClient,
    private readonly settings: { readonly cluster: string; readonly defaultManager: string; readonly logger: Logger },
  ) {
    this.ofNoQueue = new History(client.scheduler);
  }

  readonly request: SendRequest = <R>(request: ResourceRequest | PathRequest, options: WriteOptions = {}) => {
    const scope = isWrite(request.verb) ? scopeOf(options.signal) : undefined;
    return scope ? this.write<R>(scope, request, options) : this.send<R>(request, options);
  };

  private async write<R>(scope: WriteScope, given: ResourceRequest | PathRequest, options: WriteOptions): Promise<R> {
    const write = identify(given, options, scope.intent);
    if (!write) return this.sendFor(scope, given, options);
    const history = this.historyOf(scope);
    const series = history.seriesOf(scope, write);
    const isFree = history.isFree(scope);
    const busy = history.busyTimeOf(scope);
    const isRepeat = series.ask(history.now(), (scope.run?.requeuedAfter ?? 0) >= SLOW_PERIOD, busy);
    let forecast: Forecast = { isRepeat };
    let request = given;
    if (isRepeat && (series.needsRead(write) || (!isFree && series.delayAt(history.now()) > 0))) {
      // The caller may change its body while the write waits.
      request = { ...given, body: cloneJson(given.body) };
      forecast = await this.holdBack({ scope, write, history, series, signal: options.signal }, isFree);
    }
    if (series.isDelayed) await scope.recheck?.();
    const { signal } = options;
    const isSent = !signal?.aborted;
    const sentAt = history.now();
    try {
      const reply = await this.sendFor<R>(scope, request, options);
      series.stored(write, reply, forecast, history.now());
      if (!isRepeat) history.noteDifferent(scope);
      return reply;
    } catch (error) {
      if (isSent && signal && isCancelled(signal)) series.superseded(write, forecast, history.now());
      throw error;
    } finally {
      busy.addWrite(sentAt, history.now());
    }
  }

  // An in-memory server tells its watchers within the request, and what they write in turn is not this scope's.
  private async sendFor<R>(scope: WriteScope, ...request: Parameters<SendRequest>): Promise<R> {
    const reply = await outOfScope(() => this.send<R>(...request));
    scope.onWrite?.();
    return reply;
  }

  private async holdBack(passage: Passage, isFree: boolean): Promise<Forecast> {
    const { write, history, series } = passage;
    let reading: Reading;
    if (series.needsRead(write)) {
      // A rival may answer just as fast as this client reads, and so would always write between the read and the write.
      if (series.wasReadTooEarly) await this.read(passage);
      reading = await this.read(passage);
      if (!reading) return { isRepeat: false };
      if (series.stands(write, reading.live)) return { isRepeat: true, standing: reading.live };
    }
    const delay = isFree ? 0 : series.delayAt(history.now());
    if (delay > 0) await this.wait(passage, delay, reading);
    return { isRepeat: true, isUndone: reading !== undefined };
  }

  private async wait(passage: Passage, delay: number, reading: Reading): Promise<void> {
    const { scope, history, signal } = passage;
    const { run, owner } = scope;
    const { client } = this;
    signal?.throwIfAborted();
    scope.signal?.throwIfAborted();
    const news$ = run?.pause$.pipe(
      filter((each) => history.newsOf(run.key).endsDelay(each, run, owner, history.now())),
    );
    const delay$ = defer(() => {
      this.report(passage, delay, reading);
      return after(delay, client.scheduler);
    });
    await firstValueFrom(
      merge(news$ ?? NEVER, delay$).pipe(
        failOnAbort(signal),
        failOnAbort(scope.signal),
        failWhen(client.closed$, () => client.closedError()),
      ),
    );
  }

  private report(passage: Passage, delay: number, reading: Reading): void {
    const { scope, write, series } = passage;
    const { cluster, defaultManager, logger } = this.settings;
    this.delays.next({ kind: kindOf(write), delay });
    if (series.delays++ % DELAYS_PER_WARNING > 0) return;
    const own = write.fieldManager ?? defaultManager;
    void Promise.resolve(reading ?? this.read(passage)).then((seen) =>
      warnOfRepeats(scope.logger ?? logger, { cluster, write, own, delay, seen }),
    );
  }

  /** Reads by a list of one name. Whoever is woken by an object's changes may list it, and may lack `get`. */
  private async read({ write, scope, signal = scope.signal }: Passage): Promise<Reading> {
    const { request, kind, namespace, name } = write;
    const place =
      'path' in request
        ? { path: prefixOf(request.path) + pathOf({ kind, namespace }) }
        : { kind: request.kind, namespace: request.kind.namespaced ? namespace : undefined };
    const options = { keepManagedFields: true, timeout: READ_TIMEOUT, signal };
    try {
      const { items } = await this.send<{ items: readonly KubeObject[] }>(
        { verb: 'list', ...place, query: { fieldSelector: fieldSelectorText({ 'metadata.name': name }) } },
        options,
      );
      const live = items.find(({ metadata }) => metadata.name === name);
      if (!live || write.subresource !== 'scale' || replicasIn(live) !== undefined) return { live };
      // This custom resource keeps its replicas elsewhere, so only its Scale shows them.
      const scale = await this.send<KubeObject>({ ...request, verb: 'get', query: {}, body: undefined }, options);
      return { live: { ...scale, metadata: live.metadata } };
    } catch {
      return undefined;
    }
  }

  private historyOf({ run }: WriteScope): History {
    if (!run) return this.ofNoQueue;
    const history = this.ofQueues.get(run.queue) ?? new History(this.client.scheduler, run.queue);
    this.ofQueues.set(run.queue, history);
    return history;
  }
}
