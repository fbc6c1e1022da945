import { describe, expect, it } from '@jest/globals';
import { memoryCluster } from '../../../src/testing/memory/index.js';
import { pass } from '../../support/virtualTime.js';
import { candidate, useCandidates, writeRecord } from '../support/election.js';

useCandidates();

describe.each([1, 1_000, 1_999])('with the default timings, %i ms after its last read, a standby', (sinceRead) => {
  it('takes over within 3 s from a leader that is stopped', async () => {
    const cluster = memoryCluster();
    const leader = candidate(cluster, { identity: 'leader' });
    await pass(500);
    const standby = candidate(cluster, { identity: 'standby' });
    await pass(sinceRead);
    expect([leader.working, standby.working]).toEqual([true, false]);
    leader.stop();
    await pass(2_999);
    expect([leader.working, standby.working]).toEqual([false, true]);
  });

  it('takes over between 15 and 20 s after the last renewal of a leader that crashed', async () => {
    const cluster = memoryCluster();
    await writeRecord(cluster, { holderIdentity: 'leader', leaseDurationSeconds: 15 });
    const standby = candidate(cluster, { identity: 'standby' });
    await pass(sinceRead);
    await writeRecord(cluster, { renewTime: '2030-01-01T00:00:01.000000Z' });
    await pass(14_999);
    expect(standby.working).toBe(false);
    await pass(5_000);
    expect(standby.working).toBe(true);
  });
});
