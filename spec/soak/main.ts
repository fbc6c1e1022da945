import { parseArgs } from 'node:util';
import { from, lastValueFrom, mergeMap, toArray } from 'rxjs';
import { faults, type FaultName } from './faults.js';
import { soak, type Round } from './soak.js';

const all = Object.keys(faults) as FaultName[];
const usage = `Usage: npm run soak -- [SEED...] [--fault NAME]... [--passes N] [--parallel N]

Runs two replicas of an operator on a real control plane, under a random workload and through faults.

  SEED        A whole number. Default: 1 to 10.
  --fault     Default: all of them, which are ${all.join(', ')}.
  --passes    How often each fault comes. Default: 1.
  --parallel  How many seeds run at once, each with its own control plane. Default: 1.`;

function settings() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      fault: { type: 'string', multiple: true, default: all },
      passes: { type: 'string', default: '1' },
      parallel: { type: 'string', default: '1' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const unknown = values.fault.find((name) => !all.includes(name as FaultName));
  if (unknown !== undefined) throw new Error(`There is no fault called "${unknown}".`);
  const wholeNumber = (text: string) => {
    if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`Expected a whole number from 1, but got "${text}".`);
    return Number(text);
  };
  return {
    help: values.help,
    seeds: positionals.length > 0 ? positionals.map(wholeNumber) : [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    faults: Array.from({ length: wholeNumber(values.passes) }, () => values.fault as FaultName[]).flat(),
    parallel: wholeNumber(values.parallel),
  };
}

function describe({ fault, changes, convergence, heap, sockets, descriptors }: Round): string {
  const figures = [
    `${changes} changes`,
    `at rest after ${(convergence / 1000).toFixed(1)} s`,
    `heap ${(heap / 2 ** 20).toFixed(2)} MiB`,
    `${sockets} sockets in use`,
    `${descriptors} open files`,
  ];
  return `${fault.padEnd(18)} ${figures.join(', ')}`;
}

async function passes(seed: number, faults: FaultName[]): Promise<boolean> {
  try {
    await soak({ seed, faults, onRound: (round) => console.log(`seed ${seed}  ${describe(round)}`) });
    console.log(`seed ${seed}  passed`);
    return true;
  } catch (error) {
    console.error((error as Error).message);
    return false;
  }
}

let asked;
try {
  asked = settings();
} catch (error) {
  console.error(`${(error as Error).message}\n\n${usage}`);
  process.exit(2);
}

if (asked.help) {
  console.log(usage);
} else {
  const results$ = from(asked.seeds).pipe(mergeMap((seed) => passes(seed, asked.faults), asked.parallel));
  const passed = (await lastValueFrom(results$.pipe(toArray()))).filter(Boolean).length;
  console.log(`${passed} of ${asked.seeds.length} seeds passed`);
  process.exitCode = passed === asked.seeds.length ? 0 : 1;
}
