import { afterAll, describe, expect, it, jest } from '@jest/globals';
import { Subscription } from 'rxjs';
import { Lease } from '../../../src/kinds/index.js';
import { candidate as anyCandidate } from '../../runtime/support/election.js';
import { recordingLogger } from '../../support/loggers.js';
import { startFaultProxy, type FaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, kubectl, usePlane } from '../support/plane.js';

jest.setTimeout(360_000);

const plane = usePlane({
  controllers: ['namespace'],
  controllerManagerFlags: [
    '--leader-elect=true',
    '--leader-elect-lease-duration=8s',
    '--leader-elect-renew-deadline=6s',
    '--leader-elect-retry-period=1s',
  ],
});

const subscriptions = new Subscription();
const proxies: FaultProxy[] = [];
afterAll(async () => {
  subscriptions.unsubscribe();
  await Promise.all(proxies.map((proxy) => proxy.stop()));
});

/** One test's own Lease and proxy, so that the tests can wait at the same time. */
async function election(given?: { namespace: string; name: string }) {
  const lease = given ?? { namespace: await freshNamespace(plane), name: 'operator' };
  const proxy = await startFaultProxy(plane);
  proxies.push(proxy);
  const record = async () => (await plane.cluster.get(Lease, lease))?.spec;

  function candidate(cluster, options) {
    const started = anyCandidate(cluster, { ...lease, retryPeriod: 500, ...options });
    subscriptions.add(started.subscription);
    return started;
  }

  /** Waits until the record has been renewed for `span` ms more. */
  async function renewedFor(span) {
    const from = Date.now();
    await eventually(async () => Date.parse((await record())?.renewTime) > from + span);
  }

  return { lease, proxy, record, candidate, renewedFor };
}

describe('whileLeader on a real server', () => {
  it.concurrent('needs get, create and update on leases, and says so until it has them', async () => {
    const { lease, proxy, record, candidate, renewedFor } = await election();
    const inNamespace = `--namespace=${lease.namespace}`;
    await kubectl(plane, 'create', 'serviceaccount', 'operator', inNamespace);
    proxy.useToken((await kubectl(plane, 'create', 'token', 'operator', inNamespace)).trim());
    const logger = recordingLogger();
    const a = candidate(proxy.connect({ logger }), { identity: 'a' });
    await eventually(() =>
      expect(logger.complaints()[0]).toMatch(/^error: .*get, create and update on leases.*:operator" cannot get/),
    );
    await kubectl(plane, 'create', 'role', 'lease', '--verb=get,create,update', '--resource=leases', inNamespace);
    const account = `--serviceaccount=${lease.namespace}:operator`;
    await kubectl(plane, 'create', 'rolebinding', 'lease', '--role=lease', account, inNamespace);
    await renewedFor(500);
    a.stop();
    await eventually(() => expect(a.events).toEqual(['started', 'stopped', 'complete']));
    expect(await record()).toMatchObject({ holderIdentity: '', leaseDurationSeconds: 1, leaseTransitions: 0 });
  });

  it.concurrent('lets one of several that start together lead', async () => {
    const { candidate, renewedFor } = await election();
    const all = ['a', 'b', 'c', 'd'].map((identity) => candidate(plane.cluster, { identity }));
    await renewedFor(2_000);
    expect(all.flatMap(({ events }) => events)).toEqual(['started']);
  });

  it.concurrent('knows its own writes when their replies were lost', async () => {
    const { proxy, record, candidate, renewedFor } = await election();
    proxy.fault('create', 'dropReply', { times: 1 });
    const a = candidate(proxy.connect({ logger: recordingLogger() }), { identity: 'a' });
    await eventually(() => a.working);
    proxy.fault('update', 'dropReply', { times: 1 });
    await renewedFor(2_000);
    expect(a.events).toEqual(['started']);
    expect(proxy.requests.filter(({ code }) => code === 409)).not.toEqual([]);
    expect(await record()).toMatchObject({ holderIdentity: 'a', leaseTransitions: 0 });
  });

  it.concurrent('keeps a label that was added, and creates its Lease again when that is deleted', async () => {
    const { lease, record, candidate, renewedFor } = await election();
    const a = candidate(plane.cluster, { identity: 'a' });
    await eventually(() => a.working);
    const b = candidate(plane.cluster, { identity: 'b' });
    await plane.cluster.patch(Lease, lease, { metadata: { labels: { team: 'blue' } } });
    await renewedFor(1_000);
    expect((await plane.cluster.get(Lease, lease)).metadata.labels).toEqual({ team: 'blue' });
    await plane.cluster.delete(Lease, lease);
    await renewedFor(2_000);
    expect([a.events, b.events]).toEqual([['started'], []]);
    expect(await record()).toMatchObject({ holderIdentity: 'a', leaseTransitions: 0 });
  });

  it.concurrent('shares a Lease with kube-controller-manager, both ways', async () => {
    const theirs = { namespace: 'kube-system', name: 'kube-controller-manager' };
    const { proxy, record, candidate, renewedFor } = await election(theirs);
    const timing = { leaseDuration: 7_000, renewDeadline: 6_000 };
    const clientGoLeads = (leaseTransitions) =>
      eventually(async () => expect(await record()).toMatchObject({ leaseDurationSeconds: 8, leaseTransitions }));
    await clientGoLeads(0);

    // We wait while it renews, and take over when it has gone.
    const a = candidate(plane.cluster, { identity: 'a', ...timing });
    await renewedFor(10_000);
    expect(a.events).toEqual([]);
    await plane.controllerManager.stop();
    await eventually(() => a.working);

    // It waits while we renew, and takes the Lease that we release.
    await plane.controllerManager.start();
    await renewedFor(12_000);
    expect(await record()).toMatchObject({ holderIdentity: 'a', leaseTransitions: 1 });
    a.stop();
    await clientGoLeads(2);
    expect(a.events).toEqual(['started', 'stopped', 'complete']);

    // When our requests hang, we have stopped by the time that it takes over.
    const b = candidate(proxy.connect({ logger: recordingLogger() }), { identity: 'b', ...timing });
    await plane.controllerManager.stop();
    await eventually(() => b.working);
    await plane.controllerManager.start();
    proxy.fault(() => true, 'hang');
    await clientGoLeads(4);
    expect(b.events).toEqual(['started', 'stopped', 'error']);
  });
});
