import { LinkedList, type ListNode } from '../../model/linkedList.js';

/** While low-priority values wait, one of them goes after this many live ones. */
const LIVE_PER_LOW = 9;

/** A waiting value's place in a {@link ReadyQueue}. */
export interface Ticket<T> {
  readonly lane: Lane<T>;
  readonly node: ListNode<T>;
}

interface Lane<T> {
  readonly level: Level<T>;
  readonly tenant: string;
  readonly values: LinkedList<T>;
  turn: ListNode<Lane<T>> | undefined;
}

interface Level<T> {
  readonly lanes: Map<string, Lane<T>>;
  readonly turns: LinkedList<Lane<T>>;
}

/**
 * Decides which waiting value goes next. Live (normal-priority) values go before low-priority ones, which still get
 * every tenth turn. Within a priority tenants take turns, and within a tenant the first in is the first out.
 */
export class ReadyQueue<T> {
  size = 0;
  private readonly live: Level<T> = { lanes: new Map(), turns: new LinkedList() };
  private readonly low: Level<T> = { lanes: new Map(), turns: new LinkedList() };
  private liveInARow = 0;

  add(value: T, tenant: string, isLow: boolean): Ticket<T> {
    const level = isLow ? this.low : this.live;
    let lane = level.lanes.get(tenant);
    if (!lane) {
      lane = { level, tenant, values: new LinkedList(), turn: undefined };
      lane.turn = level.turns.push(lane);
      level.lanes.set(tenant, lane);
    }
    this.size++;
    return { lane, node: lane.values.push(value) };
  }

  remove({ lane, node }: Ticket<T>): void {
    this.size--;
    lane.values.remove(node);
    if (lane.values.first !== undefined) return;
    lane.level.turns.remove(lane.turn!);
    lane.level.lanes.delete(lane.tenant);
  }

  /** Picks the value whose turn it is. The caller then removes it by its ticket. */
  pick(): T | undefined {
    const live = this.live.turns.first;
    const low = this.low.turns.first;
    const lane = live && (!low || this.liveInARow < LIVE_PER_LOW) ? live : low;
    if (!lane) return undefined;
    this.liveInARow = low && lane === live ? this.liveInARow + 1 : 0;
    lane.level.turns.remove(lane.turn!);
    lane.turn = lane.level.turns.push(lane);
    return lane.values.first;
  }
}
