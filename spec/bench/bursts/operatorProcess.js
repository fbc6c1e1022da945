// One controller in a plain Node process. It measures itself, as bursts.bench.ts asks.
import { existsSync, readFileSync } from 'node:fs';
import { setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';

const rxkube = await import(process.env.RXKUBE_ENTRY);
const { connect, controller, defineKind, defineResources, references, referrers, selected } = rxkube;
const { relation, namespace, setsStatus } = JSON.parse(process.argv[3]);

const App = defineKind({ apiVersion: 'bench.example.com/v1', kind: 'App', plural: 'apps', namespaced: true });
const Pod = defineKind({ apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true });
const cluster = connect();
const relations = {
  referrers: { related: { pods: referrers(cluster, Pod, ({ spec }) => ({ name: spec.app })) } },
  references: { related: { pods: references(cluster, Pod, ({ spec }) => spec.pods.map((name) => ({ name }))) } },
  selected: { related: { pods: selected(cluster, Pod, ({ spec }) => spec.selector) } },
  tracked: { tracked: { pods: cluster.reflect(Pod) } },
  owns: { owns: defineResources(App, { pods: Pod }) },
};

const processorTime = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000;
// Linux says how long the main thread has run, which leaves out the turns of other processes. Elsewhere the clock must do.
const THREAD = '/proc/thread-self/schedstat';
const threadTime = existsSync(THREAD)
  ? () => parseInt(readFileSync(THREAD, 'utf8')) / 1e6
  : () => globalThis.performance.now();

let step;
let tickedAt = threadTime();
setInterval(() => {
  const before = tickedAt;
  tickedAt = threadTime();
  if (step) step.stall = Math.max(step.stall, tickedAt - before);
}, 10);

async function reconcile({ metadata, spec, status }, { related, tracked, setStatus }) {
  const pods = () => related.pods ?? tracked.pods.list({ namespace: metadata.namespace, labelSelector: spec.selector });
  // An app that selects nearly every pod has no `count`: reading them all in each run would be quadratic by itself.
  if ('count' in spec && pods().length !== spec.count) {
    throw new Error(`${metadata.name} has ${pods().length} pods, not ${spec.count}`);
  }
  if (setsStatus && !status.ready) await setStatus({ ready: true });
}

function onOutcome({ type, trigger, error }) {
  if (type !== 'done') throw error;
  step.runs++;
  step.reconciled.add(trigger.name);
}

let running;
const commands = {
  begin() {
    globalThis.gc();
    tickedAt = threadTime();
    step = { runs: 0, reconciled: new Set(), stall: 0, startedAt: processorTime() };
    running ??= controller(cluster, App, {
      name: 'apps',
      watch: { namespace },
      syncTimeout: Infinity,
      ...relations[relation],
      reconcile,
    }).subscribe(onOutcome);
  },
  /** Waits until `apps` apps have run, and then until the process is idle. */
  async end(apps) {
    for (let before = -Infinity; step.reconciled.size < apps || threadTime() - before > 10; await sleep(200)) {
      before = threadTime();
    }
    const { runs, stall, startedAt } = step;
    return { runs, stall, cpu: processorTime() - startedAt };
  },
};

process.on('message', async ([command, argument]) => process.send((await commands[command](argument)) ?? 'done'));
process.on('disconnect', () => process.exit());
process.send('loaded');
