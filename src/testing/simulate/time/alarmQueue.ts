/** Work that is due at a virtual time. */
export interface Alarm {
  readonly at: number;
  readonly work: () => void;
}

interface QueuedAlarm extends Alarm {
  /** How many were added before it. */
  readonly order: number;
  /** Its index in the heap, while it is there. */
  place: number;
}

/** The alarms that have yet to ring, as a binary heap. Those of one time come in the order in which they were added. */
export class AlarmQueue {
  private readonly heap: QueuedAlarm[] = [];
  private added = 0;

  get next(): Alarm | undefined {
    return this.heap[0];
  }

  add(at: number, work: () => void): Alarm {
    const alarm = { at, work, order: this.added++, place: this.heap.length };
    this.heap.push(alarm);
    this.settle(alarm);
    return alarm;
  }

  /** It does nothing for an alarm that has gone already. */
  delete(alarm: Alarm): void {
    const queued = alarm as QueuedAlarm;
    if (this.heap[queued.place] !== queued) return;
    const last = this.heap.at(-1)!;
    this.swap(queued, last);
    this.heap.pop();
    if (last !== queued) this.settle(last);
  }

  /** Moves an alarm up or down to where it belongs. */
  private settle(alarm: QueuedAlarm): void {
    const { heap } = this;
    for (;;) {
      const parent = alarm.place > 0 ? heap[(alarm.place - 1) >> 1] : undefined;
      const [left, right] = [heap[2 * alarm.place + 1], heap[2 * alarm.place + 2]];
      const child = right && precedes(right, left!) ? right : left;
      if (parent && precedes(alarm, parent)) this.swap(alarm, parent);
      else if (child && precedes(child, alarm)) this.swap(alarm, child);
      else return;
    }
  }

  private swap(a: QueuedAlarm, b: QueuedAlarm): void {
    [a.place, b.place] = [b.place, a.place];
    this.heap[a.place] = a;
    this.heap[b.place] = b;
  }
}

function precedes(a: QueuedAlarm, b: QueuedAlarm): boolean {
  return a.at === b.at ? a.order < b.order : a.at < b.at;
}
