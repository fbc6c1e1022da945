import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { firstValueFrom } from 'rxjs';
import { connect, KubeConfigError, serves } from 'rxkube';
import { record } from '../../support/observables.js';
import { pass, useVirtualTime } from '../../support/virtualTime.js';
import { discoveryServer } from '../support/discoveryServer.js';
import { Thing, type Call } from '../support/scriptedCluster.js';

useVirtualTime({ now: 0 });

const INSTALLED = { 'example.com/v1': ['Thing'] };

test('it follows a kind as it comes and goes, and repeats no value', async () => {
  const { cluster, state } = discoveryServer();
  const { values } = record(serves(cluster, Thing));
  expect(values).toEqual([false]);
  for (const apis of [INSTALLED, {}, INSTALLED]) {
    state.apis = apis;
    await pass(30_000);
  }
  expect(values).toEqual([false, true, false, true]);
});

test.each([
  ['in another version', { 'example.com/v2': ['Thing'] }],
  ['in another group', { 'example.org/v1': ['Thing'] }],
])('a kind that is only %s is not served', async (_, apis) => {
  expect(await firstValueFrom(serves(discoveryServer(apis).cluster, Thing))).toBe(false);
});

test.each<[string, object]>([
  ['its API is down', { apis: { 'example.com/v1': 'down' } }],
  ['it is unlisted, and another version of its group is down', { apis: { 'example.com/v2': 'down' } }],
  ['the server is starting', { isStarting: true }],
  ['the server is away', { intercept: (call: Call) => call.fail() }],
  ['the server hangs', { intercept: () => undefined }],
  ['a gateway answers 404', { intercept: (call: Call) => call.reply('no route', 404) }],
])('it is silent while %s, and tells within 30 s afterwards', async (_, trouble) => {
  const { cluster, state, logger } = discoveryServer(INSTALLED);
  const early = record(serves(cluster, Thing));
  const healthy = { ...state };
  Object.assign(state, trouble);
  await pass(1);
  const late = record(serves(cluster, Thing));
  await pass(130_000);
  expect([early.values, late.values]).toEqual([[true], []]);
  expect(logger.lines).toEqual([expect.stringContaining('cannot tell yet whether Thing in example.com/v1 is served')]);
  Object.assign(state, healthy, { apis: {} });
  await pass(30_000);
  expect([early.values, late.values]).toEqual([[true, false], [false]]);
});

test('only a subscriber that has had no answer for 30 s is worth a warning', async () => {
  const { cluster, state, logger } = discoveryServer({ 'example.com/v1': 'down' });
  record(serves(cluster, Thing));
  await pass(15_000);
  state.apis = INSTALLED;
  await pass(10_000);
  state.apis = { 'example.com/v1': 'down' };
  await pass(600_000);
  expect(logger.lines).toEqual([]);
});

test('a kubeconfig that cannot be used is an error, as it is to a watch', async () => {
  const cluster = connect({ kubeConfig: join(tmpdir(), 'rxkube-no-such-folder', 'config') });
  await expect(firstValueFrom(serves(cluster, Thing))).rejects.toThrow(KubeConfigError);
  expect(jest.getTimerCount()).toBe(0);
});

test('a new subscriber gets a fresh answer, not that of the last poll', async () => {
  const { cluster, state } = discoveryServer();
  record(serves(cluster, Thing));
  await pass(0);
  state.apis = INSTALLED;
  expect(await firstValueFrom(serves(cluster, Thing))).toBe(true);
});

test('it polls on virtual time that passes within one turn', () => {
  const { cluster, state } = discoveryServer();
  const { values } = record(serves(cluster, Thing));
  state.apis = INSTALLED;
  jest.advanceTimersByTime(10_000);
  expect(values).toEqual([false, true]);
});

test('500 subscribers, of many kinds and groups, share one request for each poll', async () => {
  const { cluster, paths, calls } = discoveryServer();
  for (let index = 0; index < 500; index++) {
    record(serves(cluster, { ...Thing, apiVersion: `g${index % 2}.example.com/v1`, plural: `things${index}` }));
  }
  expect(paths()).toEqual(['/apis', '/apis/g0.example.com', '/apis/g1.example.com']);
  calls.length = 0;
  await pass(30_000);
  expect(paths()).toEqual(['/apis', '/apis', '/apis']);
});

test('a request is shared while it is under way, and ends with its last subscriber, as the polling does', async () => {
  const { cluster, state, calls } = discoveryServer();
  state.intercept = () => undefined;
  const first = record(serves(cluster, Thing));
  await pass(2000);
  const second = record(serves(cluster, Thing));
  first.stop();
  expect(calls.map(({ isOpen }) => isOpen)).toEqual([true]);
  second.stop();
  expect([calls[0]!.isOpen, jest.getTimerCount()]).toEqual([false, 0]);
  state.intercept = undefined;
  expect(await firstValueFrom(serves(cluster, Thing))).toBe(false);
});

test('it completes when the cluster is closed, and fails for one that was closed already', () => {
  const { cluster } = discoveryServer();
  const seen = record(serves(cluster, Thing));
  cluster.close();
  expect([seen.completed, jest.getTimerCount()]).toEqual([true, 0]);
  expect(record(serves(cluster, Thing)).error.message).toBe('Cluster "test" is closed');
});

test('it checks its arguments at the call, and sends nothing before subscribe', () => {
  const { cluster, calls } = discoveryServer();
  expect(() => serves({} as any, Thing)).toThrow('serves: cluster must be a Cluster');
  expect(() => serves(cluster, 'things' as any)).toThrow('serves: expected a Kind');
  serves(cluster, Thing);
  expect(calls).toEqual([]);
});
