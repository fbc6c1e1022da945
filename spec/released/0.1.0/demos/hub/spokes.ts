import { connect, type Cluster, type Labels, type Logger, type Ref } from 'rxkube';
import { ConfigMap, Namespace } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import type { DemoOptions } from '../demo.js';

/** A spoke of the story, and a way to make it fail. */
export interface Spoke {
  readonly cluster: Cluster;
  /** Makes changes to `copy` fail, and resolves to the function that ends this. */
  sabotage(copy: Ref): Promise<() => unknown>;
}

/**
 * The story's two spokes. It opens no connection yet.
 *
 * A kubeconfig often holds clusters that no demo should touch, so only the contexts that the user names are used.
 */
export function spokesOf({ kubeConfig, spokes = [], say }: DemoOptions): { prod: Spoke; staging: Spoke } {
  if (!kubeConfig) {
    if (spokes.length > 0) throw new Error('--spoke names a context, so it needs --kubeconfig');
    return { prod: inMemory('east', { env: 'prod' }, say), staging: inMemory('west', { env: 'staging' }, say) };
  }
  const [first, second, ...more] = spokes;
  if (!first || !second || more.length > 0) {
    throw new Error(
      'The current context is the hub. Name two contexts as its spokes: --spoke CONTEXT --spoke CONTEXT. ' +
        'One of them may be the hub itself.',
    );
  }
  return {
    prod: real(kubeConfig, first, { env: 'prod' }, say),
    staging: real(kubeConfig, second, { env: 'staging' }, say),
  };
}

/** Gives the spokes the hub's namespace, plays `story`, and removes what it made however the story ends. */
export async function inNamespace(
  { say, signal }: DemoOptions,
  spokes: readonly Cluster[],
  name: string,
  story: () => Promise<void>,
): Promise<void> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  const uids = new Set<string>();
  try {
    for (const spoke of spokes) {
      // The name is random, so a spoke that has it already is the hub, or the other spoke.
      const found = await spoke.get(Namespace, { name }, { signal });
      const namespace = found ?? (await spoke.create(Namespace, { metadata: { name } }));
      if (!found) cleanUps.push(() => spoke.delete(Namespace, namespace));
      if (uids.has(namespace.metadata.uid)) throw new Error('The two spokes must be different clusters');
      uids.add(namespace.metadata.uid);
    }
    await story();
  } finally {
    for (const cleanUp of cleanUps) await cleanUp().catch((error: unknown) => say(`Could not clean up: ${error}`));
    for (const spoke of spokes) spoke.close();
  }
}

function inMemory(name: string, labels: Labels, say: DemoOptions['say']): Spoke {
  const cluster = memoryCluster({ name, labels, logger: loggerOf(name, say) });
  return { cluster, sabotage: async () => cluster.faults.outage() };
}

/** A demo cannot take a real cluster down. It makes the copy immutable instead, and later deletes it. */
function real(kubeConfig: string, context: string, labels: Labels, say: DemoOptions['say']): Spoke {
  const cluster = connect({ kubeConfig, context, labels, logger: loggerOf(context, say) });
  return {
    cluster,
    async sabotage(copy) {
      const frozen = await cluster.patch(ConfigMap, copy, { immutable: true });
      return () => cluster.delete(ConfigMap, frozen);
    },
  };
}

function loggerOf(name: string, say: DemoOptions['say']): Logger {
  const tell = ({ err }: { err?: unknown }, message: string): void =>
    say(`   (log of ${name}) ${message}${err instanceof Error ? `: ${err.message}` : ''}`);
  return { debug: () => undefined, info: () => undefined, warn: tell, error: tell };
}
