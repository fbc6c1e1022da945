import { expect, jest, test } from '@jest/globals';
import { exec, logs } from 'rxkube';
import { Pod } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { record } from '../../support/observables.js';

const pod = fixture(Pod, {
  metadata: { namespace: 'shop', name: 'web' },
  spec: { nodeName: 'node', containers: [{ name: 'app', image: 'none' }] },
});
const withPod = (options = {}) => memoryCluster({ objects: [pod], ...options });

test('logs and commands are recorded, but not those of `direct`', async () => {
  const cluster = withPod({ logs: () => 'one', exec: () => undefined });
  expect(record(logs(cluster, pod)).values).toEqual(['one']);
  expect(await exec(cluster, pod, ['ls', '-l'])).toEqual({ code: 0, stdout: '', stderr: '' });
  await exec(cluster.direct, pod, ['ls']);
  const address = { kind: 'Pod', namespace: 'shop', name: 'web' };
  expect(cluster.requests).toEqual([
    { verb: 'get', ...address, subresource: 'log' },
    { verb: 'create', ...address, subresource: 'exec' },
  ]);
  expect(cluster.requests[1]!.command).toEqual(['ls', '-l']);
});

test('a pod whose fixture leaves out the containers has any that is asked for', async () => {
  const cluster = memoryCluster({
    objects: [fixture(Pod, { metadata: { namespace: 'shop', name: 'web' } })],
    logs: (_, { container }) => `<${container}>`,
  });
  expect(record(logs(cluster, pod)).values).toEqual(['<>']);
  expect(record(logs(cluster, pod, { container: 'db' })).values).toEqual(['<db>']);
});

test("a Pod's annotation names the container when the caller does not", async () => {
  const annotations = { 'kubectl.kubernetes.io/default-container': 'app' };
  const containers = ['proxy', 'app'].map((name) => ({ name, image: 'none' }));
  const meshed = fixture(Pod, { metadata: { ...pod.metadata, annotations }, spec: { containers } });
  const cluster = memoryCluster({
    objects: [meshed],
    logs: (_, { container }) => container,
    exec: (_pod, _command, { container }) => ({ stdout: container }),
  });
  expect(record(logs(cluster, meshed)).values).toEqual(['app']);
  expect(record(logs(cluster, meshed, { container: 'proxy' })).values).toEqual(['proxy']);
  expect(await exec(cluster, meshed, ['ls'])).toMatchObject({ stdout: 'app' });
});

test.each(['', 'gone'])('a default container %j that the pod does not have is ignored', (name) => {
  const metadata = { ...pod.metadata, annotations: { 'kubectl.kubernetes.io/default-container': name } };
  const annotated = fixture(Pod, { metadata, spec: { containers: [{ name: 'app', image: 'none' }] } });
  const cluster = memoryCluster({ objects: [annotated], logs: (_, { container }) => container });
  expect(record(logs(cluster, annotated)).values).toEqual(['app']);
});

test('without a handler, the refusal names the option', async () => {
  expect(record(logs(withPod(), pod)).error).toMatchObject({ code: 501, message: expect.stringContaining('"logs"') });
  await expect(exec(withPod(), pod, ['ls'])).rejects.toThrow(/501 .* "exec"/);
});

test("a handler's result of the wrong type is named", async () => {
  const cluster = withPod({ logs: () => 1, exec: () => ({ exitCode: 1 }) });
  expect(record(logs(cluster, pod)).error.message).toContain('handler "logs" must be an array');
  await expect(exec(cluster, pod, ['ls'])).rejects.toThrow('"exitCode" is unknown');
});

test('a refused command does not run, and one whose reply is lost runs once', async () => {
  const handler = jest.fn();
  const cluster = withPod({ exec: handler });
  cluster.faults.fail({ subresource: 'exec' }, { code: 403, times: 1 });
  cluster.faults.loseReply({ subresource: 'exec' });
  await expect(exec(cluster, pod, ['ls'])).rejects.toMatchObject({ code: 403 });
  expect(handler).not.toHaveBeenCalled();
  await expect(exec(cluster, pod, ['ls'])).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(handler).toHaveBeenCalledTimes(1);
});

test('an outage breaks a running command, and dropWatches does not', async () => {
  const cluster = withPod({ exec: () => new Promise(() => undefined) });
  const failed = jest.fn();
  const running = exec(cluster, pod, ['sleep']).catch(failed);
  cluster.faults.dropWatches();
  await cluster.get(Pod, pod);
  expect(failed).not.toHaveBeenCalled();
  cluster.faults.outage();
  await running;
  expect(failed).toHaveBeenCalledWith(expect.objectContaining({ code: 'ECONNRESET' }));
});
