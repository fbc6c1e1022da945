import { deepEqual } from '../../../model/json.js';
import type { OwnerReference } from '../../../model/object.js';
import type { ServerObject } from '../document.js';
import { FOREGROUND, ORPHAN } from '../server/delete.js';
import type { Indexer, Objects } from '../storage/facetIndex.js';
import type { Commit } from '../storage/storage.js';
import { deletion, finalizerRemoval, latestOf, metadataPatch, type Client, type Write } from './controller.js';

/** `waiting` is an owner that is being deleted in the foreground. One of a kind that is not served counts as `alive`. */
type OwnerState = 'alive' | 'waiting' | 'gone';

/** Objects by the uid of each owner, and again by that of each owner whose foreground deletion they block. */
const BY_OWNER: Indexer = {
  id: 'owners',
  facetsOf: (object) =>
    ownersOf(object).flatMap(({ uid, blockOwnerDeletion }) => (blockOwnerDeletion ? [uid, `blocks ${uid}`] : [uid])),
};

/** Deletes objects whose owners are gone, and carries out foreground and orphan deletion. */
export class GarbageCollector {
  constructor(private readonly client: Client) {}

  /** Does what a change calls for. */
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
    const dependents = states.includes('waiting') ? this.dependentsOf(object) : [];
    if (dependents.length === 0) {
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
        return this.having(owner.metadata.uid).size > 0 ? undefined : finalizerRemoval(owner, ORPHAN);
      if (!isFinalizing(owner, FOREGROUND)) return undefined;
      return this.having(`blocks ${owner.metadata.uid}`).size > 0 ? undefined : finalizerRemoval(owner, FOREGROUND);
    });
  }

  /** In the order of their last changes. */
  private dependentsOf({ metadata }: ServerObject): ServerObject[] {
    const versionOf = (object: ServerObject): number => Number(object.metadata.resourceVersion);
    return [...this.having(metadata.uid).values()].sort((a, b) => versionOf(a) - versionOf(b));
  }

  private having(facet: string): Objects {
    return this.client.storage.index(BY_OWNER).having(facet);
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
