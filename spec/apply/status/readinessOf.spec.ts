import { expect, it } from '@jest/globals';
import { childrenReady, readinessOf } from 'rxkube';
import * as kinds from 'rxkube/kinds';
import { complete, failed, rolledOut } from '../support/workloads.js';

const Thing = { apiVersion: 'example.com/v1', kind: 'Thing' };
const objectOf = ({ apiVersion, kind }, fields = {}, metadata = {}): any => ({
  apiVersion,
  kind,
  metadata: { name: 'a', generation: 2, ...metadata },
  ...fields,
});
const having = (type, status, more = {}) => ({ conditions: [{ type, status, ...more }] });
const stuck = having('Progressing', 'False', { reason: 'ProgressDeadlineExceeded' });
const nodes = {
  desiredNumberScheduled: 2,
  currentNumberScheduled: 2,
  updatedNumberScheduled: 2,
  observedGeneration: 2,
};

it.each<[string, object | undefined, string]>([
  ['Deployment', undefined, 'waiting RollingOut'],
  ['Deployment', rolledOut(1), 'waiting NotObserved'],
  ['Deployment', { ...rolledOut(2), replicas: 2 }, 'waiting RollingOut'],
  ['Deployment', rolledOut(2), 'ready Ready'],
  ['Deployment', { ...rolledOut(2), ...stuck }, 'failed ProgressDeadlineExceeded'],
  ['Deployment', { ...rolledOut(1), ...stuck }, 'waiting NotObserved'],
  ['StatefulSet', { ...rolledOut(2), updatedReplicas: 0 }, 'waiting RollingOut'],
  ['StatefulSet', rolledOut(2), 'ready Ready'],
  ['DaemonSet', { ...nodes, numberAvailable: 1 }, 'waiting RollingOut'],
  ['DaemonSet', { ...nodes, numberAvailable: 2 }, 'ready Ready'],
  ['ReplicaSet', { observedGeneration: 2, replicas: 1 }, 'waiting RollingOut'],
  ['ReplicaSet', { observedGeneration: 2, replicas: 1, availableReplicas: 1 }, 'ready Ready'],
  ['Job', { active: 1, ready: 1, startTime: complete.startTime }, 'waiting NotComplete'],
  ['Job', having('SuccessCriteriaMet', 'True'), 'waiting NotComplete'],
  ['Job', complete, 'ready Ready'],
  ['Job', failed, 'failed Failed'],
  ['Job', having('Failed', 'True', { reason: 'DeadlineExceeded' }), 'failed DeadlineExceeded'],
  ['Pod', { phase: 'Running' }, 'waiting NotReady'],
  ['Pod', { phase: 'Running', ...having('Ready', 'True') }, 'ready Ready'],
  ['Pod', { phase: 'Succeeded', ...having('Ready', 'False') }, 'ready Ready'],
  ['Pod', { phase: 'Failed' }, 'failed Failed'],
  ['PersistentVolumeClaim', undefined, 'waiting Pending'],
  ['PersistentVolumeClaim', { phase: 'Bound' }, 'ready Ready'],
  ['PersistentVolumeClaim', { phase: 'Lost' }, 'failed Lost'],
  ['PersistentVolume', { phase: 'Available' }, 'ready Ready'],
  ['PersistentVolume', { phase: 'Released' }, 'waiting Released'],
  ['CustomResourceDefinition', undefined, 'waiting NotEstablished'],
  ['CustomResourceDefinition', having('Established', 'True'), 'ready Ready'],
  ['CustomResourceDefinition', having('NamesAccepted', 'False'), 'failed NamesAccepted'],
  ['Thing', undefined, 'waiting NoReadyCondition'],
  ['Thing', { observedGeneration: 2, conditions: [null, 'Ready'] }, 'waiting NoReadyCondition'],
  ['Thing', having('Ready', 'False', { reason: 'Issuing' }), 'waiting Issuing'],
  ['Thing', having('Ready', 'True'), 'ready Ready'],
  ['Thing', having('Ready', 'True', { observedGeneration: 2 }), 'ready Ready'],
  ['Thing', { observedGeneration: 2, ...having('Ready', 'True', { observedGeneration: 1 }) }, 'waiting NotObserved'],
  ['Thing', { observedGeneration: '1', ...having('Ready', 'True') }, 'waiting NotObserved'],
  ['Thing', having('Stalled', 'True', { reason: 'BadUrl' }), 'failed BadUrl'],
  ['Thing', having('Stalled', 'True', { observedGeneration: 1 }), 'waiting NoReadyCondition'],
])('a %s of generation 2 with the status %j is %s', (kind, status, expected) => {
  const { state, reason, message } = readinessOf(objectOf(kinds[kind] ?? Thing, { status }));
  expect([`${state} ${reason}`, message]).toEqual([expected, expect.stringMatching(/\w/)]);
});

it('a Service waits only for the address of a load balancer', () => {
  const stateOf = (type, ingress) =>
    readinessOf(objectOf(kinds.Service, { spec: { type }, status: { loadBalancer: { ingress } } })).state;
  expect([stateOf('ClusterIP', undefined), stateOf('LoadBalancer', []), stateOf('LoadBalancer', [{}])]).toEqual([
    'ready',
    'waiting',
    'ready',
  ]);
});

it('no built-in kind is taken for a custom one', () => {
  const reasons = Object.values(kinds).map((kind) => readinessOf(objectOf(kind)).reason);
  expect(reasons.length).toBeGreaterThan(40);
  expect(reasons).not.toContain('NoReadyCondition');
});

it.each([
  ['gateway.networking.k8s.io/v1', 'Gateway'],
  ['apps.kruise.io/v1beta1', 'StatefulSet'],
])('a kind of %s is custom, although it looks built in', (apiVersion, kind) => {
  expect(readinessOf(objectOf({ apiVersion, kind }, { status: rolledOut(2) })).reason).toBe('NoReadyCondition');
});

it('nothing is ready while it is being deleted', () => {
  const dying = objectOf(kinds.ConfigMap, {}, { deletionTimestamp: complete.startTime });
  expect(readinessOf(dying)).toMatchObject({ state: 'waiting', reason: 'Terminating' });
});

it('readinessOf and childrenReady name a wrong argument', () => {
  expect(() => readinessOf(undefined as never)).toThrow('readinessOf: object must be an object that was read');
  expect(() => childrenReady({} as never)).toThrow('childrenReady: expected the result of applyResources');
});
