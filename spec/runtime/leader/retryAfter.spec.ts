import { expect, it } from '@jest/globals';
import { memoryCluster } from '../../../src/testing/memory/index.js';
import { recordingLogger } from '../../support/loggers.js';
import { pass } from '../../support/virtualTime.js';
import { candidate, useCandidates } from '../support/election.js';

useCandidates();

async function leading() {
  const logger = recordingLogger(['warn']);
  const cluster = memoryCluster({ logger });
  const leader = candidate(cluster);
  await pass(0);
  return { cluster, logger, leader };
}

it('a renewal follows a short Retry-After, with no warning', async () => {
  const { cluster, logger } = await leading();
  cluster.faults.fail({}, { code: 503, retryAfter: 1000, times: 1 });
  await pass(3000);
  expect(cluster.requests.map(({ verb }) => verb)).toEqual(['get', 'create', 'update', 'update']);
  expect(logger.entries).toEqual([]);
});

it.each([429, 503])(
  'a long Retry-After on a %d does not cost the Lease when the server is back in time',
  async (code) => {
    const { cluster, leader } = await leading();
    const undo = cluster.faults.fail({}, { code, retryAfter: 30_000 });
    await pass(7500);
    undo();
    await pass(20_000);
    expect(leader.events).toEqual(['started']);
  },
);

it.each([1000, 30_000])(
  'Retry-After of %d ms leaves the renew deadline as it is, and is named as the cause',
  async (retryAfter) => {
    const { cluster, leader } = await leading();
    cluster.faults.fail({}, { code: 503, retryAfter });
    await pass(9999);
    expect(leader.working).toBe(true);
    await pass(1);
    expect(leader.working).toBe(false);
    expect(leader.error.message).toMatch(/not renewed within 10000 ms \(.* 503 /);
  },
);

it('the write that takes the Lease is not repeated, since the next try first reads whether it landed', async () => {
  const cluster = memoryCluster({ logger: recordingLogger() });
  cluster.faults.fail({ verb: 'create' }, { code: 503, retryAfter: 1000, times: 1 });
  candidate(cluster);
  await pass(2000);
  expect(cluster.requests.map(({ verb }) => verb)).toEqual(['get', 'create', 'get', 'create']);
});
