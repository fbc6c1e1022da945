import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Namespace } from '../../src/kinds/index.js';
import { seededRandom } from '../../src/testing/simulate/random.js';
import { bundled } from '../integration/support/bundled.js';
import { eventually } from '../support/eventually.js';
import { faults, type FaultName, type Stage } from './faults.js';
import { startFragilePlane, type FragilePlane } from './fragilePlane.js';
import { History } from './history.js';
import { differencesOf, growthIn, unfinishedIn, violationsIn, type State, type Usage } from './judge.js';
import { Replica } from './replica.js';
import { addressOf, DIRECTORY, HOME, Site } from './site.js';
import { Workload } from './workload.js';

export interface SoakOptions {
  /** Decides the workload, the order and length of the faults, and whether the API server has its watch cache. */
  readonly seed: number;
  /** One round for each, in an order that the seed picks. */
  readonly faults: readonly FaultName[];
  readonly onRound?: (round: Round) => void;
}

/** One fault, and the calm after it. The usage is the veteran's. */
export interface Round extends Usage {
  readonly fault: FaultName;
  /** How many changes etcd stored. */
  readonly changes: number;
  /** The milliseconds from the end of the workload until the cluster was right and at rest. */
  readonly convergence: number;
}

/** Watches, and Kubernetes' garbage collector, back off for up to a minute after an outage. */
const CONVERGENCE_LIMIT = 180_000;
const QUIET = 1000;

/** Runs two replicas of operator.ts through the faults. It rejects at the first thing that is wrong, and keeps their logs. */
export async function soak({ seed, faults: names, onRound }: SoakOptions): Promise<Round[]> {
  const plane = await startFragilePlane({ watchCache: seed % 2 === 1 });
  const folder = mkdtempSync(join(tmpdir(), `rxkube-soak-${seed}-`));
  const program = join(folder, 'operator.mjs');
  const replicas = ['veteran', 'mortal'].map(
    (identity) =>
      new Replica(identity, { program, kubeConfig: plane.kubeConfig, log: join(folder, `${identity}.log`) }),
  );
  const [veteran, mortal] = replicas as [Replica, Replica];
  const random = seededRandom(`faults ${seed}`);
  const workload = new Workload(plane.cluster, seededRandom(`workload ${seed}`));
  const history = new History(plane.etcd);
  const judgeHistory = async () => (await history.catchUp(), failOn(violationsIn(history.changes, workload.deleted)));
  const stage: Stage = { plane, veteran, mortal, history, random, judgeHistory };
  const order = names.map((name) => ({ name, rank: random() })).sort((a, b) => a.rank - b.rank);
  const rounds: Round[] = [];
  let where = 'the start';

  try {
    writeFileSync(program, bundled(new URL('operator.ts', import.meta.url)));
    for (const name of [HOME, DIRECTORY]) await plane.cluster.create(Namespace, { metadata: { name } });
    await Promise.all(replicas.map((replica) => replica.start()));
    await workload.during(() => sleep(3000));
    await converged(stage);

    for (const { name: fault } of order) {
      where = fault;
      const before = history.changes.length;
      await workload.during(async () => {
        await sleep(1000);
        await faults[fault](stage);
        await sleep(1000 + random() * 2000);
      });
      const start = performance.now();
      await converged(stage);
      const convergence = performance.now() - start;
      await judgeHistory();
      rounds.push({ fault, changes: history.changes.length - before, convergence, ...(await veteran.ask('usage')) });
      onRound?.(rounds.at(-1)!);
    }
    where = 'the end';
    failOn(growthIn(rounds));
    for (const replica of replicas) await replica.terminate();
  } catch (cause) {
    writeFileSync(join(folder, 'history.jsonl'), history.changes.map((change) => JSON.stringify(change)).join('\n'));
    throw new Error(`Seed ${seed}, at ${where}: ${(cause as Error).message}\nThe logs are in ${folder}`, { cause });
  } finally {
    await Promise.all(replicas.map((replica) => replica.kill()));
    await plane.stop();
  }
  rmSync(folder, { recursive: true });
  return rounds;
}

/** Waits until every site has what it asks for, both replicas' caches equal the server, and nothing is being written. */
async function converged({ plane, history, veteran, mortal }: Stage): Promise<void> {
  const ended = () => [veteran, mortal].filter(({ isRunning }) => !isRunning);
  const check = async () => {
    await history.catchUp();
    await sleep(QUIET);
    const state = await stateOf(plane);
    failOn(unfinishedIn(state));
    for (const replica of [veteran, mortal]) {
      if (!(await replica.ask('isLive'))) throw new Error(`${replica.identity} has a watch that is not live`);
      const differences = differencesOf(new Map(await replica.ask('caches')), state);
      failOn(differences.map((address) => `${replica.identity} has a wrong ${address} in its cache`));
    }
    if ((await history.catchUp()) > 0) throw new Error('the writes do not come to rest');
  };
  await eventually(() => ended().length > 0 || check(), { timeout: CONVERGENCE_LIMIT });
  failOn(ended().map(({ identity }) => `${identity} has ended by itself`));
}

async function stateOf(plane: FragilePlane): Promise<State> {
  const state = new Map();
  for (const path of [`/apis/${Site.apiVersion}/sites`, '/api/v1/configmaps', '/api/v1/secrets']) {
    for (const object of (await plane.read(path)).items) {
      if ([HOME, DIRECTORY].includes(object.metadata.namespace))
        state.set(addressOf(path.split('/').at(-1)!, object), object);
    }
  }
  return state;
}

function failOn(problems: readonly string[]): void {
  if (problems.length > 0) throw new Error(problems.join('; '));
}
