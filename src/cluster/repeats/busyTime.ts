/**
 * How long one run has waited for a slot, and then for the replies to its writes. A fight over many objects runs at full
 * speed, and yet each object's turn comes only once in seconds. This time tells that from an occasional repair.
 */
export class BusyTime {
  private countedUntil = -Infinity;

  constructor(public total = 0) {}

  /** Adds the time of a write that ends `now`. Writes that overlap count once. */
  addWrite(sentAt: number, now: number): void {
    this.total += now - Math.max(sentAt, this.countedUntil);
    this.countedUntil = now;
  }
}
