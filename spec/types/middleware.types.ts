import { of, tap } from 'rxjs';
import {
  clustersFromKubeConfig,
  clustersFromSecrets,
  connect,
  rateLimit,
  request,
  type ClusterRequest,
  type Middleware,
} from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';

const audit: Middleware = (sent, next) => next(sent).pipe(tap(({ code }) => console.log(sent.kind?.kind, code)));
const middleware = [audit, rateLimit({ perSecond: 1 })];
const cluster = connect({ middleware: [...middleware, (sent, next) => next({ ...sent, namespace: 'shop' })] });
memoryCluster({ middleware, userAgent: 'test' });
clustersFromSecrets(cluster, { middleware });
clustersFromKubeConfig('fleet.yaml', { middleware });

// A test can call a middleware with a request of its own.
const literal: ClusterRequest = { verb: 'get', path: '/version', query: {}, headers: {} };
audit(literal, () => of({ code: 200 }));

// @ts-expect-error A middleware returns an Observable, not a Promise.
export const asynchronous: Middleware = async (sent, next) => next(sent);
// @ts-expect-error A request is not changed in place.
literal.headers.accept = 'text/plain';
// @ts-expect-error The body of a reply does not pass through middleware.
export const reading: Middleware = (sent, next) => next(sent).pipe(tap((head) => head.body));

export const version: Promise<{ major: string }> = request<{ major: string }>(cluster, { path: '/version' });
void request(cluster, { verb: 'delete', kind: ConfigMap, namespace: 'shop', name: 'a', dryRun: true });
// @ts-expect-error It takes a path or a kind, not both.
void request(cluster, { path: '/version', kind: ConfigMap });
// @ts-expect-error A name goes with a kind.
void request(cluster, { path: '/api/v1/nodes', name: 'a' });
// @ts-expect-error It does not watch.
void request(cluster, { verb: 'watch', kind: ConfigMap });
// @ts-expect-error A read has no dry run.
void cluster.get(ConfigMap, { namespace: 'shop', name: 'a' }, { dryRun: true });
