import { filter, Subject, takeUntil, tap, throwError, type Observable } from 'rxjs';
import { deepEqual } from '../../../model/json.js';
import type { ApiReply, WatchFrame } from '../../../model/transport.js';
import { Refusal } from '../../memory/refusal.js';
import type { RoutedRequest } from '../../memory/routing.js';
import { describeFault, DURATION, type Fault, type Moment, type Strike } from '../fault.js';
import type { Lateness, Spell } from '../pair/lateness.js';
import { seededRandom } from '../random.js';
import type { Activity } from './activity.js';
import type { OperatorProcess } from './operatorProcess.js';
import type { Trace } from './trace.js';
import type { World } from './world.js';

/** Ends the message of each error that a fault causes. */
export const INJECTED = 'by a simulated fault';
/** How long the operator is down after a crash. */
export const RESTART_DELAY = 1_000;

/** What an {@link Injector} acts on. */
export interface InjectorSetting {
  readonly world: World;
  readonly operator: OperatorProcess;
  readonly activity: Activity;
  readonly trace: Trace;
  readonly hearsAt?: Lateness['hearsAt'];
}

/** Brings about the faults of one run, on the operator's side of the network. */
export class Injector {
  /** When faults have held the operator up so far, not counting the time that it took to recover. */
  readonly holdUps: Spell[] = [];
  /** The broken watches and outages that are in force. */
  private readonly spells = new Set<Strike>();
  private readonly spellBegan = new Subject<void>();
  private readonly jitter: () => number;

  constructor(
    private readonly faults: readonly Fault[],
    private readonly setting: InjectorSetting,
  ) {
    const slow = faults.find((fault) => fault.type === 'slowNetwork');
    const random = seededRandom(slow?.seed ?? '');
    // Squared, so that most messages are quick and a few are overtaken.
    this.jitter = () => (slow ? Math.floor(random() ** 2 * slow.longest) : 0);
  }

  /** A request always takes time, so that a loop of them moves the clock. */
  delayTo(): number {
    return 1 + this.jitter();
  }

  delayFrom(cluster: string, { verb, kind }: RoutedRequest): number {
    if (verb !== 'watch') return this.jitter();
    const lags = this.faults.map((fault) =>
      fault.type === 'lateWatch' && fault.watched.cluster === cluster && fault.watched.kind === kind.kind
        ? fault.delay
        : 1,
    );
    const { world, hearsAt } = this.setting;
    const { now } = world.clock;
    return Math.max(1, ...lags, (hearsAt?.(now) ?? now) - now) + this.jitter();
  }

  /** Throws when `request` cannot reach `cluster` now. */
  checkReach(cluster: string, request: RoutedRequest): void {
    if (this.blocks(cluster, request)) throw injected('ECONNREFUSED', 'the connection was refused');
  }

  open(cluster: string, request: RoutedRequest): Observable<WatchFrame> {
    const broken$ = throwError(() => injected('ECONNRESET', 'the connection was reset'));
    if (this.blocks(cluster, request)) return broken$;
    return this.whileInReach(cluster, request, this.setting.world.serverOf(cluster).watch(request));
  }

  /** Mirrors the open connection of `request`, until a fault breaks it. */
  whileInReach<T>(cluster: string, request: RoutedRequest, frames$: Observable<T>): Observable<T> {
    const breaks$ = this.spellBegan.pipe(
      filter(() => this.blocks(cluster, request)),
      tap(() => this.checkReach(cluster, request)),
    );
    return frames$.pipe(takeUntil(breaks$));
  }

  /** Lets the faults of a write strike round `carryOut`. It throws when the writer gets no reply. */
  write(moment: Moment, label: string, carryOut: () => ApiReply): ApiReply {
    const strikes = this.faults.filter(
      (fault): fault is Strike => fault.at?.write === moment.write && deepEqual(fault.at, moment),
    );
    const isLate = (fault: Strike): boolean =>
      fault.type === 'lostReply' || ('when' in fault && fault.when === 'after');
    const early = strikes.filter((fault) => !isLate(fault));
    for (const fault of early) this.strike(fault, moment.by === 'operator' ? ` (${label})` : '');
    if (moment.by === 'workload') return carryOut();
    if (early.some(({ type }) => type === 'crash' || type === 'downtime')) throw injected('EPIPE', 'it was killed');
    if (early.some(({ type }) => type === 'refusal')) return new Refusal(500, { message: `refused ${INJECTED}` }).reply;

    const reply = carryOut();
    const late = strikes.filter(isLate);
    for (const fault of late) this.strike(fault, '');
    if (late.length > 0) throw injected('ECONNRESET', 'the reply was lost');
    return reply;
  }

  /** Kills the operator, which is not at rest before its next life has begun. */
  crash(downtime: number): void {
    this.setting.operator.crash(downtime);
    this.holdUp(downtime);
  }

  private holdUp(duration: number): void {
    const { now } = this.setting.world.clock;
    this.holdUps.push({ from: now, to: now + duration });
    this.setting.activity.expect(duration);
  }

  private strike(fault: Strike, note: string): void {
    const { world, trace } = this.setting;
    trace.add('fault', `${describeFault(fault)}${note}`);
    this.holdUp(0);
    if (fault.type === 'crash') this.crash(RESTART_DELAY);
    if (fault.type === 'downtime') this.crash(DURATION);
    if (fault.type !== 'brokenWatch' && fault.type !== 'outage') return;
    this.spells.add(fault);
    this.spellBegan.next();
    this.holdUp(DURATION);
    world.clock.set(DURATION, () => {
      this.spells.delete(fault);
      if ('expired' in fault && fault.expired) for (const name of world.names) world.serverOf(name).expireHistory();
    });
  }

  private blocks(cluster: string, { verb }: RoutedRequest): boolean {
    return (
      this.spells.size > 0 &&
      [...this.spells].some((spell) => (spell.type === 'outage' ? spell.cluster === cluster : verb === 'watch'))
    );
  }
}

function injected(code: string, what: string): Error {
  return Object.assign(new Error(`${what} ${INJECTED}`), { code });
}
