// An operator for operatorGroup.ts to start. It runs one ConfigMap again and again, and notes each step in a journal.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Registry } from 'prom-client';
import { changes, connect, mapOldAndNew, reconcile, requeueAfter, run, toSelf } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { prometheusMetrics } from 'rxkube/prometheus';

const { identity, journal, kubeConfig, namespace, lease, runTime = 100, gracePeriod } = JSON.parse(process.argv[2]!);
const note = (event: string) => appendFileSync(journal, `${JSON.stringify({ identity, event, at: Date.now() })}\n`);

const cluster = connect({ name: 'hub', kubeConfig });
const metrics = prometheusMetrics(new Registry());

async function work(_: unknown, { signal }: { signal: AbortSignal }) {
  note('begin');
  await sleep(runTime, undefined, { signal }).finally(() => note('end'));
  return requeueAfter(0);
}

// There is no process.exit: the process ends only if `run` leaves nothing behind.
await run(
  (until) =>
    cluster
      .reflect(ConfigMap, { namespace, fieldSelector: 'metadata.name=work' })
      .pipe(changes(), mapOldAndNew(toSelf), reconcile(work, { until, gracePeriod, monitor: metrics.monitor('work') })),
  {
    leaderElection: lease && { cluster, namespace, identity, ...lease },
    http: {
      port: 0,
      host: '127.0.0.1',
      clusters: [cluster],
      metrics,
      onListening: (port) => console.log(String(port)),
    },
  },
).catch((error: Error) => {
  console.error(`${error.name}: ${error.message}`);
  process.exitCode = 1;
});
