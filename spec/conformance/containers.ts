import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { lastValueFrom, ReplaySubject, tap, toArray } from 'rxjs';
import { ApiError, exec, isNotFound, logs, type Cluster, type MiddlewareOptions } from 'rxkube';
import { Namespace, Pod } from 'rxkube/kinds';
import type { ContainerHandlers } from 'rxkube/testing';
import { eventually } from '../support/eventually.js';
import { failureOf } from '../support/failures.js';
import { record } from '../support/observables.js';

/** Gives a cluster whose containers on the node `nodeName` do as the handlers say. */
export type Open = (options: MiddlewareOptions & ContainerHandlers) => { cluster: Cluster; nodeName: string };

/** What `logs` and `exec` do. It runs in memory, and on a real server with a stand-in kubelet. */
export function containerRules(open: Open, takesStdin = () => true): void {
  let cluster: Cluster;
  let nodeName: string;
  let namespace: string;
  let handlers: { logs?: any; exec?: any };
  let heard: string[];

  beforeEach(async () => {
    [handlers, heard] = [{}, []];
    const audit = (sent, next) =>
      next(sent).pipe(
        tap(({ code }) => {
          if (['log', 'exec'].includes(sent.subresource))
            heard.push([sent.verb, sent.subresource, ...(sent.command ?? []), code].join(' '));
        }),
      );
    ({ cluster, nodeName } = open({
      middleware: [audit],
      logs: (...args) => handlers.logs(...args),
      exec: (...args) => handlers.exec(...args),
    }));
    namespace = (await cluster.create(Namespace, { metadata: { generateName: 'containers-' } })).metadata.name;
  });
  afterEach(() => cluster.close());

  const containersOf = (names: string[]) => names.map((name) => ({ name, image: 'none' }));
  const podOf = (names = ['app'], spec = {}) =>
    cluster.create(Pod, {
      metadata: { namespace, name: 'web' },
      spec: { nodeName, containers: containersOf(names), ...spec },
    });
  const setState = async (pod, state, restartCount = 0) =>
    cluster.patchStatus(Pod, (await cluster.get(Pod, pod))!, {
      containerStatuses: [{ name: 'app', image: 'none', imageID: '', ready: false, restartCount, state }],
    } as never);
  const linesOf = (pod, options?) => lastValueFrom(logs(cluster, pod, options).pipe(toArray()));

  describe.each([
    ['logs', (pod, options?) => linesOf(pod, options)],
    ['exec', (pod, options?) => exec(cluster, pod, ['true'], options)],
  ])('%s', (_, call) => {
    beforeEach(() => void (handlers = { logs: () => '', exec: () => ({}) }));

    test('of a missing pod is a 404', async () => {
      const error = await failureOf(call({ namespace, name: 'web' }));
      expect(isNotFound(error)).toBe(true);
      expect(error.status.message).toBe('pods "web" not found');
    });

    test.each(['web?container=app', 'web#', 'w\\eb', 'wéb'])('takes the name %j for a name', async (name) => {
      await podOf();
      expect((await failureOf(call({ namespace, name }))).status.details.name).toBe(name);
    });

    test.each(['other', '../web/app', 'app&command=x'])('of the unknown container %j is a 400', async (container) => {
      const { code, status } = await failureOf(call(await podOf(), { container }));
      expect([code, status.message]).toEqual([400, `container ${container} is not valid for pod web`]);
    });

    test('needs a container when the pod has two', async () => {
      const { code, status } = await failureOf(call(await podOf(['app', 'proxy'])));
      expect(code).toBe(400);
      expect(status.message).toBe('a container name must be specified for pod web, choose one of: [app proxy]');
    });

    test('goes to the only container, or to an init container by name', async () => {
      const asked: string[] = [];
      handlers.logs = (pod, { container }) => (asked.push(`${pod.metadata.name}/${container}`), '');
      handlers.exec = (pod, _, details) => (handlers.logs(pod, details), {});
      const pod = await podOf(['app'], { initContainers: containersOf(['setup']) });
      await call(pod);
      await call(pod, { container: 'setup' });
      expect(asked).toEqual(['web/app', 'web/setup']);
    });
  });

  describe('a log', () => {
    test('comes as lines, the empty ones and an unfinished last one too', async () => {
      handlers.logs = () => 'één\n\ntwo\r\nthree';
      expect(await linesOf(await podOf())).toEqual(['één', '', 'two', 'three']);
      expect(heard).toEqual(['get log 200']);
    });

    test.each([
      [{ tailLines: 2 }, ['two', 'three']],
      [{ tailLines: 0 }, []],
      [{ limitBytes: 6 }, ['one', 'tw']],
      [{ previous: true }, ['old']],
      [{ maxLineBytes: 3 }, ['one', 'two', 'thr']],
      [{ tailLines: 1, timestamps: true }, [expect.stringMatching(/^\d{4}-\S+\.\d{9}Z three$/)]],
    ])('takes %j', async (options, expected) => {
      handlers.logs = (_, { previous }) => (previous ? ['old'] : ['one', 'two', 'three']);
      expect(await linesOf(await podOf(), options)).toEqual(expected);
    });

    test("fails with the kubelet's refusal", async () => {
      const status = { message: 'container "app" is waiting to start' };
      handlers.logs = () => {
        throw new ApiError({ code: 400, status, cluster: '', verb: '', path: '' });
      };
      expect(await failureOf(linesOf(await podOf()))).toMatchObject({ code: 400, reason: 'BadRequest', status });
    });

    test('is followed across the end of its stream, until the container has ended', async () => {
      const pod = await podOf();
      await setState(pod, { running: {} });
      const written = ['old', 'same', 'same'];
      handlers.logs = () => [...written];
      const log = record(logs(cluster, pod, { follow: true, tailLines: 2 }));
      await eventually(() => heard.length >= 3);
      expect(log).toMatchObject({ values: ['same', 'same'], completed: false });

      written.push('same', 'last');
      await setState(pod, { terminated: { exitCode: 0 } });
      await eventually(() => log.completed);
      expect(log.values).toEqual(['same', 'same', 'same', 'last']);
    });

    test.each([[[]], [['old']], [['older', 'old']]])('is followed from its end, after %j', async (old) => {
      const pod = await podOf();
      await setState(pod, { running: {} });
      const written: string[] = [...old];
      handlers.logs = () => [...written];
      const log = record(logs(cluster, pod, { follow: true, tailLines: 0 }));
      await eventually(() => heard.length >= 3);

      written.push('one', 'two');
      await setState(pod, { terminated: { exitCode: 0 } });
      await eventually(() => log.completed);
      expect(log.values).toEqual(['one', 'two']);
    });

    test('is followed to the end of its run, when the container restarts', async () => {
      const pod = await podOf();
      await setState(pod, { running: {} });
      let hasRestarted = false;
      handlers.logs = (_, { previous }) => (previous ? ['one', 'panic'] : hasRestarted ? [] : ['one']);
      const log = record(logs(cluster, pod, { follow: true }));
      await eventually(() => log.values.length === 1);

      hasRestarted = true;
      await setState(pod, { running: {} }, 1);
      await eventually(() => log.completed);
      expect(log.values).toEqual(['one', 'panic']);
    });

    test('is followed as it is written, until the pod is gone', async () => {
      const pod = await podOf(['app'], { terminationGracePeriodSeconds: 0 });
      await setState(pod, { running: {} });
      const written$ = new ReplaySubject<string>();
      handlers.logs = () => written$;
      written$.next('one');
      const log = record(logs(cluster, pod, { follow: true }));
      await eventually(() => log.values.length === 1);
      written$.next('two');
      await eventually(() => log.values.length === 2);
      expect(await linesOf(pod)).toEqual(['one', 'two']);

      await cluster.delete(Pod, pod);
      written$.complete();
      await eventually(() => log.completed);
      expect(log.values).toEqual(['one', 'two']);
    });
  });

  describe('a command', () => {
    test('gives its output and exit code', async () => {
      handlers.exec = async () => ({ code: 3, stdout: 'één\n', stderr: 'failed\n' });
      expect(await exec(cluster, await podOf(), ['ls', '-l'])).toEqual({
        code: 3,
        stdout: 'één\n',
        stderr: 'failed\n',
      });
      expect(heard).toEqual(['create exec ls -l 101']);
    });

    test('arrives word for word', async () => {
      const command = ['echo', 'a b', '$(id); *', '', '&command=x#', '+%20\n"é"', 'a,b'];
      handlers.exec = (_, given) => ({ stdout: JSON.stringify(given) });
      expect(JSON.parse((await exec(cluster, await podOf(), command)).stdout)).toEqual(command);
    });

    test('reads its input to the end, and then still gives output and an exit code', async () => {
      const stdin = 'é'.repeat(300_000);
      let runs = 0;
      handlers.exec = (_, __, given) => (runs++, { code: 7, stdout: given.stdin });
      const result = exec(cluster, await podOf(), ['cat'], { stdin });
      if (takesStdin()) return expect(await result).toEqual({ code: 7, stdout: stdin, stderr: '' });
      await expect(result).rejects.toThrow(/was not run: option "stdin" needs .* Kubernetes 1\.30/);
      expect(runs).toBe(0);
    });

    test('takes an empty input on any server', async () => {
      handlers.exec = (_, __, { stdin }) => ({ stdout: `<${stdin}>` });
      expect(await exec(cluster, await podOf(), ['cat'], { stdin: '' })).toMatchObject({ code: 0, stdout: '<>' });
    });

    test('that cannot be run is a 500, and is not tried again', async () => {
      handlers.exec = () => Promise.reject(new Error('executable file not found'));
      const error = await failureOf(exec(cluster, await podOf(), ['nothing']));
      expect(error).toMatchObject({ name: 'ApiError', code: 500, message: expect.stringMatching(/file not found/) });
      expect(heard).toHaveLength(1);
    });

    test('may write as much as the limit, on both streams together, and no more', async () => {
      handlers.exec = () => ({ stdout: 'abc', stderr: 'de' });
      const pod = await podOf();
      expect(await exec(cluster, pod, ['yes'], { maxOutputBytes: 5 })).toMatchObject({ stdout: 'abc', stderr: 'de' });
      await expect(exec(cluster, pod, ['yes'], { maxOutputBytes: 4 })).rejects.toThrow(/more than 4 bytes/);
    });

    test.each(['abort', 'close'])('that never ends settles on %s', async (how) => {
      handlers.exec = () => new Promise(() => undefined);
      const stop = new AbortController();
      const failure = failureOf(exec(cluster, await podOf(), ['sleep'], { signal: stop.signal }));
      await eventually(() => heard.length === 1);
      if (how === 'abort') stop.abort(new Error('enough'));
      else cluster.close();
      expect((await failure).message).toMatch(how === 'abort' ? 'enough' : 'is closed');
    });
  });
}

/** What needs no container: a pod that is on no node. */
export function unscheduledRules(cluster: () => Cluster): void {
  test('a pod that is on no node has an empty log, and runs no command', async () => {
    const { metadata } = await cluster().create(Namespace, { metadata: { generateName: 'containers-' } });
    const pod = await cluster().create(Pod, {
      metadata: { namespace: metadata.name, name: 'web' },
      spec: { containers: [{ name: 'app', image: 'none' }] },
    });
    for (const follow of [false, true]) {
      expect(await lastValueFrom(logs(cluster(), pod, { follow }).pipe(toArray()))).toEqual([]);
    }
    const { code, status } = await failureOf(exec(cluster(), pod, ['true']));
    expect([code, status.message]).toEqual([400, 'pod web does not have a host assigned']);
  });
}
