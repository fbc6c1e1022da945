import { fromEvent, isObservable, lastValueFrom, takeUntil } from 'rxjs';
import { applyWithCaches } from '../apply/applyResources.js';
import type { RecordEvent } from '../apply/events/eventRecorder.js';
import { addFinalizer, hasFinalizer, removeFinalizer, type Writer } from '../apply/finalizers.js';
import { checkStage, stageOf, type Applied, type Resources, type Slots } from '../apply/resources.js';
import { writeConditions, writeStatus } from '../apply/status/writeStatus.js';
import type { Cluster } from '../cluster/cluster.js';
import { messageOf } from '../model/errors/errors.js';
import { withLogFields, type Logger } from '../model/logger.js';
import { describeObject, type KubeObject } from '../model/object.js';
import { aFunction, anything, checkOptions } from '../model/options.js';
import { keyOf } from '../model/ref.js';
import type { Stores } from '../operators/queue/latestStores.js';
import type { RunContext } from '../operators/reconcile.js';
import { requeueAfter, requeueDelayOf } from '../operators/requeueAfter.js';
import type { EchoFilter } from './consistency/echoFilter.js';
import type { ControllerContext, Relations } from './context.js';
import type { AnyControllerOptions } from './controllerOptions.js';
import { isCancelled, isExpectedConflict, isLostReport } from './failures.js';
import { PrimaryStatus } from './primaryStatus.js';
import type { Sources } from './sources.js';

/** What all the runs of one subscription to a controller share. */
export interface RunSetting {
  readonly cluster: Cluster;
  readonly options: AnyControllerOptions;
  readonly sources: Sources;
  readonly echoes: EchoFilter;
  readonly record: RecordEvent;
  readonly logger: Logger;
  /** Aborts when the subscription ends. */
  readonly lifetime: AbortSignal;
}

type Context = ControllerContext<KubeObject, Relations<KubeObject>, Stores>;

/** One run of a controller, for a primary that exists. */
export class PrimaryRun {
  private readonly status: PrimaryStatus;
  private readonly log: Logger;
  private readonly writes: Promise<unknown>[] = [];

  constructor(
    private readonly setting: RunSetting,
    private object: KubeObject,
    private readonly run: RunContext<Stores>,
  ) {
    this.status = new PrimaryStatus(object, setting.echoes);
    this.log = withLogFields(setting.logger, { key: keyOf(object) });
  }

  async execute(): Promise<unknown> {
    try {
      return await this.step();
    } catch (error) {
      await this.reportFailure(error);
      throw error;
    } finally {
      // A write that the user did not await is still this run's: the next run of the key must not overtake it.
      await Promise.all(this.writes);
    }
  }

  /**
   * | being deleted | has the finalizer | step |
   * |---|---|---|
   * | no | yes, or there is none | reconcile |
   * | no | no | add it, then reconcile |
   * | yes | yes | clean up, then remove it |
   * | yes | no | nothing |
   */
  private async step(): Promise<unknown> {
    const { finalizer, reconcile, watch } = this.setting.options;
    const writer = this.writer(this.run.signal);
    const held = finalizer && hasFinalizer(this.object, finalizer.name);

    if (this.object.metadata.deletionTimestamp) {
      if (!held) return undefined;
      const result = await this.call(finalizer.cleanUp, writer);
      if (requeueDelayOf(result) !== undefined) return result;
      await Promise.all(this.writes);
      return removeFinalizer(writer, this.status.latest, finalizer.name);
    }
    if (finalizer && !held) {
      const added = await this.setting.echoes.track(this.object, () =>
        addFinalizer(writer, this.object, finalizer.name),
      );
      if (!added) return undefined;
      // The reply has not been through `transform`. The next run finds that version in the store.
      if (watch?.transform) return requeueAfter(0);
      this.object = this.status.latest = added;
    }
    return this.call(reconcile, writer);
  }

  private async reportFailure(error: unknown): Promise<void> {
    const {
      options: { onFailure },
      lifetime,
    } = this.setting;
    const { signal, attempt } = this.run;
    if (!onFailure || isCancelled(signal) || isExpectedConflict(error, attempt)) return;
    const timedOut = signal.aborted;
    const writer = this.writer(timedOut ? lifetime : signal);
    try {
      const report = (object: KubeObject, context: Context) =>
        onFailure(timedOut ? signal.reason : error, object, context);
      await this.call(report, writer);
    } catch (err) {
      if (isCancelled(writer.signal)) return;
      if (isLostReport(error, err)) {
        throw new Error(`Could not report "${messageOf(error)}": ${messageOf(err)}`, { cause: err });
      }
      this.log.error({ err }, 'onFailure failed');
    }
  }

  /** Calls a function of the user's, and waits for its value, Promise or Observable. */
  private async call(callback: (object: KubeObject, context: Context) => unknown, writer: Writer): Promise<unknown> {
    const { signal } = writer;
    signal.throwIfAborted();
    const result = await callback(this.object, this.contextOf(writer));
    // Work that ended early because it was aborted has not succeeded: a finalizer must stay.
    signal.throwIfAborted();
    if (!isObservable(result)) return result;
    const last = await lastValueFrom(result.pipe(takeUntil(fromEvent(signal, 'abort'))), { defaultValue: undefined });
    signal.throwIfAborted();
    return last;
  }

  private writer(signal: AbortSignal): Writer {
    const { cluster, sources, options } = this.setting;
    return { cluster, kind: sources.kind, fieldManager: options.name, signal };
  }

  private contextOf(writer: Writer): Context {
    const { cluster, fieldManager, signal } = writer;
    const { sources, record } = this.setting;
    const { stores, attempt } = this.run;
    return {
      signal,
      attempt,
      log: this.log,
      stores: sources.ownStoresIn(stores),
      related: sources.relatedIn(stores, this.object) as Context['related'],
      apply: (prepared, options) =>
        this.tracked(() => {
          checkOptions('apply', options, { target: anything, namespaces: anything });
          return applyWithCaches(cluster, prepared, {
            ...options,
            fieldManager,
            signal,
            cached: (kind) => sources.childrenIn(stores, kind),
            cachedNamespaces: sources.namespaces,
          });
        }),
      setStatus: (given: unknown, compute?: (children: never) => unknown) =>
        this.tracked(() => {
          const { status, of } = this.statusFrom(given, compute);
          return this.status.write(writer, writeStatus, status, of.metadata.generation);
        }),
      setConditions: (conditions) =>
        this.tracked(() => this.status.write(writer, writeConditions, conditions, this.object.metadata.generation)),
      record: (event) => record(this.object, event),
    };
  }

  /** The status that the arguments of `setStatus` give, and the version of the primary that it describes. */
  private statusFrom(given: unknown, compute?: (children: never) => unknown): { status: unknown; of: KubeObject } {
    if (compute === undefined && !stageOf(given)) return { status: given, of: this.object };
    checkStage('setStatus', given, 'applied');
    aFunction(compute, 'setStatus: compute');
    const { owner, children } = given as Resources<KubeObject, Slots, Applied>;
    if (owner.metadata.uid !== this.object.metadata.uid) {
      throw new TypeError(
        `setStatus: these are the resources of ${describeObject(owner)}, not of ${describeObject(this.object)}`,
      );
    }
    return { status: compute!(children as never), of: owner };
  }

  /** The caller gets a Promise of its own, so that a failure that it ignores is still an unhandled rejection. */
  private async tracked<R>(write: () => Promise<R>): Promise<R> {
    const result = write();
    this.writes.push(result.catch(() => undefined));
    return await result;
  }
}
