import { deepEqual } from '../../../model/json.js';
import type { OwnerReference } from '../../../model/object.js';
import type { ServerObject } from '../document.js';
import { FOREGROUND, ORPHAN } from '../server/delete.js';
import type { Commit } from '../server/storage.js';
import { deletion, finalizerRemoval, latestOf, metadataPatch, type Client, type Write } from './controller.js';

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
    this.client.send(known, (object) => this.fateOf(object));
  }

  private fateOf(object: ServerObject): Write | undefined {
    const owners = ownersOf(object);
    if (object.metadata.deletionTimestamp || owners.length === 0) return undefined;
    const states = owners.map((reference) => this.stateOf(object, reference));
    if (states.includes('alive')) {
      const ownerReferences = owners.filter((_, index) => states[index] === 'alive');
      return ownerReferences.length < states.length ? metadataPatch({ ownerReferences }) : undefined;
    }
    const dependents = this.dependentsOf(object);
    if (!states.includes('waiting') || dependents.length === 0) {
      const hasPolicy = object.metadata.finalizers?.some((each) => each === ORPHAN || each === FOREGROUND);
      return deletion(hasPolicy ? undefined : 'Background');
    }
    // Objects that own each other would wait for ever. The patch is a change of owners, so the delete follows it.
    const blocks = owners.some(({ blockOwnerDeletion }) => blockOwnerDeletion !== false);
    return blocks && dependents.some((dependent) => isFinalizing(dependent, FOREGROUND))
      ? metadataPatch({ ownerReferences: owners.map((reference) => ({ ...reference, blockOwnerDeletion: false })) })
      : deletion('Foreground');
  }

  private orphanDependents(known: ServerObject): void {
    const owner = latestOf(this.client, known);
    if (!owner || !isFinalizing(owner, ORPHAN)) return;
    for (const dependent of this.dependentsOf(owner)) {
      this.client.send(dependent, (latest) =>
        metadataPatch({ ownerReferences: ownersOf(latest).filter(({ uid }) => uid !== owner.metadata.uid) }),
      );
    }
    this.release(owner);
  }

  /** Lets an owner go once it has orphaned every dependent, or, in a foreground deletion, once none blocks it. */
  private release(known: ServerObject): void {
    this.client.send(known, (owner) => {
      if (isFinalizing(owner, ORPHAN))
        return this.dependents.has(owner.metadata.uid) ? undefined : finalizerRemoval(owner, ORPHAN);
      if (!isFinalizing(owner, FOREGROUND)) return undefined;
      const blocks = ({ uid, blockOwnerDeletion }: OwnerReference): unknown =>
        uid === owner.metadata.uid && blockOwnerDeletion;
      const isBlocked = this.dependentsOf(owner).some((dependent) => ownersOf(dependent).some(blocks));
      return isBlocked ? undefined : finalizerRemoval(owner, FOREGROUND);
    });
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
