import { ConfigMap, Pod, Secret } from 'rxkube/kinds';
import { fixture, simulate, type SimulationOptions } from 'rxkube/testing';

const at = (name: string) => ({ namespace: 'default', name });
const ALL = ['restart', 'crash', 'lostReply', 'refusal', 'downtime', 'brokenWatch', 'lateWatch', 'outage'];
const NO_FAULTS = { faults: Object.fromEntries(ALL.map((type) => [type, false])), mixedRuns: 0 };

/** A simulation beside `size` objects of each sort: of another kind, of the same in another namespace, and in the same. */
function crowded(size: number): SimulationOptions {
  const names = Array.from({ length: size }, (_, index) => `b${index}`);
  return {
    objects: names.flatMap((name) => [
      fixture(Secret, {
        metadata: { ...at(`key-${name.padEnd(5, 'x')}`), generateName: 'key-' },
        stringData: { key: name },
      }),
      fixture(ConfigMap, { metadata: { namespace: 'other', name } }),
      fixture(ConfigMap, { metadata: at(name) }),
    ]),
    random: [{ kind: Secret, path: 'data.key' }],
    operator: ({ cluster }) => cluster.reflect(Pod),
    always: ({ cluster }) => cluster.get(ConfigMap, at('b0')) !== undefined,
    invariant: ({ cluster }) => cluster.list(ConfigMap, { labelSelector: 'written' }).length === 1,
  };
}

/** Gives the least processor time between two calls of `mark`, in the workload that `make` gives. */
async function shortestLap(
  options: SimulationOptions,
  make: (mark: () => void) => SimulationOptions['workload'],
): Promise<number> {
  const marks: number[] = [];
  const mark = ({ user, system } = process.cpuUsage()): void => void marks.push((user + system) / 1000);
  await simulate({ ...options, workload: make(mark) });
  return Math.min(...marks.slice(1).map((time, index) => time - marks[index]!));
}

const written = (count: number) => ({ metadata: { labels: { written: `${count}` } } });

/** The milliseconds that each part of a simulation takes, beside `size` bystanders of each sort. */
export const PARTS: Record<string, (size: number) => Promise<number>> = {
  '50 writes, with "always"': (size) =>
    shortestLap({ ...crowded(size), ...NO_FAULTS }, (mark) => async ({ cluster }) => {
      for (let count = 0; count <= 500; count++) {
        if (count % 50 === 0) mark();
        await cluster.patch(ConfigMap, at('b1'), written(count));
      }
    }),
  'a whole run, with 3 rests and faults': (size) =>
    shortestLap({ ...crowded(size), mixedRuns: 0 }, (mark) => async ({ cluster, rest }) => {
      mark();
      for (let count = 0; count < 3; count++) await cluster.patch(ConfigMap, at('b1'), written(count)).then(rest);
    }),
  '200 timers, beside others that wait': (size) =>
    shortestLap({ operator: crowded(0).operator, ...NO_FAULTS }, (mark) => async () => {
      for (let count = 0; count < size; count++) setTimeout(() => undefined, 3_600_000 + count);
      for (let count = 0; count <= 2_000; count++) {
        if (count % 200 === 0) mark();
        clearTimeout(setTimeout(() => undefined, 7_200_000));
      }
    }),
};
