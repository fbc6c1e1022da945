import type { Cluster } from '../../../cluster/cluster.js';
import { messageOf } from '../../../model/errors/errors.js';
import { aDuration } from '../../../model/options.js';
import type { Report } from '../finding.js';
import { seededRandom } from '../random.js';
import type { SimulationContext, SimulationOptions } from '../simulationOptions.js';
import { Actor } from '../time/actor.js';
import type { Clock } from '../time/clock.js';

/** A workload that waits this often is polling for something that will not come. */
const MOST_WAITS = 1_000;

/** A call of `rest()` that has yet to resolve. */
interface PendingRest {
  awaited: boolean;
  resolve: () => void;
}

/** The user's workload, and what it is waiting for. */
export class WorkloadDriver {
  readonly actor: Actor;
  finished = false;
  /** The last time at which it is known to have had something to do. */
  awakeAt = 0;
  private readonly resting: PendingRest[] = [];
  private waits = 0;

  constructor(
    clock: Clock,
    seed: number,
    private readonly report: Report,
  ) {
    // The same numbers in every run, so a workload may be random.
    this.actor = new Actor(clock, seededRandom(`${seed} workload`), (error) => this.fail(error));
  }

  private get wantsRest(): boolean {
    return this.resting.length > 0;
  }

  /** Whether it has played its part of this step. */
  get isReady(): boolean {
    return this.finished || this.wantsRest;
  }

  start(workload: SimulationOptions['workload'], context: SimulationContext<Cluster>): void {
    const { actor } = this;
    const rest = (): Promise<void> => this.rest();
    const sleep = (duration: number): Promise<void> => {
      aDuration(duration, 'sleep: the duration');
      return this.wait(duration, (resolve) => actor.after(duration, resolve));
    };
    const act = async (): Promise<void> => void (await workload?.({ ...context, rest, sleep }));
    this.awakeAt = actor.clock.now;
    actor.after(0, () => {
      act().then(
        () => this.finish(),
        (error: unknown) => this.fail(error),
      );
    });
  }

  /** Lets it go on after a rest. */
  resume(): void {
    this.awakeAt = Math.max(this.awakeAt, this.actor.clock.now);
    for (const { resolve } of this.resting.splice(0)) this.actor.after(0, resolve);
  }

  /** During a rest that is awaited, a write comes from something in the background, such as a stand-in for a kubelet. */
  noteWrite(label: string): void {
    if (this.resting.some(({ awaited }) => !awaited)) this.failForRest(`wrote (${label})`);
  }

  private rest(): Promise<void> {
    const pending: PendingRest = { awaited: false, resolve: () => undefined };
    this.resting.push(pending);
    const promise = this.wait(0, (resolve) => (pending.resolve = resolve));
    // Every way to wait for a Promise reads one of these at once. `await` reads only the first.
    // As the Promise's own fields, they would make V8 give up its short cuts for every Promise of the process.
    const noting = (value: unknown) => ({ get: () => ((pending.awaited = true), value) });
    const prototype = Object.create(Promise.prototype, { constructor: noting(Promise), then: noting(promise.then) });
    return Object.setPrototypeOf(promise, prototype) as Promise<void>;
  }

  private finish(): void {
    this.finished = true;
    if (this.wantsRest) this.failForRest('ended');
  }

  private failForRest(what: string): void {
    const summary = `The workload ${what} while a rest was pending.`;
    this.report({ reason: 'workload', summary, hint: 'Write "await rest()".' });
  }

  private wait(duration: number, register: (resolve: () => void) => void): Promise<void> {
    this.awakeAt = Math.max(this.awakeAt, this.actor.clock.now + duration);
    if (++this.waits > MOST_WAITS) {
      this.report({ reason: 'workload', summary: `The workload never finishes: it has waited ${MOST_WAITS} times.` });
    }
    return new Promise(register);
  }

  private fail(cause: unknown): void {
    this.report({ reason: 'workload', summary: 'The workload threw.', details: messageOf(cause).split('\n'), cause });
  }
}
