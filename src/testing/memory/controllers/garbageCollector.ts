import { deepEqual } from '../../../model/json.js';
import type { OwnerReference } from '../../../model/object.js';
import type { ServerObject } from '../document.js';
import { FOREGROUND, ORPHAN } from '../server/delete.js';
import type { Commit } from '../server/storage.js';
import { deleteObject, dropFinalizer, latestOf, patchMetadata, type Client } from './controller.js';

/** `waiting` is an owner that is being deleted in the foreground. One of a kind that is not served counts as `alive`. */
type OwnerState = 'alive' | 'waiting' | 'gone';

/** Deletes objects whose owners are gone, and carries out foreground and orphan deletion. */
export class GarbageCollector {
  /** By the owner's uid, then by their own. */
  private readonly dependents = new Map<string, Map<string, ServerObject>>();

  constructor(private readonly client: Client) {}

  /** Takes note of who owns an object, and does nothing about it. */
  track({ before, after }: Pick<Commit, 'before' | 'after'>): void {
    for (const { uid } of ownersOf(before)) {
      const siblings = this.dependents.get(uid);
      siblings?.delete(before!.metadata.uid);
      if (siblings?.size === 0) this.dependents.delete(uid);
    }
    for (const { uid } of ownersOf(after)) {
      this.dependents.set(uid, (this.dependents.get(uid) ?? new Map()).set(after!.metadata.uid, after));
    }
  }

  /** Does what a change calls for. It must have been tracked. */
  react({ before, after }: Commit): void {
    if (!after) for (const dependent of this.dependentsOf(before!)) this.collect(dependent);
    else if (isFinalizing(after, ORPHAN)) this.orphanDependents(after);
    else if (isFinalizing(after, FOREGROUND)) {
      for (const dependent of this.dependentsOf(after)) this.collect(dependent);
      this.release(after);
    }
    if (deepEqual(ownersOf(before), ownersOf(after))) return;
    if (after) this.collect(after);
    for (const reference of ownersOf(before)) {
      const owner = this.ownerOf(before!, reference);
      if (typeof owner === 'object') this.release(owner);
    }
  }

  private collect(known: ServerObject): void {
    const object = latestOf(this.client, known);
    if (!object || object.metadata.deletionTimestamp || ownersOf(object).length === 0) return;
    const states = ownersOf(object).map((reference) => this.stateOf(object, reference));
    if (states.includes('alive')) {
      const ownerReferences = ownersOf(object).filter((_, index) => states[index] === 'alive');
      if (ownerReferences.length < states.length) patchMetadata(this.client, object, { ownerReferences });
      return;
    }
    const dependents = this.dependentsOf(object);
    if (!states.includes('waiting') || dependents.length === 0) {
      const hasPolicy = object.metadata.finalizers?.some((each) => each === ORPHAN || each === FOREGROUND);
      return deleteObject(this.client, object, hasPolicy ? undefined : 'Background');
    }
    // Objects that own each other would wait for ever.
    if (dependents.some((dependent) => isFinalizing(dependent, FOREGROUND))) {
      const ownerReferences = ownersOf(object).map((reference) => ({ ...reference, blockOwnerDeletion: false }));
      patchMetadata(this.client, object, { ownerReferences });
    }
    deleteObject(this.client, object, 'Foreground');
  }

  private orphanDependents(known: ServerObject): void {
    const owner = latestOf(this.client, known);
    if (!owner || !isFinalizing(owner, ORPHAN)) return;
    for (const dependent of this.dependentsOf(owner)) {
      const ownerReferences = ownersOf(dependent).filter(({ uid }) => uid !== owner.metadata.uid);
      patchMetadata(this.client, dependent, { ownerReferences });
    }
    dropFinalizer(this.client, owner, ORPHAN);
  }

  /** Lets an owner that is being deleted in the foreground go, once no dependent blocks it. */
  private release(known: ServerObject): void {
    const owner = latestOf(this.client, known);
    if (!owner || !isFinalizing(owner, FOREGROUND)) return;
    const blocks = ({ uid, blockOwnerDeletion }: OwnerReference): unknown =>
      uid === owner.metadata.uid && blockOwnerDeletion;
    if (!this.dependentsOf(owner).some((dependent) => ownersOf(dependent).some(blocks))) {
      dropFinalizer(this.client, owner, FOREGROUND);
    }
  }

  private dependentsOf({ metadata }: ServerObject): ServerObject[] {
    return [...(this.dependents.get(metadata.uid)?.values() ?? [])];
  }

  private stateOf(dependent: ServerObject, reference: OwnerReference): OwnerState {
    const owner = this.ownerOf(dependent, reference);
    if (typeof owner === 'string') return owner;
    return isFinalizing(owner, FOREGROUND) ? 'waiting' : 'alive';
  }

  private ownerOf({ metadata: { namespace } }: ServerObject, reference: OwnerReference): ServerObject | OwnerState {
    const { registry, storage } = this.client;
    const resource = registry.find(reference);
    if (!resource || (resource.namespaced && !namespace)) return 'alive';
    const owner = storage.get(resource.collection, {
      name: reference.name,
      namespace: resource.namespaced ? namespace : undefined,
    });
    return owner?.metadata.uid === reference.uid ? owner : 'gone';
  }
}

function ownersOf(object: ServerObject | undefined): readonly OwnerReference[] {
  return object?.metadata.ownerReferences ?? [];
}

function isFinalizing({ metadata }: ServerObject, finalizer: string): boolean {
  return metadata.deletionTimestamp !== undefined && metadata.finalizers?.includes(finalizer) === true;
}
