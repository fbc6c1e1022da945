import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

/** What one full simulation covered, and the seconds that it took. */
export interface Measurement {
  readonly runs: number;
  readonly writes: number;
  readonly processor: number;
  readonly elapsed: number;
}

const PROGRAM = `
import { simulate } from 'rxkube/testing';
import { webApp } from './spec/testing/simulate/support/demoSimulations.js';

const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
const summary = await simulate(webApp);
const { user, system } = process.cpuUsage(cpuAtStart);
console.log(JSON.stringify({ ...summary, processor: (user + system) / 1e6, elapsed: (performance.now() - start) / 1e3 }));
`;

/**
 * Bundles the source and the web application demo of the checkout at `tree`, and gives a function that simulates it in a
 * new process. tsx would name each closure as it is made, which the built package does not pay for.
 */
export function webAppSimulationOf(tree: string): () => Measurement {
  mkdirSync('.cache', { recursive: true });
  const folder = mkdtempSync(resolve('.cache', 'bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const outfile = join(folder, 'simulation.mjs');
  buildSync({
    stdin: { contents: PROGRAM, resolveDir: tree },
    tsconfig: join(tree, 'tsconfig.json'),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outfile,
  });
  return () => JSON.parse(execFileSync(process.execPath, [outfile], { encoding: 'utf8' })) as Measurement;
}
