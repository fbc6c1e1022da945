import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { CoreV1Api, Exec, Log, PortForward } from '@kubernetes/client-node';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { from, lastValueFrom, toArray } from 'rxjs';
import {
  connect,
  exec,
  isAlreadyExists,
  isConflict,
  isForbidden,
  isNotFound,
  kubeConfigOf,
  logs,
  request,
} from 'rxkube';
import { Pod, Role, RoleBinding } from 'rxkube/kinds';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { containerRules, unscheduledRules } from '../../conformance/containers.js';
import { configOf, useFolder } from '../../http/support/files.js';
import { failureOf } from '../../support/failures.js';
import { base64 } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { manualClock } from '../../support/virtualTime.js';
import { useKubelet } from '../support/kubelet.js';
import { eventually, freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
const kubelet = useKubelet(plane);
const folder = useFolder();

let minor: number;
beforeAll(async () => {
  minor = parseInt((await request<any>(plane.cluster, { path: '/version' })).minor);
});

/** Serves a handler's log as a kubelet does. Two lines share each stamp, and four each second. */
function serveLog(handler, { pod, container, query }, response): void {
  let log;
  try {
    log = handler({ metadata: { name: pod } }, { container, previous: query.has('previous') });
  } catch (error: any) {
    return response.writeHead(error.code, { 'content-type': 'text/plain' }).end(error.status.message);
  }
  const since = Date.parse(query.get('sinceTime')) || 0;
  let [count, backlog, isLive, hasEnded] = [0, [] as string[], false, false];
  const source = from<string[]>(typeof log === 'string' ? (log.match(/[^\n]+|(?<=\n)(?=\n)/g) ?? []) : log).subscribe({
    next(line) {
      const time = new Date(Date.UTC(2030, 0) + 500 * Math.floor(count++ / 2));
      const stamp = query.has('timestamps') ? time.toISOString().replace('Z', '000000Z ') : '';
      if (isLive) response.write(`${stamp}${line}\n`);
      else if (+time >= since) backlog.push(`${stamp}${line}\n`);
    },
    complete: () => (isLive ? response.end() : (hasEnded = true)),
  });
  response.on('close', () => source.unsubscribe());
  backlog = backlog.slice(Math.max(0, backlog.length - Number(query.get('tailLines') ?? Infinity)));
  response.write(Buffer.from(backlog.join('')).subarray(0, Number(query.get('limitBytes') ?? Infinity)));
  isLive = query.has('follow') && !hasEnded;
  if (!isLive) response.end();
}

describe('as in memory', () => {
  containerRules(
    ({ middleware, ...handlers }: any) => {
      kubelet.onLog = (asked, response) => serveLog(handlers.logs, asked, response);
      kubelet.onExec = async ({ pod, container, command, stdin, write, exit }) => {
        try {
          const result = await handlers.exec({ metadata: { name: pod } }, command, {
            container,
            stdin: await text(stdin),
          });
          write('stdout', result.stdout ?? '');
          write('stderr', result.stderr ?? '');
          exit(result.code ?? 0);
        } catch (error) {
          exit(error as Error);
        }
      };
      return { cluster: connect({ kubeConfig: plane.kubeConfig, middleware }), nodeName: kubelet.nodeName };
    },
    () => minor >= 30,
  );
  unscheduledRules(() => plane.cluster);
});

async function runningPod() {
  const pod = await plane.cluster.create(Pod, {
    metadata: { namespace: await freshNamespace(plane), name: 'web' },
    spec: { nodeName: kubelet.nodeName, containers: [{ name: 'app', image: 'none' }] },
  });
  const status = { name: 'app', image: 'none', imageID: '', ready: true, restartCount: 0, state: { running: {} } };
  return plane.cluster.patchStatus(Pod, pod, { phase: 'Running', containerStatuses: [status] });
}

const opened: { close(): void }[] = [];
afterEach(() => opened.splice(0).forEach((cluster) => cluster.close()));

/** A cluster whose user is in two groups, of which the second may do what `rules` say in the pod's namespace. */
async function clusterAllowed({ metadata: { namespace } }, ...rules: [resource: string, ...verbs: string[]][]) {
  const metadata = { namespace, name: `role-${opened.length}` };
  const [user, group] = [`user-${opened.length}`, `group-${opened.length}`];
  await plane.cluster.create(Role, {
    metadata,
    rules: [['configmaps', 'list'], ...rules].map(([resource, ...verbs]) => ({
      apiGroups: [''],
      resources: [resource],
      verbs,
    })),
  });
  await plane.cluster.create(RoleBinding, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: metadata.name },
    subjects: [{ kind: 'Group', name: group }],
  });
  const server = { server: plane.url, 'certificate-authority-data': base64(plane.ca) };
  const config = configOf(server, { token: plane.token, as: user, 'as-groups': ['first', group] });
  const cluster = connect({ kubeConfig: folder.write(user, config) });
  opened.push(cluster);
  await eventually(() => request(cluster, { path: `/api/v1/namespaces/${namespace}/configmaps` }));
  return cluster;
}

describe('logs', () => {
  test('passes its options to the kubelet', async () => {
    let query;
    kubelet.onLog = (asked, response) => ((query = Object.fromEntries(asked.query)), response.end());
    const pod = await runningPod();
    await lastValueFrom(logs(plane.cluster, pod, { sinceTime: new Date('2030-01-01T00:00:00.900Z') }).pipe(toArray()));
    expect(query).toEqual({ sinceTime: '2030-01-01T00:00:00Z' });
    await lastValueFrom(logs(plane.cluster, pod, { sinceSeconds: 5, previous: true, tailLines: 0 }).pipe(toArray()));
    expect(query).toEqual({ sinceSeconds: '5', previous: 'true', tailLines: '0' });
  });

  test('resumes when the kubelet dies in the middle of a line, and unsubscribing reaches the kubelet', async () => {
    const [first, second] = ['2030-01-01T00:00:00.100000000Z one\n', '2030-01-01T00:00:00.200000000Z two\n'];
    const responses: any[] = [];
    kubelet.onLog = (_, response) =>
      response.write(responses.push(response) === 1 ? first + second.slice(0, -2) : first + second);
    const log = record(logs(plane.cluster, await runningPod(), { follow: true }));
    await eventually(() => log.values.length === 1);
    responses[0].destroy();
    await eventually(() => log.values.length === 2);
    expect(log).toMatchObject({ values: ['one', 'two'], completed: false, error: undefined });

    log.stop();
    await eventually(() => responses[1].closed);
  });

  test('needs get on pods/log, and to follow on pods', async () => {
    kubelet.onLog = (_, response) => response.end('one\n');
    const pod = await runningPod();
    const all = (cluster, follow = false) => lastValueFrom(logs(cluster, pod, { follow }).pipe(toArray()));
    await expect(all(await clusterAllowed(pod))).rejects.toThrow('RBAC must grant "get" on "pods/log"');
    const reader = await clusterAllowed(pod, ['pods/log', 'get']);
    expect(await all(reader)).toEqual(['one']);
    await expect(all(reader, true)).rejects.toThrow('RBAC must grant "get" on "pods"');
  });
});

test('exec needs get and create on pods/exec, and its refusal says so', async () => {
  kubelet.onExec = (session) => session.exit(0);
  const pod = await runningPod();
  const error = await failureOf(exec(await clusterAllowed(pod, ['pods/exec', 'create']), pod, ['true']));
  expect(error).toMatchObject({ name: 'ApiError', code: 403, status: { kind: 'Status', reason: 'Forbidden' } });
  expect(error.message).toContain('RBAC must grant "get" and "create" on "pods/exec"');
  expect(await exec(await clusterAllowed(pod, ['pods/exec', 'get', 'create']), pod, ['true'])).toMatchObject({
    code: 0,
  });
});

test('a command outlasts the pings that keep its connection open', async () => {
  let session;
  kubelet.onExec = (given) => (session = given);
  const { scheduler, advance } = manualClock();
  const cluster = connect({ kubeConfig: plane.kubeConfig, scheduler });
  opened.push(cluster);
  const sent = record(telemetryOf(cluster).requests$);
  const running = exec(cluster, await runningPod(), ['sleep']);
  await eventually(() => session !== undefined && sent.values.length === 1);
  advance(30_000);
  await request(cluster, { path: '/version' });
  session.exit(3);
  expect(await running).toMatchObject({ code: 3 });
});

describe("client-node's code, through kubeConfigOf", () => {
  test('sends requests as the impersonated user and each of its groups, and the guards know its errors', async () => {
    const pod = await runningPod();
    const { namespace, name } = pod.metadata;
    const cluster = await clusterAllowed(pod, ['pods', 'get', 'create', 'update']);
    const api = (await kubeConfigOf(cluster)).makeApiClient(CoreV1Api);
    const read = await api.readNamespacedPod({ namespace, name });
    const body = { metadata: { name }, spec: read.spec };
    const stale = { ...read, metadata: { ...read.metadata, resourceVersion: '1' } };

    const errors = await Promise.all(
      [
        api.readNamespacedPod({ namespace, name: 'other' }),
        api.createNamespacedPod({ namespace, body }),
        api.replaceNamespacedPod({ namespace, name, body: stale }),
        api.listNamespacedSecret({ namespace }),
      ].map(failureOf),
    );
    const guards = [isNotFound, isAlreadyExists, isConflict, isForbidden];
    expect(errors.map((error) => guards.filter((guard) => guard(error)))).toEqual(guards.map((guard) => [guard]));
  });

  test('reads a log, runs a command and forwards a port', async () => {
    kubelet.onLog = (_, response) => response.end('one\n');
    kubelet.onExec = ({ command, write, exit }) => (write('stdout', command.join()), exit(0));
    const pod = await runningPod();
    const { namespace, name } = pod.metadata;
    const verbs = ['get', 'create'];
    const config = await kubeConfigOf(
      await clusterAllowed(pod, ['pods/log', 'get'], ['pods/exec', ...verbs], ['pods/portforward', ...verbs]),
    );
    const [log, stdout, input, output] = [new PassThrough(), new PassThrough(), new PassThrough(), new PassThrough()];

    await new Log(config).log(namespace, name, 'app', log);
    expect(await text(log)).toBe('one\n');

    await new Exec(config).exec(namespace, name, 'app', ['echo', 'hi'], stdout, new PassThrough(), null, false);
    expect(await text(stdout)).toBe('echo,hi');

    await new PortForward(config).portForward(namespace, name, [80], output, null, input);
    input.write('ping');
    expect(String(await eventually(() => output.read() ?? false))).toBe('ping');
    input.end();
  });
});
