import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';
import { CustomResourceDefinition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from 'rxkube/kinds';
import { STORY } from '../../demos/cronJobStory.js';
import { usePlane } from '../support/plane.js';

const plane = usePlane();

it('the cron-job demo tells the same story on a real server, with nothing on stderr, and leaves no hook behind', async () => {
  const args = ['--import=tsx', 'demos/main.ts', 'cron-job', '--kubeconfig', plane.kubeConfig];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { timeout: 200_000 });
  expect([stdout.trim().split(/\n\s*/), stderr]).toEqual([STORY, '']);
  for (const kind of [CustomResourceDefinition, MutatingWebhookConfiguration, ValidatingWebhookConfiguration]) {
    expect(await plane.cluster.list(kind)).toEqual([]);
  }
}, 240_000);
