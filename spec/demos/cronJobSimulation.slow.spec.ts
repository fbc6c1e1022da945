import { expect, it } from '@jest/globals';
import { readinessOf } from 'rxkube';
import { crdsOf } from 'rxkube/crd';
import { Job } from 'rxkube/kinds';
import { simulate } from 'rxkube/testing';
import { hooks } from '../../demos/cron-job/hooks.js';
import { CronJob, CronJobV2 } from '../../demos/cron-job/kinds.js';
import { cronJobOperator } from '../../demos/cron-job/operator.js';
import { finishJob } from '../../demos/finishJob.js';

const report = { namespace: 'default', name: 'report' };
const containers = [{ name: 'report', image: 'example.com/report:1' }];
const jobTemplate = { spec: { template: { spec: { restartPolicy: 'Never', containers } } } };
const isActive = (job) => readinessOf(job).state === 'waiting';

it('the operator of the demo cron-job passes its simulation, with its hooks', async () => {
  const { writes } = await simulate({
    objects: crdsOf([CronJob, CronJobV2], { conversion: { url: 'https://127.0.0.1' } }),
    webhooks: hooks,
    operator: ({ cluster }) => cronJobOperator(cluster),
    async workload({ cluster, rest, sleep }) {
      const change = (spec) => cluster.patch(CronJob, report, { spec });
      const finishAll = async (how?) => {
        for (const job of (await cluster.list(Job)).filter(isActive)) await finishJob(cluster, job.metadata, how);
      };
      const spec = { schedule: { minute: '*/5' }, concurrencyPolicy: 'Forbid', jobTemplate };
      const steps = [
        () => cluster.create(CronJobV2, { metadata: report, spec }).then(() => sleep(600_000)),
        () => finishAll('Failed'),
        () => change({ concurrencyPolicy: 'Replace' }).then(() => sleep(300_000)),
        () => change({ suspend: true, failedJobsHistoryLimit: 0 }),
        () => finishAll(),
      ];
      for (const step of steps) await step().then(rest);
      await cluster.delete(CronJob, report);
    },
    invariant({ cluster }) {
      const active = cluster.list(Job).filter(isActive);
      const listed = cluster.get(CronJob, report)?.status.active ?? [];
      expect(listed.map(({ name }) => name).join()).toBe(active.map(({ metadata }) => metadata.name).join());
    },
    // Neither Forbid nor Replace lets two Jobs run at once.
    always: ({ cluster }) => cluster.list(Job).filter(isActive).length <= 1,
  });
  expect(writes).toBeGreaterThan(10);
}, 600_000);
