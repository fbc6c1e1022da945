/** One write. A step lasts from one rest to the next; step 0 is the operator's start, before the workload's. */
export interface Moment {
  readonly by: 'operator' | 'workload';
  readonly step: number;
  /** Counts from 1 in each step, for each writer. */
  readonly write: number;
}

/** The objects of one kind in one cluster. */
export interface WatchedKind {
  readonly cluster: string;
  readonly kind: string;
}

/** A fault that strikes at a write. The last three begin just before it, and last for {@link DURATION}. */
export type Strike = { readonly at: Moment } & (
  | { readonly type: 'crash'; readonly when: 'before' | 'after' }
  | { readonly type: 'lostReply' }
  | { readonly type: 'refusal' }
  | { readonly type: 'downtime' }
  | { readonly type: 'brokenWatch'; readonly expired: boolean }
  | { readonly type: 'outage'; readonly cluster: string }
);

/** A fault that holds for a whole run. */
export type LastingFault = { readonly at?: undefined } & (
  | { readonly type: 'restart' }
  | { readonly type: 'lateWatch'; readonly watched: WatchedKind; readonly delay: number }
  | { readonly type: 'slowNetwork'; readonly longest: number; readonly seed: string }
);

export type Fault = Strike | LastingFault;

/** How long downtime, broken watches and an outage last. It is longer than a leader's Lease. */
export const DURATION = 20_000;

/** How much longer than usual the operator may take to answer a change: a late event, and then some slow reads. */
export function slackOf(faults: readonly Fault[]): number {
  const slack = (fault: Fault): number =>
    fault.type === 'lateWatch' ? fault.delay : fault.type === 'slowNetwork' ? 10 * fault.longest : 0;
  return faults.reduce((sum, fault) => sum + slack(fault), 0);
}

/** A fault in words. */
export function describeFault(fault: Fault): string {
  const write =
    fault.at && `${fault.at.by === 'workload' ? "the workload's " : ''}write ${fault.at.step}.${fault.at.write}`;
  const spell = `for ${DURATION / 1000} s from ${write}`;
  switch (fault.type) {
    case 'restart':
      return 'the operator restarts at each rest';
    case 'crash':
      return `the operator crashes ${fault.when} ${write}`;
    case 'lostReply':
      return `the reply to ${write} is lost`;
    case 'refusal':
      return `${write} is refused with 500`;
    case 'downtime':
      return `the operator is down ${spell}`;
    case 'brokenWatch':
      return `watches are broken ${spell}${fault.expired ? ', and their history expires' : ''}`;
    case 'outage':
      return `cluster "${fault.cluster}" is out of reach ${spell}`;
    case 'lateWatch':
      return `watches of ${fault.watched.kind} in cluster "${fault.watched.cluster}" are ${fault.delay} ms late`;
    case 'slowNetwork':
      return `each message takes up to ${fault.longest} ms`;
  }
}
