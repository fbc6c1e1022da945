import { expect, it } from '@jest/globals';
import { filter, firstValueFrom, NEVER, ReplaySubject, tap } from 'rxjs';
import { run } from 'rxkube';
import { installCrds, migrateStorage } from 'rxkube/crd';
import { Lease } from 'rxkube/kinds';
import { converting, webhookServer } from 'rxkube/webhooks';
import { backupsIn } from '../../crd/backups.js';
import { failureOf } from '../../support/failures.js';
import { silentLogger } from '../../support/loggers.js';
import { eventually, usePlane } from '../support/plane.js';

const plane = usePlane({ logger: silentLogger });
const { V1, V2, Stored2, Old1 } = backupsIn('example.com');
const [namespace, name] = ['default', 'backups'];

it('a replica that does not lead serves the conversion that a cold cache and a migration need', async () => {
  const { cluster } = plane;
  await installCrds(cluster, [V1]);
  const old = await cluster.create(V1, { metadata: { namespace, name: 'old' }, spec: { copies: 2, legacy: 'yes' } });
  await cluster.create(Lease, {
    metadata: { namespace, name },
    spec: { holderIdentity: 'other', leaseDurationSeconds: 9999 },
  });

  const [stop, urls, events] = [new AbortController(), new ReplaySubject<string>(), new ReplaySubject()];
  const url = (port) => (urls.next(`https://127.0.0.1:${port}`), `https://127.0.0.1:${port}`);
  const options = { name, namespace, port: 0, url, drainDelay: 0 };
  const running = run(() => NEVER, {
    leaderElection: { cluster, namespace, name },
    services: (until) => webhookServer(cluster, [converting([Stored2, Old1])], { ...options, until }).pipe(tap(events)),
    signal: stop.signal,
    handleSignals: false,
  });
  try {
    const conversion = { url: await firstValueFrom(urls) };
    await installCrds(cluster, [Stored2, Old1], { conversion });
    await firstValueFrom(events.pipe(filter(({ type }) => type === 'ready')));
    const backups = await firstValueFrom(cluster.reflect(V2));
    expect(backups.get(old).spec).toEqual({ replicas: 2 });
    expect(await migrateStorage(cluster, Stored2)).toMatchObject({ rewritten: 1 });
    expect((await cluster.get(Old1, old)).spec).toEqual(old.spec);

    await installCrds(cluster, [Stored2]);
    await eventually(async () => expect((await failureOf(cluster.list(V1))).code).toBe(404));
    const applied = await cluster.apply(
      Stored2,
      { metadata: { namespace, name: 'old' }, spec: { zone: 'UTC' } },
      { fieldManager: 'a' },
    );
    expect(applied.spec).toEqual({ replicas: 2, zone: 'UTC' });
  } finally {
    stop.abort();
    await running;
  }
});
