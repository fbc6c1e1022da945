import { expect, test } from '@jest/globals';
import { lastValueFrom, tap } from 'rxjs';
import { controller, defineKind, exec, logs } from 'rxkube';
import { Pod } from 'rxkube/kinds';
import { fixture, simulate } from 'rxkube/testing';
import { failureOf } from '../../support/failures.js';
import { sleep } from '../../support/virtualTime.js';

const database = {
  metadata: { namespace: 'default', name: 'db' },
  spec: { containers: [{ name: 'db', image: 'db' }] },
};

/** An operator that adds a user to each database once. A careful one looks in the log first. */
const simulation = (isCareful: boolean) =>
  simulate({
    fakes: () => ({ users: [] as string[] }),
    logs: (_, { fakes }) => ['ready', ...fakes.users],
    async exec(_, [, user], { fakes }) {
      fakes.users.push(user!);
      await sleep(500);
    },
    operator: ({ cluster }) =>
      controller(cluster, Pod, {
        name: 'users',
        async reconcile(pod) {
          if (pod.metadata.labels?.done) return;
          const isAdded = isCareful && (await lastValueFrom(logs(cluster, pod))) === 'zoe';
          if (!isAdded) await exec(cluster, pod, ['add-user', 'zoe']);
          await cluster.patch(Pod, pod, { metadata: { labels: { done: 'yes' } } });
        },
      }),
    workload: ({ cluster }) => cluster.create(Pod, database),
    invariant: ({ fakes }) => fakes.users.length === 1,
    mixedRuns: 2,
  });

test('faults strike round a command as round a write', async () => {
  expect(await simulation(true)).toMatchObject({ writes: 2 });
});

test('a command that must not run twice is found, and the trace shows no argument', async () => {
  const { message } = await failureOf(simulation(false));
  expect(message).toContain('exec in Pod default/db: started');
  expect(message).not.toContain('zoe');
});

test('an operator that follows a log comes to rest, though the stream keeps ending', async () => {
  const simulation = simulate({
    objects: [fixture(Pod, { ...database, status: { phase: 'Running' } })],
    fakes: () => ({ seen: new Set<string>() }),
    logs: () => ['ready'],
    operator: ({ cluster, fakes }) =>
      logs(cluster, database.metadata, { follow: true }).pipe(tap((line) => fakes.seen.add(line))),
    workload: ({ cluster }) => cluster.patch(Pod, database.metadata, { metadata: { labels: { done: 'yes' } } }),
    invariant: ({ fakes }) => fakes.seen.has('ready'),
    mixedRuns: 2,
  });
  await expect(simulation).resolves.toBeDefined();
});

test('a kind can be absent, in the only cluster or in one of several', async () => {
  const Widget = defineKind({ apiVersion: 'example.com/v1', kind: 'Widget', plural: 'widgets', namespaced: true });
  const codes = new Set<unknown>();
  const options = {
    operator: ({ cluster }) => cluster.watch(Pod),
    workload: ({ cluster }) =>
      cluster.list(Widget).then(
        () => codes.add(200),
        ({ code }) => codes.add(code),
      ),
    mixedRuns: 0,
  };
  await simulate({ ...options, absent: [Widget] });
  await simulate({ ...options, clusters: { hub: { absent: [Widget] }, spoke: {} } });
  expect([...codes]).toEqual([404]);
  await expect(simulate({ ...options, absent: [Widget], clusters: { hub: {} } })).rejects.toThrow('its own "absent"');
});
