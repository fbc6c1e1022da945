import { first, firstValueFrom, fromEvent, map, merge, throwError, timeout, type Observable } from 'rxjs';
import { connect, type Cluster } from 'rxkube';
import { crdOf, installCrds, type CustomKind } from 'rxkube/crd';
import { CustomResourceDefinition, Namespace } from 'rxkube/kinds';
import { memoryCluster, type MemoryClusterOptions } from 'rxkube/testing';
import type { DemoOptions } from './demo.js';

/** A cluster with the demo's CRDs, and a namespace that nobody else uses. */
export interface Stage {
  readonly cluster: Cluster;
  readonly namespace: string;
}

/** Sets the stage, plays `story` on it, and removes what it made however the story ends. */
export async function onStage(
  { kubeConfig, say, signal }: DemoOptions,
  kinds: readonly CustomKind[],
  story: (stage: Stage) => Promise<void>,
  inMemory?: MemoryClusterOptions,
): Promise<void> {
  const cluster = kubeConfig ? connect({ kubeConfig }) : memoryCluster(inMemory);
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    for (const kind of kinds) {
      const crd = { name: crdOf(kind).metadata.name! };
      // A definition that was there before is someone else's: it is neither changed nor deleted.
      if (await cluster.get(CustomResourceDefinition, crd, { signal })) continue;
      cleanUps.unshift(() => cluster.delete(CustomResourceDefinition, crd));
      await installCrds(cluster, [kind], { signal });
    }
    const made = await cluster.create(Namespace, { metadata: { generateName: 'rxkube-demo-' } });
    cleanUps.unshift(() => cluster.delete(Namespace, made));
    say(`Working in namespace ${made.metadata.name} of ${kubeConfig ? 'a real' : 'an in-memory'} cluster.`);
    await story({ cluster, namespace: made.metadata.name });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp().catch((error: unknown) => say(`Could not clean up: ${error}`));
    cluster.close();
  }
  say('Cleaned up.');
}

/** The first value of `source` that passes `test`. It rejects after a minute, or when the demo is interrupted. */
export function waitFor<T>(source: Observable<T>, test: (value: T) => unknown, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  const interrupted$ = fromEvent(signal, 'abort').pipe(
    map((): never => {
      throw signal.reason;
    }),
  );
  return firstValueFrom(
    merge(source, interrupted$).pipe(
      first((value) => Boolean(test(value))),
      timeout({ first: 60_000, with: () => throwError(() => new Error('The demo waited a minute in vain')) }),
    ),
  );
}
