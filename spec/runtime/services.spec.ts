import { expect, it } from '@jest/globals';
import { concat, defer, EMPTY, finalize, NEVER, of, Subject, takeUntil, tap } from 'rxjs';
import { run } from 'rxkube';
import { ConfigMap, Lease } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { eventually } from '../support/eventually.js';
import { silentLogger } from '../support/loggers.js';

const lease = { name: 'op', namespace: 'default' };
const quiet = { handleSignals: false, logger: silentLogger };

/** Starts `run` with probes, and gives its Promise and what `/readyz` says. */
async function start(pipeline, options) {
  const stop$ = new Subject<void>();
  let done!: Promise<void>;
  const port = await new Promise((onListening) => {
    done = run(pipeline, { ...quiet, ...options, until: stop$, http: { port: 0, onListening, ...options.http } });
  });
  const readiness = () =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(async (reply) => [reply.status, await reply.text()]);
  return { done, readiness, stop: () => stop$.next() };
}

it('the process is ready from the first value of its services, whatever its watches and its Lease do', async () => {
  const cluster = memoryCluster({ logger: silentLogger });
  cluster.faults.outage();
  const watch = cluster.watch(ConfigMap).subscribe();
  const [values$, heard] = [new Subject(), [] as unknown[]];
  const metrics = { contentType: 'text/plain', metrics: async () => '', webhookMonitor: (event) => heard.push(event) };
  const { done, readiness, stop } = await start((until) => until, {
    leaderElection: { cluster, ...lease },
    services: () => values$,
    http: { clusters: [cluster], metrics },
  });
  expect(await readiness()).toEqual([503, expect.stringContaining('services: not ready yet')]);
  values$.next('listening');
  expect(await readiness()).toEqual([200, expect.stringContaining('watch of ConfigMap')]);
  values$.complete();
  expect(await readiness()).toEqual([503, expect.stringContaining('services: they have ended')]);
  stop();
  await done;
  watch.unsubscribe();
  expect(heard).toEqual(['listening']);
});

it('the services stop last: the process is not ready, the pipeline drains and the Lease is released', async () => {
  const cluster = memoryCluster();
  const [drained$, closed$, steps] = [new Subject(), new Subject(), [] as string[]];
  const noting = (step) => tap(() => steps.push(step));
  const { done, readiness, stop } = await start(
    (until) => concat(of(0).pipe(noting('leading')), until.pipe(noting('draining')), drained$),
    {
      leaderElection: { cluster, ...lease },
      services: (until) => concat(of('ready'), until.pipe(noting('leaving')), closed$),
    },
  );
  void done.then(() => steps.push('resolved'));
  await eventually(() => steps.length === 1);
  stop();
  expect([(await readiness())[0], steps]).toEqual([503, ['leading', 'draining']]);
  drained$.complete();
  await eventually(() => expect(steps).toEqual(['leading', 'draining', 'leaving']));
  expect([(await readiness())[0], (await cluster.get(Lease, lease))!.spec!.holderIdentity || 'nobody']).toEqual([
    503,
    'nobody',
  ]);
  closed$.complete();
  await done;
  expect(steps.at(-1)).toBe('resolved');
});

it.each<[string, (until) => any]>([
  ['heed their until', (until) => NEVER.pipe(takeUntil(until))],
  ['do not', () => NEVER],
])('services that %s end when the pipeline completes by itself', async (_, services) => {
  let isEnded = false;
  await run(() => EMPTY, { ...quiet, services: (until) => services(until).pipe(finalize(() => (isEnded = true))) });
  expect(isEnded).toBe(true);
});

it.each(['pipeline', 'services'])('an error of the %s rejects, and ends the other', async (which) => {
  let [started, ended] = [0, 0];
  const going = () => defer(() => (started++, NEVER)).pipe(finalize(() => ended++));
  const failing = () => defer(() => Promise.reject(new Error('broken')));
  const [pipeline, services] = which === 'pipeline' ? [failing, going] : [going, failing];
  await expect(run(pipeline, { ...quiet, services })).rejects.toThrow('broken');
  expect([started, ended]).toEqual([1, 1]);
});

it('a function that gives no Observable is refused', async () => {
  await expect(run(() => EMPTY, { ...quiet, services: (() => undefined) as never })).rejects.toThrow(
    'the result of option "services" must be an Observable',
  );
});
