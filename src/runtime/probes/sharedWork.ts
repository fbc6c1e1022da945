import { setImmediate } from 'node:timers/promises';

/** How long work may take before the next starts beside it, so that one that never ends does not block all others. */
const PATIENCE = 5000;

/**
 * Makes `work` cost the same for any number of callers. All who call before it starts share its result, and those who
 * call while it runs share the next, so that no result is older than its call. The event loop has a turn before each.
 */
export function sharedWork<T>(work: () => Promise<T>): () => Promise<T> {
  let previous = Promise.resolve();
  let next: Promise<T> | undefined;

  async function inTurn(): Promise<T> {
    await previous;
    await setImmediate();
    next = undefined;
    const result = work();
    previous = new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE).unref();
      const end = () => (clearTimeout(timer), resolve());
      result.then(end, end);
    });
    return result;
  }

  return () => (next ??= inTurn());
}
