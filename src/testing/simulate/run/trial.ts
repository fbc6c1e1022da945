import type { Cluster } from '../../../cluster/cluster.js';
import { createCluster } from '../../../cluster/createCluster.js';
import { telemetryOf } from '../../../cluster/telemetry.js';
import { messageOf } from '../../../model/errors/errors.js';
import { consoleLogger, type Logger } from '../../../model/logger.js';
import { routedTransport } from '../../memory/routing.js';
import type { WorldState } from '../compare/state.js';
import { slackOf, type Fault } from '../fault.js';
import type { Finding, Report } from '../finding.js';
import type { Targets } from '../plan.js';
import { seededRandom } from '../random.js';
import type { SimulationContext, SimulationOptions } from '../simulationOptions.js';
import { Actor } from '../time/actor.js';
import { Clock } from '../time/clock.js';
import type { Settle } from '../time/virtualTime.js';
import { Activity } from './activity.js';
import { INJECTED, Injector, RESTART_DELAY } from './injector.js';
import { Judge } from './judge.js';
import { link, type NetworkPath } from './link.js';
import { OperatorProcess } from './operatorProcess.js';
import { Trace } from './trace.js';
import { Traffic } from './traffic.js';
import { WorkloadDriver } from './workload.js';
import { World } from './world.js';

/** A requeue after one minute, the commonest sort, falls within it. */
const QUIET_PERIOD = 70_000;
/** How long Kubernetes waits before it restarts a container that has exited. */
const EXIT_BACKOFF = 10_000;

/** What one run is to be. */
export interface TrialSetting {
  readonly options: SimulationOptions;
  readonly seed: number;
  readonly faults: readonly Fault[];
  /** The states of the first run. Absent in that run. */
  readonly expected?: readonly WorldState[];
  /** Default: the workload's. */
  readonly lastStep?: number;
  readonly settle: Settle;
}

/** What came of one run. */
export interface TrialResult {
  readonly finding: Finding | undefined;
  readonly trace: Trace;
  readonly states: readonly WorldState[];
  readonly targets: Targets;
}

/** One run: the operator and the workload on new servers, with some faults, until the last rest or a finding. */
export class Trial {
  private finding: Finding | undefined;
  private readonly report: Report = (finding) => void (this.finding ??= finding);
  private readonly clock = new Clock(this.report);
  private readonly trace = new Trace(this.clock);
  private readonly host: Actor;
  private readonly world: World;
  private readonly activity: Activity;
  private readonly operator: OperatorProcess;
  private readonly workload: WorkloadDriver;
  private readonly injector: Injector;
  private readonly judge: Judge;
  private readonly traffic: Traffic;
  private lastFailure: unknown;

  constructor(private readonly setting: TrialSetting) {
    const { options, seed, faults, expected } = setting;
    const {
      objects,
      absent,
      webhooks,
      logs,
      exec,
      clusters = { memory: { objects, absent, webhooks, logs, exec } },
    } = options;
    const { ignore = [], quietPeriod = QUIET_PERIOD } = options;
    const { clock, trace, report } = this;
    const hasFaults = faults.length > 0;
    // A run with faults follows the first until one strikes. A second run without any is there to draw other numbers.
    const chance = `${seed} ${expected && !hasFaults ? 'again' : 'first'}`;

    const host = (this.host = new Actor(clock, seededRandom(`${chance} host`), (cause) =>
      report({ reason: 'workload', summary: `A timer of a fake or a check threw: ${messageOf(cause)}`, cause }),
    ));
    const fakes = host.run(() => options.fakes?.());
    const world = (this.world = new World(host, clusters, fakes, seed));
    const activity = (this.activity = new Activity(clock, quietPeriod + slackOf(faults), report));
    const operator = (this.operator = new OperatorProcess({
      clock,
      seed: chance,
      operator: options.operator,
      connect: (life, logger) => this.connect(life, logger, (name) => this.traffic.operatorRoute(name)),
      onFailure: (error, delay) => this.noteFailure(error, delay),
      onExit: (how, cause) => this.noteExit(how, cause),
      onRestart: () => trace.add('operator', 'starts again'),
    }));
    const injector = (this.injector = new Injector(faults, { world, operator, activity, trace }));
    const judge = (this.judge = new Judge({ options, world, host, expected, hasFaults, report }));
    const onChanges = judge.afterWrite.bind(judge);
    const workload = (this.workload = new WorkloadDriver(clock, seed, report));
    const onWorkloadWrite = workload.noteWrite.bind(workload);
    this.traffic = new Traffic({ world, injector, activity, trace, ignore, report, onChanges, onWorkloadWrite });
  }

  async run(): Promise<TrialResult> {
    try {
      await this.play();
    } finally {
      this.host.kill();
      this.workload.actor.kill();
      this.operator.dispose();
      this.clock.realWork.abandon();
    }
    return { finding: this.finding, trace: this.trace, states: this.judge.states, targets: this.traffic.targets };
  }

  /** Once there is a finding, each wait ends at once. */
  private async play(): Promise<void> {
    const { workload, traffic } = this;
    this.operator.start();
    await this.checkpoint();

    const context = this.connect(workload.actor, consoleLogger, (name) => traffic.workloadRoute(name));
    workload.start(this.setting.options.workload, context);
    while (!this.finding) {
      traffic.beginStep();
      const isReady = (): boolean => workload.finished || workload.wantsRest;
      await this.advance(() => workload.awakeAt + this.activity.patience, isReady);
      if (!isReady())
        this.report({ reason: 'workload', summary: 'The workload waits for something that never comes.' });
      await this.checkpoint();
      if (workload.finished) break;
      if (traffic.step === this.setting.lastStep) return;
      workload.resume();
    }
    this.judge.atEnd();
    if (traffic.used) return;
    this.report({ reason: 'unsupported', summary: 'The operator sent no request to the clusters that it was given.' });
  }

  private async checkpoint(): Promise<void> {
    await this.rest();
    await this.check();
    if (this.finding) return;
    this.judge.atRest();
    if (this.finding || !this.setting.faults.some(({ type }) => type === 'restart')) return;
    this.trace.add('operator', 'is stopped');
    this.injector.crash(RESTART_DELAY);
    await this.rest();
    this.judge.afterRestart();
    // Only the checks can see what the new life did to a fake.
    await this.check();
  }

  private async rest(): Promise<void> {
    this.activity.beginWait();
    await this.advance(() => this.activity.restsAt);
    this.activity.endWait();
    if (!this.finding) this.trace.add('rest', '');
  }

  /** Makes the user's checks, at a rest. */
  private async check(): Promise<void> {
    if (this.finding) return;
    this.judge.checkAlways();
    // At the first rest, the invariant may speak of what the workload has yet to make.
    if (this.traffic.step === 0 || !this.setting.options.invariant) return;
    let done = false;
    const { now } = this.clock;
    this.judge.checkInvariant(() => (done = true));
    await this.advance(() => now);
    if (!done) this.report({ reason: 'unsupported', summary: 'The option "invariant" cannot wait for time to pass.' });
  }

  /** Lets time pass until `limit()`, a finding, or `isDone()`. */
  private async advance(limit: () => number, isDone = (): boolean => false): Promise<void> {
    while (!this.finding && !isDone() && this.clock.advance(limit())) await this.setting.settle(this.clock);
  }

  private connect(actor: Actor, logger: Logger, routeTo: (cluster: string) => NetworkPath): SimulationContext<Cluster> {
    return this.world.contextOf((name, { labels }) => {
      const transport = routedTransport(this.world.serverOf(name), link(actor, routeTo(name)));
      const cluster = createCluster({ name, labels, logger, transport });
      // A fight that has been slowed down is no rest.
      telemetryOf(cluster).delays$.subscribe(({ delay }) => this.activity.expect(delay));
      return cluster;
    });
  }

  private noteFailure(error: unknown, delay: number | undefined): void {
    const message = messageOf(error);
    if (delay !== undefined) this.activity.failed(message, delay);
    // A controller both logs a failure and emits it, and a fault has a line of its own.
    if (error !== this.lastFailure && !message.includes(INJECTED)) this.trace.add('operator', `error: ${message}`);
    this.lastFailure = error;
  }

  private noteExit(how: string, cause: unknown): void {
    this.trace.add('operator', `exits: its stream ${how}`);
    if (this.setting.faults.length === 0) {
      return this.report({ reason: 'exited', summary: `With no fault to blame, the operator ${how}`, cause });
    }
    this.activity.failed(`its stream ${how}`, EXIT_BACKOFF);
    this.injector.crash(EXIT_BACKOFF);
  }
}
