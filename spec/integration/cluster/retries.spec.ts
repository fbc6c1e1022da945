import { expect, test } from '@jest/globals';
import { tap } from 'rxjs';
import { connect, request, type Middleware, type ReplyHead } from '../../../src/cluster/index.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();

test("the server's own 504 with Retry-After is followed", async () => {
  const heads: ReplyHead[] = [];
  // The server answers so when it has not yet reached the resource version that is asked for.
  const tooEarlyOnce: Middleware = (sent, next) =>
    next(heads.length > 0 ? sent : { ...sent, query: { resourceVersion: '999999999999' } }).pipe(
      tap((head) => heads.push(head)),
    );
  const cluster = connect({ kubeConfig: plane.kubeConfig, middleware: [tooEarlyOnce] });
  await request(cluster, { kind: ConfigMap, namespace: await freshNamespace(plane) }).finally(cluster.close);
  expect(heads).toEqual([{ code: 504, retryAfter: 1000 }, { code: 200 }]);
});

test('writes that wait for a connection all land, once each', async () => {
  const cluster = connect({ kubeConfig: plane.kubeConfig, maxConnections: 2 });
  const metadata = { namespace: await freshNamespace(plane), generateName: 'queued-' };
  await Promise.all(Array.from({ length: 30 }, () => cluster.create(ConfigMap, { metadata }))).finally(cluster.close);
  expect(await plane.cluster.list(ConfigMap, { namespace: metadata.namespace })).toHaveLength(30);
});
