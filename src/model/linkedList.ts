/** A value's place in a {@link LinkedList}. */
export interface ListNode<T> {
  readonly value: T;
  previous: ListNode<T> | undefined;
  next: ListNode<T> | undefined;
}

/**
 * A first-in, first-out list from which any value leaves in constant time. A `Set` will not do: finding its first
 * value steps over every value that was deleted before it.
 */
export class LinkedList<T> {
  private head: ListNode<T> | undefined;
  private tail: ListNode<T> | undefined;

  get first(): T | undefined {
    return this.head?.value;
  }

  push(value: T): ListNode<T> {
    const node: ListNode<T> = { value, previous: this.tail, next: undefined };
    if (this.tail) this.tail.next = node;
    else this.head = node;
    return (this.tail = node);
  }

  /** The node must be in this list. */
  remove({ previous, next }: ListNode<T>): void {
    if (previous) previous.next = next;
    else this.head = next;
    if (next) next.previous = previous;
    else this.tail = previous;
  }
}
