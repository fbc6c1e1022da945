import { describe, expect, it, jest } from '@jest/globals';
import { Lease } from '../../../src/kinds/index.js';
import { useFaultProxy } from '../support/faultProxy.js';
import { useOperators } from '../support/operatorProcess.js';
import { eventually, usePlane } from '../support/plane.js';

jest.setTimeout(180_000);

const plane = usePlane();
const proxy = useFaultProxy(plane);
const operators = useOperators(plane);

const lease = { name: 'operator' };
const record = async () => (await plane.cluster.get(Lease, { namespace: operators.namespace, ...lease })).spec;

/** Who worked, in turn. A process that works while or after its successor does is named twice. */
const turns = () =>
  operators
    .journal()
    .map(({ identity }) => identity)
    .filter((identity, index, all) => identity !== all[index - 1]);

async function leaderAndStandby(leaderOptions = {}) {
  const leader = await operators.start('leader', { lease, ...leaderOptions });
  await leader.working();
  const standby = await operators.start('standby', { lease });
  await standby.ready();
  return { leader, standby };
}

describe('operator processes with the default timings', () => {
  it('hand over within 3 s of SIGTERM', async () => {
    const { leader, standby } = await leaderAndStandby();
    const signalledAt = leader.signal('SIGTERM');
    expect((await standby.working()) - signalledAt).toBeLessThan(3_000);
    expect(await leader.exited).toBe(0);
    expect(turns()).toEqual(['leader', 'standby']);
  });

  it('hand over within 20 s of SIGKILL, and not before the Lease has expired', async () => {
    const { leader, standby } = await leaderAndStandby();
    const signalledAt = leader.signal('SIGKILL');
    await leader.exited;
    const { renewTime } = await record();
    const startedAt = await standby.working();
    expect(startedAt - signalledAt).toBeLessThan(20_000);
    expect(startedAt - Date.parse(renewTime)).toBeGreaterThanOrEqual(15_000);
  });

  it('never work at once in 20 hand-overs, with two standbys racing for each', async () => {
    let started = 0;
    const join = async () => {
      const operator = await operators.start(`p${started++}`, { lease });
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
  }, 900_000);

  it('a standby exits on SIGTERM having started nothing', async () => {
    const { standby } = await leaderAndStandby();
    standby.signal('SIGTERM');
    expect(await standby.exited).toBe(0);
    expect(turns()).toEqual(['leader']);
    expect(await record()).toMatchObject({ holderIdentity: 'leader', leaseTransitions: 0 });
  });

  it('a leader whose Lease requests hang stops by its own deadline, before the standby starts', async () => {
    const { leader, standby } = await leaderAndStandby({ kubeConfig: proxy.kubeConfig });
    proxy.fault(({ path }) => path.includes('/leases'), 'hang');
    expect(await leader.exited).toBe(1);
    expect(leader.log()).toMatch(/LeadershipLostError: .* not renewed within 10000 ms/);
    await standby.working();
    expect(turns()).toEqual(['leader', 'standby']);
  });

  it('a run that outlasts the grace period is reported, and the Lease is left to expire', async () => {
    const { leader, standby } = await leaderAndStandby({ runTime: 1e6, gracePeriod: 3_000 });
    const signalledAt = leader.signal('SIGTERM');
    expect(await leader.exited).toBe(0);
    expect(leader.log()).toContain('1 run outlasted the grace period, so the Lease is left to expire');
    const { holderIdentity, renewTime } = await record();
    expect(holderIdentity).toBe('leader');
    expect(Date.parse(renewTime)).toBeGreaterThan(signalledAt);
    expect((await standby.working()) - Date.parse(renewTime)).toBeGreaterThanOrEqual(15_000);
  });
});
