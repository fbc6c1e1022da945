import { NEVER } from 'rxjs';
import { createCluster } from '../../src/cluster/createCluster.js';
import { recordingLogger } from '../support/loggers.js';
import { base64 } from '../support/objects.js';

/** A cluster whose server never answers. */
export function silentCluster(name: string, logger = recordingLogger()) {
  const transport = { request: () => NEVER, watch: () => NEVER, defaultNamespace: async () => 'default', close() {} };
  return createCluster({ name, transport, logger });
}

/** A kubeconfig with one context for each entry, the first being the current one. */
export function kubeConfigOf(entries: Record<string, { cluster?: object; user?: object }>): string {
  const names = Object.keys(entries);
  return JSON.stringify({
    clusters: names.map((name) => ({ name, cluster: { server: 'https://cluster.invalid', ...entries[name].cluster } })),
    users: names.map((name) => ({ name, user: entries[name].user ?? { token: 'first-token' } })),
    contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
    'current-context': names[0],
  });
}

/** A Secret as Cluster API writes it. */
export function secretOf(name: string, kubeConfig: string, { namespace = 'fleet', labels = {} } = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Secret' as const,
    metadata: { namespace, name: `${name}-kubeconfig`, labels: { 'cluster.x-k8s.io/cluster-name': name, ...labels } },
    data: { value: base64(kubeConfig) },
  };
}

/** Whether `cluster` was closed. It sends no request. */
export function isClosed(cluster): boolean {
  let closed = false;
  cluster.connections$.subscribe({ complete: () => (closed = true) }).unsubscribe();
  return closed;
}
