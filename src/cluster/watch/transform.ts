import { isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { freshCopy } from '../objects/structuralSharing.js';
import { markedPartial } from '../objects/wireObject.js';

export type Transform = (object: KubeObject) => unknown;

/**
 * What `transform` makes of the frozen `object`, as a fresh copy that still says which object and version it stands for.
 * The parts that it leaves in their place are not copied.
 */
export function transformed(object: KubeObject, transform: Transform): KubeObject | undefined {
  const result = transform(object);
  if (result === undefined) return undefined;
  if (!isRecord(result) || typeof result.then === 'function') {
    throw new TypeError('transform must return an object or undefined, and must not be async');
  }
  const { apiVersion, kind, metadata } = object;
  // These fields are kept whatever `transform` returns: preconditions on writes, pruning and finalizers depend on them.
  const { name, namespace, uid, resourceVersion, generation, finalizers, deletionTimestamp } = metadata;
  const essential = { name, namespace, uid, resourceVersion, generation, finalizers, deletionTimestamp };
  const trimmed = result.metadata !== metadata && isRecord(result.metadata);
  const kept = trimmed ? { ...(result.metadata as object), ...essential } : metadata;
  const copy = freshCopy({ apiVersion, kind, ...result, metadata: kept }, object);
  return markedPartial(copy, trimmed ? 'nothing' : 'metadata');
}
