import { afterEach, beforeEach } from '@jest/globals';
import { NEVER, Observable, ReplaySubject, Subscription, takeUntil } from 'rxjs';
import { Lease } from '../../../src/kinds/index.js';
import { whileLeader } from '../../../src/runtime/leader/whileLeader.js';
import { useVirtualTime } from '../../support/virtualTime.js';

export const LEASE = { namespace: 'default', name: 'operator' };

let subscriptions = new Subscription();

/** Puts a file on fake timers, with no jitter, and ends each test's candidates. */
export function useCandidates(): void {
  beforeEach(() => void (subscriptions = new Subscription()));
  afterEach(() => subscriptions.unsubscribe());
  useVirtualTime({ now: new Date('2030-01-01T00:00:00Z'), jitter: false });
}

/** Subscribes one candidate. By default its work is silent, and ends with `until`. */
export function candidate(cluster, { work = (until) => NEVER.pipe(takeUntil(until)), ...options }: any = {}) {
  const until = new ReplaySubject<void>(1);
  const state = { events: [] as string[], values: [] as unknown[], error: undefined as any, working: false };
  const work$ = new Observable((subscriber) => {
    state.events.push('started');
    state.working = true;
    subscriber.add(() => {
      state.events.push('stopped');
      state.working = false;
    });
    return work(until).subscribe(subscriber);
  });
  const subscription = work$.pipe(whileLeader(cluster, { ...LEASE, until, ...options })).subscribe({
    next: (value) => state.values.push(value),
    error: (error) => (state.events.push('error'), (state.error = error)),
    complete: () => state.events.push('complete'),
  });
  subscriptions.add(subscription);
  return Object.assign(state, { subscription, stop: () => until.next() });
}

/** The Lease's record. */
export async function recordIn(cluster) {
  return (await cluster.direct.get(Lease, LEASE))?.spec;
}

/** Writes the Lease as another candidate would. */
export async function writeRecord(cluster, spec: object): Promise<void> {
  if (await recordIn(cluster)) await cluster.direct.patch(Lease, LEASE, { spec });
  else await cluster.direct.create(Lease, { metadata: LEASE, spec });
}
