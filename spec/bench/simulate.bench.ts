// The web application demo's full simulation, today's beside the release's, and a simulation's cost beside bystanders.
import { PARTS } from './kit/crowdedSimulation.js';
import { reportGrowth, SIZES } from './kit/growth.js';
import { webAppSimulationOf, type Measurement } from './kit/webAppSimulation.js';
import { report } from './measure.js';
import { RELEASED_COMMIT, releasedTree } from './releasedTree.js';

const TURNS = 3;

function median(all: readonly Measurement[]): Measurement {
  return all.toSorted((a, b) => a.processor - b.processor)[Math.floor(all.length / 2)]!;
}

const simulations = [releasedTree(), process.cwd()].map(webAppSimulationOf);
const turns = Array.from({ length: TURNS }, () => simulations.map((simulation) => simulation()));
const [released, today] = [median(turns.map(([first]) => first!)), median(turns.map(([, second]) => second!))];

report("the web application demo's writes, each with its faults", today.writes, 'writes', { atLeast: released.writes });
report('its full simulation', today.runs, 'runs', { atLeast: released.runs });
// A simulation never waits, so this bounds its time on an idle machine, and still says something on a busy one.
report('its full simulation, processor time', today.processor, 's', { atMost: 10 });
report('its full simulation, elapsed', today.elapsed, 's');
report(`the same at ${RELEASED_COMMIT}, processor time`, released.processor, 's');
report(`today's share of that`, today.processor / released.processor, 'times', { atMost: 0.5 });

console.log('  beside 10,000 bystanders of each sort, against 1,000:');
for (const [label, millisecondsBeside] of Object.entries(PARTS)) await reportGrowth(label, SIZES, millisecondsBeside);
