import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';
import { CustomResourceDefinition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from 'rxkube/kinds';
import { CronJobV2 } from '../../../demos/cron-job/kinds.js';
import { STORY } from '../../demos/cronJobStory.js';
import { eventually, freshNamespace, usePlane } from '../support/plane.js';

const plane = usePlane();

it('the cron-job demo tells the same story on a real server, with nothing on stderr, and leaves no hook behind', async () => {
  const args = ['--import=tsx', 'demos/main.ts', 'cron-job', '--kubeconfig', plane.kubeConfig];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { timeout: 200_000 });
  expect([stdout.trim().split(/\n\s*/), stderr]).toEqual([STORY, '']);
  for (const kind of [CustomResourceDefinition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration]) {
    expect(await plane.cluster.list(kind)).toEqual([]);
  }
}, 240_000);

it("the demo's main.ts serves the hooks, leads, and exits with code 0 on SIGTERM", async () => {
  const { cluster, kubeConfig } = plane;
  const namespace = await freshNamespace(plane);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const flags = { kubeconfig: kubeConfig, namespace, url: `https://127.0.0.1:${port}`, 'webhook-port': port, port: 0 };
  const args = ['--import=tsx', 'demos/cron-job/main.ts', ...Object.entries(flags).map(([k, v]) => `--${k}=${v}`)];
  const finished = promisify(execFile)(process.execPath, args, { timeout: 200_000, killSignal: 'SIGKILL' });
  try {
    const metadata = { namespace, name: 'report' };
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'report', image: 'report' }] } };
    const report = { metadata, spec: { schedule: { minute: '0' }, jobTemplate: { spec: { template } } } };
    const defaulted = async () => (await cluster.create(CronJobV2, report, { dryRun: true })).spec.suspend === false;
    await eventually(defaulted, { timeout: 120_000 });
    await cluster.create(CronJobV2, report);
    await eventually(async () => expect((await cluster.get(CronJobV2, metadata)).status.observedGeneration).toBe(1));
  } finally {
    finished.child.kill('SIGTERM');
    await finished;
  }
}, 240_000);
