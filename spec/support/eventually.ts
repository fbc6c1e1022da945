import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Calls `check` until it neither throws nor returns `false`, and gives its result. After `timeout` it fails with the
 * last error. Note that `undefined` passes: put an `expect` inside.
 */
export async function eventually<T>(check: () => T | Promise<T>, { timeout = 45_000 } = {}): Promise<T> {
  const deadline = performance.now() + timeout;
  for (;;) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${timeout} ms: ${check}`);
      return result;
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await sleep(50);
  }
}
