import type { Observable, Observer, Subscription } from 'rxjs';

/** Subscriptions that end together. A parent `Subscription` would search its whole list as each one completes. */
export class Waits {
  private readonly open = new Set<Subscription>();
  private closed = false;

  add<T>(source: Observable<T>, observer: Partial<Observer<T>>): void {
    if (this.closed) return;
    const wait = source.subscribe(observer);
    this.open.add(wait);
    wait.add(() => this.open.delete(wait));
  }

  unsubscribe(): void {
    this.closed = true;
    for (const wait of this.open) wait.unsubscribe();
  }
}
