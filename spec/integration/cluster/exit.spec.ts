import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { useFaultProxy } from '../support/faultProxy.js';
import { freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
const proxy = useFaultProxy(plane);

/** Runs `body` as a program that never calls `process.exit`, and gives what it printed once it has ended by itself. */
async function outputOf(kubeConfig: string, body: string): Promise<string> {
  const program = `
    import { filter, firstValueFrom } from 'rxjs';
    import { connect } from './src/cluster/index.ts';
    import { ConfigMap, Namespace } from './src/kinds/index.ts';
    const cluster = connect({ kubeConfig: ${JSON.stringify(kubeConfig)} });
    const reaches = (state) => firstValueFrom(cluster.connections$.pipe(filter(([first]) => first?.state === state)));
    ${body}`;
  // The limit is below those of a request and of an idle watch, so one of their timers would be noticed.
  const run = promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '--eval', program], {
    timeout: 50_000,
  });
  return (await run).stdout.trim();
}

test('a process exits by itself after its requests and its last unsubscribe', async () => {
  const namespace = await freshNamespace(plane);
  const output = await outputOf(
    plane.kubeConfig,
    `const store$ = cluster.reflect(ConfigMap, { namespace: '${namespace}' });
    const subscription = store$.subscribe();
    await reaches('live');
    const created = await cluster.create(ConfigMap, { metadata: { namespace: '${namespace}', name: 'a' } });
    await firstValueFrom(store$.pipe(filter((store) => store.has(created))));
    subscription.unsubscribe();
    console.log('unsubscribed');`,
  );
  expect(output).toBe('unsubscribed');
});

test('a process exits by itself when it unsubscribes from a watch that waits to retry', async () => {
  proxy.fault('list', 'reset');
  const output = await outputOf(
    proxy.kubeConfig,
    `const subscription = cluster.watch(Namespace, { backoff: { initial: 3_600_000, max: 3_600_000 } }).subscribe();
    await reaches('retrying');
    subscription.unsubscribe();
    console.log('unsubscribed');`,
  );
  expect(output).toBe('unsubscribed');
});

test('a process exits by itself after close, with a watch open and a request unanswered', async () => {
  proxy.fault('get', 'hang');
  const output = await outputOf(
    proxy.kubeConfig,
    `cluster.watch(Namespace).subscribe({ complete: () => console.log('completed') });
    cluster.get(Namespace, { name: 'default' }).catch((error) => console.log(error.message));
    await reaches('live');
    cluster.close();`,
  );
  expect(output).toBe('completed\nCluster "default" is closed');
});
