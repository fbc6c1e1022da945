import { describe, it } from '@jest/globals';
import { map, tap, timer } from 'rxjs';
import { clustersFromSecrets, controller, latestPerCluster, perCluster, requeueAfter } from 'rxkube';
import { ConfigMap, Secret } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { marbleTest } from '../support/marbles.js';
import { kubeConfigOf, secretOf } from './clusters.js';

const member = (name) => memoryCluster({ name, objects: [fixture(ConfigMap, {})] });

describe('a fleet in marbles', () => {
  it(
    'perCluster runs a controller while its cluster is a member',
    marbleTest(({ cold, expectObservable }) => {
      const [a, b] = [member('a'), member('b')];
      const names$ = cold('1-2--3', { 1: [a], 2: [a, b], 3: [b] }).pipe(
        perCluster((cluster) => controller(cluster, ConfigMap, { name: 'test', reconcile: () => requeueAfter(4) })),
        map(({ cluster }) => cluster.name),
      );
      expectObservable(names$, '^-----------!').toBe('a-b-a-b---b');
    }),
  );

  it(
    'latestPerCluster has each store in the frame in which its cluster joins',
    marbleTest(({ cold, expectObservable }) => {
      const sizes$ = cold('--1', { 1: [member('a')] }).pipe(
        latestPerCluster((cluster) => cluster.reflect(ConfigMap)),
        map((members) => members.get('a')),
        map((a) => (a.synced ? String(a.value.size) : 'u')),
      );
      expectObservable(sizes$, '^ 1s !').toBe('--(u1)');
    }),
  );

  it(
    'clustersFromSecrets follows the Secrets',
    marbleTest(({ expectObservable }) => {
      const secret = secretOf('a', kubeConfigOf({ main: {} }), { namespace: 'default' });
      const hub = memoryCluster({ objects: [secret] });
      const leave$ = timer(3).pipe(tap(() => hub.direct.delete(Secret, secret.metadata)));
      expectObservable(leave$).toBe('---(0|)', { 0: 0 });
      const counts$ = clustersFromSecrets(hub, { namespace: 'default' }).pipe(map(({ length }) => String(length)));
      expectObservable(counts$, '^ 1s !').toBe('1--0');
    }),
  );
});
