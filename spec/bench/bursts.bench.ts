// A controller of 10,000 apps with 100,000 pods, and of a tenth as many, in a process of its own. A server on loopback
// sends it pods of about 0.5 KB over plain HTTP. A run fails unless it reads as many pods as it should.
// Run directly, it takes the names of scenarios as arguments, and `RXKUBE_ROUNDS` for a quicker look.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kubeConfigOf } from '../fleet/clusters.js';
import { scenariosOf, type Burst, type Scenario } from './bursts/scenarios.js';
import { BurstServer } from './bursts/server.js';
import { report } from './measure.js';
import { withProcess } from './measuredProcess.js';
import { mediansOf, type Figures } from './watch/medians.js';

const APPS = 10_000;
const ROUNDS = Number(process.env['RXKUBE_ROUNDS'] ?? 3);
const FIRST_SYNC: Burst = { label: 'first sync', runs: 1, cause: () => undefined };

const folder = mkdtempSync(join(tmpdir(), 'rxkube-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

async function measure(name: string, scenario: Scenario): Promise<Figures> {
  const { operator, bursts, counts } = scenario;
  const server = new BurstServer(scenario);
  const kubeConfig = join(folder, 'kubeconfig');
  writeFileSync(kubeConfig, kubeConfigOf({ bench: { cluster: { server: await server.start() }, user: {} } }));
  const script = new URL('bursts/operatorProcess.js', import.meta.url);
  return withProcess(script, [name, JSON.stringify(operator)], kubeConfig, async (ask) => {
    const figures: Figures = {};
    for (const { label, runs, cause } of [FIRST_SYNC, ...bursts]) {
      await ask(['begin']);
      cause(server);
      await server.watched(scenario.namespaces);
      const seen: Figures = await ask(['end', Math.round(runs * counts.apps)]);
      for (const [figure, value] of Object.entries(seen)) figures[`${label}: ${figure}`] = value;
    }
    return figures;
  }).finally(() => server.stop());
}

const scenarios = { small: scenariosOf(APPS / 10), large: scenariosOf(APPS) };
const asked = process.argv.slice(2);

for (const name of asked.length > 0 ? asked : Object.keys(scenarios.large)) {
  console.log(` ${name}`);
  const { small, large } = await mediansOf(['small', 'large'], ROUNDS, (size) => measure(name, scenarios[size][name]!));
  for (const { label } of [FIRST_SYNC, ...scenarios.large[name]!.bursts]) {
    const cpu = `${label}: cpu`;
    report(`${label}: longest stall`, large[`${label}: stall`]!, 'ms', { atMost: 500 });
    report('  runs', large[`${label}: runs`]!, '');
    report('  CPU time', large[cpu]!, 'ms');
    report('  over that at a tenth of the size', large[cpu]! / small[cpu]!, 'times', { atMost: 12 });
  }
}
