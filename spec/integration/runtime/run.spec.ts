import { describe, expect, it, jest } from '@jest/globals';
import { useFaultProxy } from '../support/faultProxy.js';
import { useOperators } from '../support/operatorProcess.js';
import { eventually, useSharedPlane } from '../support/plane.js';

jest.setTimeout(180_000);

const plane = useSharedPlane();
const proxy = useFaultProxy(plane);
const operators = useOperators(plane);

describe('run, in a process of its own', () => {
  it.each(['SIGTERM', 'SIGINT'] as const)('finishes the run in progress on %s, and exits by itself', async (signal) => {
    const operator = await operators.start('a', { runTime: 3_000 });
    await operator.working();
    operator.signal(signal);
    expect(await operator.exited).toBe(0);
    const [begin, end] = operators.journal().slice(-2);
    expect(end.at - begin.at).toBeGreaterThan(2_900);
    expect(operator.log()).toBe('');
  });

  it.each([
    ['SIGTERM', 143],
    ['SIGINT', 130],
  ] as const)(
    'is alive but not ready while it drains, and ends at once on a second signal, %s',
    async (signal, code) => {
      const operator = await operators.start('a', { runTime: 1e6, gracePeriod: 1e6 });
      await operator.working();
      operator.signal('SIGTERM');
      await eventually(async () =>
        expect(await operator.get('/readyz')).toEqual({ code: 503, body: 'not ready\nshutting down\n' }),
      );
      expect(await operator.get('/healthz')).toMatchObject({ code: 200 });
      operator.signal(signal);
      expect(await operator.exited).toBe(code);
    },
  );

  it('is not ready while its watch is broken, and counts the restart', async () => {
    const operator = await operators.start('a', { kubeConfig: proxy.kubeConfig });
    await operator.ready();
    await eventually(() => proxy.watches.length === 1);
    const mend = proxy.fault(() => true, 'reset');
    proxy.watches[0].reset();
    const problem = `cluster "hub": watch of ConfigMap in namespace ${operators.namespace}: retrying after ECONNRESET`;
    await eventually(async () =>
      expect(await operator.get('/readyz')).toEqual({ code: 503, body: `not ready\n${problem}\n` }),
    );
    mend();
    await operator.ready();
    const { body } = await operator.get('/metrics');
    expect(body).toMatch(/^rxkube_watch_restarts_total\{cluster="hub",kind="ConfigMap",reason="error"\} [1-9]/m);
  });

  it('serves metrics of its queue, requests, stores and election, with no credential or namespace', async () => {
    const operator = await operators.start('a', { lease: { name: 'operator' } });
    await eventually(() => operators.journal().length > 2);
    const { body } = await operator.get('/metrics');
    expect(body).toMatch(/^controller_runtime_reconcile_total\{controller="work",result="requeue_after"\} [1-9]/m);
    expect(body).toContain(`rest_client_requests_total{code="201",method="POST",host="${new URL(plane.url).host}"} 1`);
    expect(body).toContain('rxkube_store_objects{cluster="hub",kind="ConfigMap"} 1');
    expect(body).toContain('leader_election_master_status{name="operator"} 1');
    expect(body).not.toContain(plane.token);
    expect(body).not.toContain(operators.namespace);
  });
});
