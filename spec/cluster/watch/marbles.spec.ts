import { describe, it } from '@jest/globals';
import { ignoreElements, map, merge, tap, timer } from 'rxjs';
import { serves, watchOne } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { recordingLogger } from '../../support/loggers.js';
import { marbleTest } from '../../support/marbles.js';

const a = { namespace: 'default', name: 'a' };
const newCluster = () =>
  memoryCluster({ objects: [fixture(ConfigMap, { metadata: a })], absent: [Secret], logger: recordingLogger() });
const later = (frame, act) => timer(frame).pipe(tap(act), ignoreElements());
const sizes = () => map(({ size }) => String(size));
const UNTIL = '^ 10s !';

describe("a cluster's streams in marbles", () => {
  it(
    'watch reports a write in its frame, and a new list after the history has expired',
    marbleTest(({ expectObservable }) => {
      const cluster = newCluster();
      const types$ = merge(
        cluster.watch(ConfigMap).pipe(map(({ type }) => type)),
        later(2, () => cluster.direct.patch(ConfigMap, a, { data: { n: '1' } })),
        later(5_000, () => (cluster.faults.expireHistory(), cluster.faults.dropWatches())),
      );
      expectObservable(types$, UNTIL).toBe('s-m 4997ms s', { s: 'SYNC', m: 'MODIFIED' });
    }),
  );

  it(
    'reflect and watchOne show a deletion',
    marbleTest(({ expectObservable }) => {
      const cluster = newCluster();
      expectObservable(later(3, () => cluster.direct.delete(ConfigMap, a))).toBe('---|');
      expectObservable(cluster.reflect(ConfigMap).pipe(sizes()), UNTIL).toBe('1--0');
      const names$ = watchOne(cluster, ConfigMap, a).pipe(map((object) => object?.metadata.name ?? 'x'));
      expectObservable(names$, UNTIL).toBe('a--x');
    }),
  );

  it(
    'reflect follows namespaces',
    marbleTest(({ cold, expectObservable }) => {
      const namespace = cold('--a--b', { a: ['default'], b: [] });
      expectObservable(newCluster().reflect(ConfigMap, { namespace }).pipe(sizes()), UNTIL).toBe('--1--0');
    }),
  );

  it(
    'discovery proves a kind absent',
    marbleTest(({ expectObservable }) => {
      const cluster = newCluster();
      expectObservable(serves(cluster, Secret), UNTIL).toBe('n', { n: false });
      expectObservable(cluster.reflect(Secret, { optional: true }).pipe(sizes()), UNTIL).toBe('0');
    }),
  );
});
