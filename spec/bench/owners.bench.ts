// An operator of 500 owners on a real API server, from cold and after a restart. Today's package and the release's are
// each made by their own build script, and take turns in plain Node processes.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lastValueFrom, mergeMap, range } from 'rxjs';
import { crdOf, customKind } from 'rxkube/crd';
import { Namespace } from 'rxkube/kinds';
import { startControlPlane, type ControlPlane } from 'rxkube/testing';
import { z } from 'zod';
import { report, skipWithoutControlPlane, type Target } from './measure.js';
import { withProcess } from './measuredProcess.js';
import { RELEASED_COMMIT, releasedTree } from './releasedTree.js';
import { partsOf } from './watch/comparison.js';
import { mediansOf, type Figures } from './watch/medians.js';

const OWNERS = 500;
const CHILDREN = 5;
const ROUNDS = 3;
const OPERATOR = new URL('owners/operatorProcess.js', import.meta.url);
const COLD_CPU = "from cold: the operator's processor time, s";
const TARGETS: Record<string, Target> = {
  // An owner costs a write for each child and one for its status, and a read that shows that it has no key yet.
  'from cold: reads of one object, requests': { atMost: OWNERS },
  'from cold: writes, requests': { atMost: OWNERS * (CHILDREN + 1) },
  'after a restart: reads of one object, requests': { atMost: 0 },
  'after a restart: writes, requests': { atMost: 0 },
};

skipWithoutControlPlane();

const Site = customKind({
  group: 'bench.example.com',
  version: 'v1',
  kind: 'Site',
  plural: 'sites',
  namespaced: true,
  spec: z.object({ image: z.string() }),
  status: z.object({ address: z.string().optional() }),
});

/** The URL of the release's ES module, made by its own build script. */
function releasedEntry(): string {
  const cwd = releasedTree();
  execFileSync(process.execPath, ['.ci/build.js'], { cwd });
  return pathToFileURL(join(cwd, 'dist/esm/index.js')).href;
}

let namespaces = 0;

/** Makes a namespace with owners that have no children yet. */
async function newOwners({ cluster }: ControlPlane): Promise<string> {
  const namespace = `sites-${namespaces++}`;
  await cluster.create(Namespace, { metadata: { name: namespace } });
  const create = (index: number) =>
    cluster.create(Site, { metadata: { namespace, name: `site-${index}` }, spec: { image: 'site:1' } });
  await lastValueFrom(range(OWNERS).pipe(mergeMap(create, 10)));
  return namespace;
}

/** Runs the operator in a new process, with the package at `entry` or else today's. */
async function operate(phase: string, plane: ControlPlane, namespace: string, entry?: string): Promise<Figures> {
  const { apiVersion, kind, plural, namespaced } = Site;
  const args = ['The operator', JSON.stringify({ apiVersion, kind, plural, namespaced }), ...(entry ? [entry] : [])];
  const { seconds, cpu, runs, lists, gets, writes } = await withProcess(OPERATOR, args, plane.kubeConfig, (ask) =>
    ask(['operate', { namespace, owners: OWNERS }]),
  );
  return {
    [`${phase}: until all ${OWNERS} owners are reconciled, s`]: seconds,
    [`${phase}: the operator's processor time, s`]: cpu,
    [`${phase}: runs, runs`]: runs,
    [`${phase}: lists and watches, requests`]: lists,
    [`${phase}: reads of one object, requests`]: gets,
    [`${phase}: writes, requests`]: writes,
  };
}

const entries = { released: releasedEntry(), today: undefined };
const plane = await startControlPlane({ crds: [crdOf(Site)] });
try {
  const { released, today } = await mediansOf(['released', 'today'], ROUNDS, async (version) => {
    const namespace = await newOwners(plane);
    const cold = await operate('from cold', plane, namespace, entries[version]);
    return { ...cold, ...(await operate('after a restart', plane, namespace, entries[version])) };
  });
  for (const [label, figure] of Object.entries(today)) {
    const [what, unit] = partsOf(label);
    report(what, figure, unit, TARGETS[label]);
    report(`  at ${RELEASED_COMMIT}`, released[label]!, unit);
    if (label === COLD_CPU) report(`  over that`, figure / released[label]!, 'times', { atMost: 0.6 });
  }
} finally {
  await plane.stop();
}
