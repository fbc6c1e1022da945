import { applyWithCaches } from '../apply/applyResources.js';
import type { RecordEvent } from '../apply/events/eventRecorder.js';
import { withFinalizerThrough } from '../apply/finalizers.js';
import { ObjectWriter, type TrackWrite } from '../apply/objectWriter.js';
import { checkStage, ownerWritesOf, stageOf, type Applied, type Resources, type Slots } from '../apply/resources.js';
import { writeConditions, writeStatus, type StatusWriteOptions } from '../apply/status/writeStatus.js';
import type { Cluster } from '../cluster/cluster.js';
import { messageOf } from '../model/errors/errors.js';
import { withLogFields, type Logger } from '../model/logger.js';
import { describeObject, type KubeObject } from '../model/object.js';
import { aBoolean, aFunction, anything, checkOptions } from '../model/options.js';
import { keyOf } from '../model/ref.js';
import type { Stores } from '../operators/queue/latestStores.js';
import type { RunContext } from '../operators/reconcile.js';
import { settle } from '../rx/settle.js';
import type { EchoFilter } from './consistency/echoFilter.js';
import type { ControllerContext, Relations } from './context.js';
import type { AnyControllerOptions } from './controllerOptions.js';
import { isCancelled, isExpectedConflict, isLostReport } from './failures.js';
import type { Sources } from './sources.js';

/** What all the runs of one subscription to a controller share. */
export interface SharedByRuns {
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
type Callback = (object: KubeObject, context: Context) => unknown;

/** A status to write, the generation that it describes, and whether it comes from a dry run. */
interface StatusWrite extends Pick<StatusWriteOptions, 'generation' | 'dryRun'> {
  readonly update: unknown;
}

/** One run of a controller, for a primary that exists. */
export class PrimaryRun {
  private readonly writer: ObjectWriter;
  private readonly log: Logger;
  /** The writes that were started through the context. None of these Promises rejects. */
  private readonly started: Promise<unknown>[] = [];

  constructor(
    private readonly shared: SharedByRuns,
    private readonly primary: KubeObject,
    private readonly run: RunContext<Stores>,
  ) {
    this.writer = new ObjectWriter(primary);
    this.log = withLogFields(shared.logger, { key: keyOf(primary) });
  }

  async execute(): Promise<unknown> {
    const { cluster, sources, options } = this.shared;
    const { name: fieldManager, finalizer, reconcile } = options;
    const { primary, writer, track } = this;
    const { signal } = this.run;
    // `onFailure` gets the same object as the callback that failed, so with a finalizer that this run has added.
    let given = primary;
    const apply = (object: KubeObject) => this.invoke(reconcile, (given = object), signal);

    try {
      if (!finalizer) return primary.metadata.deletionTimestamp ? undefined : await apply(primary);
      const cleanUp = async (object: KubeObject) => {
        const result = await this.invoke(finalizer.cleanUp, object, signal);
        // Removing the finalizer may remove the primary, so writes that `cleanUp` did not await go first.
        await Promise.all(this.started);
        return result;
      };
      const steps = { name: finalizer.name, apply, cleanUp, fieldManager, signal, track };
      return await withFinalizerThrough(writer, cluster, sources.kind, primary, steps);
    } catch (error) {
      await this.reportFailure(error, given);
      throw error;
    } finally {
      // A write that the user did not await is still this run's: the next run of the key must not overtake it.
      await Promise.all(this.started);
    }
  }

  private readonly track: TrackWrite = (current, send) => this.shared.echoes.track(current, send);

  private async reportFailure(error: unknown, object: KubeObject): Promise<void> {
    const { onFailure } = this.shared.options;
    const { signal, attempt } = this.run;
    if (!onFailure || isCancelled(signal) || isExpectedConflict(error, attempt)) return;
    // After a timeout the run's signal has aborted, and would refuse the requests that report it.
    const timedOut = signal.aborted;
    const reportSignal = timedOut ? this.shared.lifetime : signal;
    const report: Callback = (...given) => onFailure(timedOut ? signal.reason : error, ...given);
    try {
      await this.invoke(report, object, reportSignal);
    } catch (err) {
      if (isCancelled(reportSignal)) return;
      if (isLostReport(error, err)) {
        throw new Error(`Could not report "${messageOf(error)}": ${messageOf(err)}`, { cause: err });
      }
      this.log.error({ err }, 'onFailure failed');
    }
  }

  private invoke(callback: Callback, object: KubeObject, signal: AbortSignal): Promise<unknown> {
    return settle(() => callback(object, this.contextOf(object, signal)), signal);
  }

  private contextOf(object: KubeObject, signal: AbortSignal): Context {
    const { cluster, sources, record } = this.shared;
    const { name: fieldManager } = this.shared.options;
    const { stores, attempt } = this.run;
    const { writer, track } = this;
    const send = (write: typeof writeStatus | typeof writeConditions, { update, generation, dryRun }: StatusWrite) => {
      const how = { generation, dryRun, fieldManager, signal, track };
      return writer.write((latest) => write(cluster, sources.kind, latest, update as never, how), how);
    };
    return {
      signal,
      attempt,
      log: this.log,
      stores: sources.ownStoresIn(stores),
      related: sources.relatedIn(stores, object) as Context['related'],
      apply: (prepared, options) =>
        this.start(() => {
          checkOptions('apply', options, { target: anything, namespaces: anything, dryRun: aBoolean });
          checkStage('applyResources', prepared, 'prepared');
          return applyWithCaches(cluster, prepared, {
            ...options,
            fieldManager,
            signal,
            cached: (kind) => sources.childrenIn(stores, kind),
            cachedNamespaces: sources.namespaces,
            // Any other owner may be a newer version than the writer knows, or another object.
            ownerWriter: prepared.owner === object ? writer : undefined,
          });
        }),
      setStatus: (given: unknown, compute?: (children: never) => unknown) =>
        this.start(() => send(writeStatus, statusWriteOf(object, given, compute))),
      setConditions: (update) =>
        this.start(() => send(writeConditions, { update, generation: object.metadata.generation })),
      record: (event) => record(object, event),
    };
  }

  /** Starts a write of the context. The caller gets a Promise of its own, so a failure that it ignores is still unhandled. */
  private async start<R>(write: () => Promise<R>): Promise<R> {
    const result = write();
    this.started.push(result.catch(() => undefined));
    return await result;
  }
}

/** Reads the arguments of `setStatus`: a status, or applied resources and a function of their children. */
function statusWriteOf(primary: KubeObject, given: unknown, compute?: (children: never) => unknown): StatusWrite {
  if (compute === undefined && !stageOf(given)) return { update: given, generation: primary.metadata.generation };
  checkStage('setStatus', given, 'applied');
  aFunction(compute, 'setStatus: compute');
  const applied = given as Resources<KubeObject, Slots, Applied>;
  const { owner, children } = applied;
  if (owner.metadata.uid !== primary.metadata.uid) {
    throw new TypeError(
      `setStatus: these are the resources of ${describeObject(owner)}, not of ${describeObject(primary)}`,
    );
  }
  const { dryRun } = ownerWritesOf(applied);
  return { update: compute!(children as never), generation: owner.metadata.generation, dryRun };
}
