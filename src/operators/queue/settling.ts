/** How some work ended. */
export type Result<R = unknown> = { readonly value: R } | { readonly error: unknown };

/** Work that settles once and cannot be cancelled, like a Promise, but tells of its end with no microtask between. */
export abstract class Settling<R = unknown> {
  abstract readonly isSettled: boolean;
  /** Calls `waiter` in the present async context, whoever settles the work; at once, if it has settled. */
  abstract whenSettled(waiter: (result: Result<R>) => void): void;
}
