import { describe, expect, it } from '@jest/globals';
import { references, selected } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { at, settle, widget, Widget, world } from '../harness.js';

// Each throws for a primary without a status.
const relations = {
  references: (cluster) => references(cluster, ConfigMap, ({ status }: any) => status.jobs.map((name) => ({ name }))),
  selected: (cluster) =>
    selected(cluster, ConfigMap, ({ status }: any) => ({
      matchExpressions: [{ key: 'job', operator: 'In', values: status.jobs }],
    })),
};

describe.each(Object.entries(relations))('%s, when it reads the status,', (_, relationIn) => {
  /** Starts a controller that makes a job and names it in the status, whose event comes late. */
  async function startJob(status?: object) {
    const w = world({ ...widget('a'), status });
    w.cluster.faults.delayEvents(500, { kind: Widget });
    const seen: string[][] = [];
    await w.start({
      related: { jobs: relationIn(w.cluster) },
      async reconcile(primary, { related, setStatus }) {
        if (primary.status?.jobs[0] === 'new') return void seen.push(related.jobs.map(({ data }) => data.state));
        await w.cluster.create(ConfigMap, {
          metadata: { ...at('new'), labels: { job: 'new' } },
          data: { state: 'on' },
        });
        await setStatus({ jobs: ['new'] });
      },
    });
    return { ...w, seen };
  }

  it.each([
    ['pointed elsewhere', { jobs: ['old'] }],
    ['made its function throw', undefined],
  ])('shows a change that came before the event of its own status, which had %s', async (_, status) => {
    const { other, seen } = await startJob(status);
    await other.patch(ConfigMap, at('new'), { data: { state: 'done' } });
    await settle(10_000);
    expect(seen).toEqual([['done']]);
  });

  it('shows that an object came and went before that event', async () => {
    const { other, seen } = await startJob({ jobs: ['old'] });
    await other.delete(ConfigMap, at('new'));
    await settle(10_000);
    expect(seen).toEqual([[]]);
  });

  it.each([
    ['names the same objects in another order', { jobs: ['x', 'y'] }, { jobs: ['y', 'x'] }],
    ['makes its function throw as before', { step: 1 }, { step: 2 }],
  ])('causes no run for a status of its own that %s', async (_, before, after) => {
    const w = world({ ...widget('a'), status: before });
    await w.start({ related: { jobs: relationIn(w.cluster) }, reconcile: (_, { setStatus }) => setStatus(after) });
    expect([w.runs, (await w.read('a')).status]).toMatchObject([['a'], after]);
  });
});
