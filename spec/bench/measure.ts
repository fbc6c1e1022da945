import { setImmediate as nextTurn } from 'node:timers/promises';
import { missingBinaries } from '../../src/testing/controlPlane/binaries.js';

/** The bound that a figure must keep, in the figure's unit. */
export type Target = { atMost: number } | { atLeast: number };

/**
 * Prints one figure. A missed target fails the benchmark, which still runs to its end.
 *
 * ```ts
 * report('heap per idle key', 3.2, 'bytes', { atMost: 20 });
 * ```
 */
export function report(label: string, value: number, unit: string, target?: Target): void {
  const figure = `  ${label.padEnd(60)} ${format(value).padStart(10)} ${unit}`;
  if (!target) return console.log(figure);
  const [met, bound] =
    'atMost' in target
      ? [value <= target.atMost, `at most ${format(target.atMost)}`]
      : [value >= target.atLeast, `at least ${format(target.atLeast)}`];
  console.log(`${figure}  (target: ${bound}, ${met ? 'met' : 'MISSED'})`);
  if (!met) process.exitCode = 1;
}

/** The clock also counts other processes' turns, and CPU time the collector's threads. The smaller is truer. */
export function millisecondsOf(work: () => void): number {
  const cpuAtStart = process.cpuUsage();
  const start = performance.now();
  work();
  const { user, system } = process.cpuUsage(cpuAtStart);
  return Math.min(performance.now() - start, (user + system) / 1000);
}

/** The bytes of heap that are still reachable. Keep what you measure in use after the call, or it is collected. */
export async function heapUsed(): Promise<number> {
  if (!globalThis.gc) throw new Error('Run benchmarks with `npm run bench`, which exposes the garbage collector');
  // Weak references and finalizers let go only between turns of the event loop.
  for (let pass = 0; pass < 3; pass++) {
    await nextTurn();
    globalThis.gc();
  }
  return process.memoryUsage().heapUsed;
}

/** Ends the benchmark with one line when the control plane's binaries, or these others, are missing. */
export function skipWithoutControlPlane(...others: string[]): void {
  const missing = missingBinaries(['etcd', 'kube-apiserver', ...others]);
  if (!missing) return;
  console.log(`  skipped: ${missing}`);
  process.exit(process.env['RXKUBE_NO_SKIPS'] ? 1 : 0);
}

function format(value: number): string {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en-US', digits);
}
