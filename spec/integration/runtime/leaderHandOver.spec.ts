import { afterAll, describe, expect, it, jest } from '@jest/globals';
import { Lease } from '../../../src/kinds/index.js';
import { startFaultProxy } from '../support/faultProxy.js';
import { operatorGroup } from '../support/operatorGroup.js';
import { eventually, useSharedPlane } from '../support/plane.js';

jest.setTimeout(600_000);

const plane = useSharedPlane();
const lease = { name: 'operator' };

// A standby reads the Lease every 1.6 to 2 s. The tests count those reads instead of seconds, because a busy machine
// adds seconds but no reads. spec/runtime/leader/handOver.spec.ts and the benchmark handOver check the seconds.
const SHORTEST_PERIOD = 1_600;
const isLeaseRead = ({ verb, path }) => verb === 'get' && path.includes('/leases');

const started: { stop(): Promise<void> }[] = [];
afterAll(() => Promise.all(started.map((each) => each.stop())));

/** One test's own namespace, Lease and proxy, so that the tests can wait at the same time. */
async function election() {
  const [operators, proxy] = [await operatorGroup(plane), await startFaultProxy(plane)];
  started.push(operators, proxy);
  return {
    operators,
    proxy,
    record: async () => (await plane.cluster.get(Lease, { namespace: operators.namespace, ...lease })).spec,
    /** Who worked, in turn. A process that works while or after its successor does is named twice. */
    turns: () =>
      operators
        .journal()
        .map(({ identity }) => identity)
        .filter((identity, index, all) => identity !== all[index - 1]),
    /** How often the Lease was read through the proxy since the last call. */
    reads: () => proxy.requests.splice(0).filter(isLeaseRead).length,
  };
}

/** An election with two processes, of which `proxied` talks through the proxy. */
async function leaderAndStandby({ proxied = 'standby', ...leaderOptions } = {}) {
  const scene = await election();
  const start = (identity, options = {}) => {
    const { kubeConfig } = identity === proxied ? scene.proxy : plane;
    return scene.operators.start(identity, { lease, kubeConfig, ...options });
  };
  const leader = await start('leader', leaderOptions);
  await leader.working();
  const standby = await start('standby');
  await standby.ready();
  await eventually(() => scene.proxy.requests.some(isLeaseRead));
  return { ...scene, leader, standby };
}

describe('operator processes with the default timings', () => {
  it.concurrent("hand over after SIGTERM at the standby's next read of the Lease", async () => {
    const { leader, standby, turns, reads } = await leaderAndStandby();
    leader.signal('SIGTERM');
    expect(await leader.exited).toBe(0);
    expect(reads()).toBeGreaterThan(0);
    await standby.working();
    expect(reads()).toBeLessThanOrEqual(1);
    expect(turns()).toEqual(['leader', 'standby']);
  });

  it.concurrent('hand over within 20 s of reads after SIGKILL, and not before the Lease has expired', async () => {
    const { leader, standby, record, reads } = await leaderAndStandby();
    leader.signal('SIGKILL');
    await leader.exited;
    expect(reads()).toBeGreaterThan(0);
    const { renewTime } = await record();
    const startedAt = await standby.working();
    expect(reads() * SHORTEST_PERIOD).toBeLessThan(20_000);
    expect(startedAt - Date.parse(renewTime)).toBeGreaterThanOrEqual(15_000);
  });

  it.concurrent('never work at once in 20 hand-overs, with two standbys racing for each', async () => {
    const { operators, record, turns } = await election();
    let joined = 0;
    const join = async () => {
      const operator = await operators.start(`p${joined++}`, { lease });
      await operator.ready();
      return operator;
    };
    let alive = await Promise.all([join(), join()]);
    const nextLeader = () => eventually(() => alive.find(({ identity }) => identity === turns().at(-1)) ?? false);
    const leaders = [];
    for (let round = 1; round <= 20; round++) {
      alive.push(await join());
      const leader = await nextLeader();
      leaders.push(leader.identity);
      alive = alive.filter((operator) => operator !== leader);
      leader.signal(round % 10 === 0 ? 'SIGKILL' : 'SIGTERM');
      expect(await leader.exited).toBe(round % 10 === 0 ? 'SIGKILL' : 0);
    }
    leaders.push((await nextLeader()).identity);
    expect(turns()).toEqual(leaders);
    expect(await record()).toMatchObject({ leaseTransitions: 20 });
  });

  it.concurrent('a standby exits on SIGTERM having started nothing', async () => {
    const { standby, record, turns } = await leaderAndStandby();
    standby.signal('SIGTERM');
    expect(await standby.exited).toBe(0);
    expect(turns()).toEqual(['leader']);
    expect(await record()).toMatchObject({ holderIdentity: 'leader', leaseTransitions: 0 });
  });

  it.concurrent('a leader whose Lease requests hang stops by its own deadline, before the standby starts', async () => {
    const { leader, standby, proxy, turns } = await leaderAndStandby({ proxied: 'leader' });
    proxy.fault(({ path }) => path.includes('/leases'), 'hang');
    expect(await leader.exited).toBe(1);
    expect(leader.log()).toMatch(/LeadershipLostError: .* not renewed within 10000 ms/);
    await standby.working();
    expect(turns()).toEqual(['leader', 'standby']);
  });

  it.concurrent('a run that outlasts the grace period is reported, and the Lease is left to expire', async () => {
    // The grace period is longer than the renew deadline, so it holds a renewal however late the timers are.
    const { leader, standby, record } = await leaderAndStandby({ runTime: 1e6, gracePeriod: 12_000 });
    const signalledAt = leader.signal('SIGTERM');
    expect(await leader.exited).toBe(0);
    expect(leader.log()).toContain('1 run outlasted the grace period, so the Lease is left to expire');
    const { holderIdentity, renewTime } = await record();
    expect(holderIdentity).toBe('leader');
    expect(Date.parse(renewTime)).toBeGreaterThan(signalledAt);
    expect((await standby.working()) - Date.parse(renewTime)).toBeGreaterThanOrEqual(15_000);
  });
});
