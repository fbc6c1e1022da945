import { isMissingObject } from '../cluster/client/refusal.js';
import type { Cluster } from '../cluster/cluster.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { retryWhenStale } from './objectRequests.js';

/** Who writes to which kind, and the signal of the run. */
export interface Writer {
  readonly cluster: Cluster;
  readonly kind: Kind;
  readonly fieldManager: string;
  readonly signal: AbortSignal;
}

export function hasFinalizer(object: KubeObject, name: string): boolean {
  return (object.metadata.finalizers ?? []).includes(name);
}

// Both writes replace the whole list, guarded by resource version. So they cannot put back a finalizer that another
// controller removed meanwhile, or land on a later object of the same name.

/** Resolves to the object with the finalizer, or `undefined` when it is gone. A stale `object` conflicts. */
export function addFinalizer(writer: Writer, object: KubeObject, name: string): Promise<KubeObject | undefined> {
  return setFinalizers(writer, object, [...(object.metadata.finalizers ?? []), name]);
}

/** Removes this finalizer alone. A stale `object` is read again, so that a clean-up that succeeded is not repeated. */
export async function removeFinalizer(writer: Writer, object: KubeObject, name: string): Promise<void> {
  const { namespace, uid } = object.metadata;
  await retryWhenStale({ ...writer, namespace, name: object.metadata.name }, object, async (current) => {
    if (current?.metadata.uid !== uid || !hasFinalizer(current, name)) return;
    await setFinalizers(
      writer,
      current,
      current.metadata.finalizers!.filter((other) => other !== name),
    );
  });
}

async function setFinalizers(
  { cluster, kind, fieldManager, signal }: Writer,
  object: KubeObject,
  finalizers: string[],
): Promise<KubeObject | undefined> {
  try {
    return await cluster.edit(kind, object, (draft) => (draft.metadata.finalizers = finalizers), {
      fieldManager,
      signal,
    });
  } catch (error) {
    if (isMissingObject(error)) return undefined;
    throw error;
  }
}
