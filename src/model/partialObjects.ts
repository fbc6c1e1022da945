import { isRecord } from './json.js';
import type { KubeObject } from './object.js';

// A registered symbol, so that the ES module and the CommonJS build read each other's marks.
const PARTIAL = Symbol.for('rxkube.partial');

/** What a partial object still has exactly as the server does. */
export type Intact = 'metadata' | 'nothing';

/** Marks `object` as less than, or other than, what the server holds. JSON and comparisons do not see the mark. */
export function markedPartial<T extends object>(object: T, intact: Intact): T {
  return Object.defineProperty(object, PARTIAL, { value: intact });
}

/** Whether `metadataOnly`, a `transform` or a projection may have left something out of the top-level `field` of `object`. */
export function mayBeTrimmed(object: object, field: string): boolean {
  const intact = (object as { [PARTIAL]?: Intact })[PARTIAL];
  return intact !== undefined && !(intact === 'metadata' && field === 'metadata');
}

/**
 * What the user's `callback`, such as a `transform`, has made of `object`, completed so that it still says which object
 * and version it stands for.
 */
export function standInFor(object: KubeObject, result: unknown, callback: string): [KubeObject, Intact] {
  if (!isRecord(result) || typeof result.then === 'function') {
    throw new TypeError(`${callback} must return an object or undefined, and must not be async`);
  }
  const { apiVersion, kind, metadata } = object;
  if (result.metadata === metadata || !isRecord(result.metadata)) {
    return [{ apiVersion, kind, ...result, metadata }, mayBeTrimmed(object, 'metadata') ? 'nothing' : 'metadata'];
  }
  // These fields are kept whatever the callback returns: preconditions on writes, pruning and finalizers depend on them.
  const { name, namespace, uid, resourceVersion, generation, finalizers, deletionTimestamp } = metadata;
  const essential = { name, namespace, uid, resourceVersion, generation, finalizers, deletionTimestamp };
  return [{ apiVersion, kind, ...result, metadata: { ...result.metadata, ...essential } }, 'nothing'];
}
