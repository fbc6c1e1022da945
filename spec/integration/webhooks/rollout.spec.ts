import { expect, it } from '@jest/globals';
import { Subject, tap } from 'rxjs';
import { run } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { mutating, webhookServer } from 'rxkube/webhooks';
import { recordingLogger } from '../../support/loggers.js';
import { startBalancer } from '../support/balancer.js';
import { eventually, freshNamespace, usePlane } from '../support/plane.js';

const plane = usePlane();

it('no write fails while one replica takes the place of another', async () => {
  const { cluster } = plane;
  const [own, namespace] = await Promise.all([freshNamespace(plane), freshNamespace(plane)]);
  const logger = recordingLogger();
  const backends: { port: number; isReady: boolean }[] = [];
  const balancer = await startBalancer(backends);

  async function start(replica: string) {
    const free = await startBalancer([]);
    free.close();
    const backend = { port: free.port, isReady: false };
    backends.push(backend);
    const namespaceSelector = { 'kubernetes.io/metadata.name': namespace };
    const hooks = [mutating(ConfigMap, (draft) => void (draft.data = { replica }), { namespaceSelector })];
    const options = {
      name: 'op',
      namespace: own,
      port: backend.port,
      url: `https://127.0.0.1:${balancer.port}`,
      logger,
    };
    const stop$ = new Subject<void>();
    const ended = run((until) => until, {
      services: (until) =>
        webhookServer(cluster, hooks, { ...options, until }).pipe(
          tap(({ type }) => type === 'ready' && (backend.isReady = true)),
        ),
      ...{ until: stop$, handleSignals: false, logger },
    });
    await eventually(() => backend.isReady);
    return () => {
      backend.isReady = false;
      stop$.next();
      return ended;
    };
  }

  const reviewers = new Set<string>();
  async function write() {
    const { data } = await cluster.create(ConfigMap, { metadata: { namespace, name: 'a' } }, { dryRun: true });
    reviewers.add(data!.replica!);
  }

  const stopOld = await start('old');
  await write();
  const stopNew = await start('new');
  try {
    let hasEnded = false;
    void stopOld().then(() => (hasEnded = true));
    while (!hasEnded) await write();
    await write();
    expect([[...reviewers], logger.lines]).toEqual([['old', 'new'], []]);
  } finally {
    await Promise.all([stopOld(), stopNew()]);
    balancer.close();
  }
});
