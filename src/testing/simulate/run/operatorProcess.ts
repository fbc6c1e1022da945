import { isObservable, Subscription, tap } from 'rxjs';
import type { Cluster } from '../../../cluster/cluster.js';
import { messageOf } from '../../../model/errors/errors.js';
import { isRecord } from '../../../model/json.js';
import type { Logger } from '../../../model/logger.js';
import { seededRandom } from '../random.js';
import type { SimulationContext, SimulationOptions } from '../simulationOptions.js';
import { Actor } from '../time/actor.js';
import type { Alarm } from '../time/alarmQueue.js';
import type { Clock } from '../time/clock.js';

/** What an {@link OperatorProcess} needs of its run. */
export interface ProcessSetting {
  readonly clock: Clock;
  /** Decides each life's `Math.random`. */
  readonly seed: string;
  readonly operator: SimulationOptions['operator'];
  /** When work that is due at a time gets to run. Default: then. */
  readonly runsAt?: (due: number) => number;
  connect(life: Actor, logger: Logger): SimulationContext<Cluster>;
  /** Some work failed. With a `delay`, it is tried again after that. */
  onFailure(error: unknown, delay: number | undefined): void;
  /** The process has ended by itself. */
  onExit(how: string, cause?: unknown): void;
  onRestart(): void;
}

/** The operator as Kubernetes runs it: one life after another, each with nothing of the one before. */
export class OperatorProcess {
  private life: Actor | undefined;
  private lives = 0;
  private restart: Alarm | undefined;
  private readonly endings: (() => void)[] = [];

  constructor(private readonly setting: ProcessSetting) {}

  start(): void {
    const { clock, seed, operator, connect, onExit, runsAt } = this.setting;
    const exit = (how: string, cause?: unknown): void => {
      if (life.alive) onExit(how, cause);
    };
    const failed = (error: unknown): void => exit(`failed: ${messageOf(error)}`, error);
    const life: Actor = new Actor(clock, seededRandom(`${seed} life ${++this.lives}`), failed, runsAt);
    const subscription = new Subscription();
    this.life = life;
    this.endings.push(() => life.run(() => subscription.unsubscribe()));

    life.after(0, () => {
      const stream: unknown = operator(connect(life, this.loggerOf(life)));
      if (!isObservable(stream)) throw new TypeError('option "operator" must return an Observable');
      const heard = (value: unknown): void => {
        life.guard();
        // `perCluster` wraps each outcome.
        const outcome = isRecord(value) && 'cluster' in value ? value.value : value;
        if (!isRecord(outcome) || (outcome.type !== 'retrying' && outcome.type !== 'failed')) return;
        this.hear(life, outcome.error, outcome.delay);
      };
      subscription.add(stream.pipe(tap(heard)).subscribe({ error: failed, complete: () => exit('completed') }));
    });
  }

  /**
   * Kills this life, and starts the next after `downtime`. It is not unsubscribed from: a killed process runs no
   * `finally` and no teardown, which could undo half-finished work in a fake.
   */
  crash(downtime: number): void {
    const { clock, onRestart } = this.setting;
    this.life?.kill();
    if (this.restart) clock.cancel(this.restart);
    this.restart = clock.set(downtime, () => {
      onRestart();
      this.start();
    });
  }

  /** Unsubscribes every life, once the run has been judged, so that none stays on a stream that outlives it. */
  dispose(): void {
    this.life?.kill();
    for (const end of this.endings) {
      try {
        end();
      } catch {
        // What a dead process does as it is cleared away is no part of the run.
      }
    }
  }

  private loggerOf(life: Actor): Logger {
    const hear = ({ err, delay }: { err?: unknown; delay?: unknown }): void => this.hear(life, err, delay);
    return { debug: hear, info: hear, warn: hear, error: hear };
  }

  private hear(life: Actor, error: unknown, delay: unknown): void {
    if (life.alive && error !== undefined) this.setting.onFailure(error, typeof delay === 'number' ? delay : undefined);
  }
}
