import { NEVER, type Observable } from 'rxjs';
import { exec, logs, type Cluster } from 'rxkube';
import type { Pod } from 'rxkube/kinds';
import { memoryCluster, simulate } from 'rxkube/testing';

declare const cluster: Cluster;
declare const pod: Pod;

export const lines$: Observable<string> = logs(cluster, pod, { follow: true, sinceTime: new Date() });
export const code: number = (await exec(cluster, { namespace: 'shop', name: 'web' }, ['ls'])).code;
// @ts-expect-error a command is a list
await exec(cluster, pod, 'ls -l');

memoryCluster({ logs: ({ spec }) => spec?.nodeName ?? '', exec: async () => {} });
// @ts-expect-error only a simulation has fakes
memoryCluster({ logs: (_, { fakes }) => String(fakes) });

await simulate({ fakes: () => ({ log: ['one'] }), operator: () => NEVER, logs: (_, { fakes }) => fakes.log });
await simulate({
  fakes: () => ({ code: 1 }),
  operator: ({ clusters }) => logs(clusters.spoke, pod),
  clusters: { hub: {}, spoke: { exec: (_, __, { fakes }) => ({ code: fakes.code }) } },
});
