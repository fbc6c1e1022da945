import { Observable, type Subscriber } from 'rxjs';
import { deepEqual } from '../../model/json.js';
import { groupOf } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { localKeyOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { selects } from '../selection.js';
import type { Write } from '../writeLog.js';
import { MultiMap } from './multiMap.js';
import type { ObjectCache } from './objectCache.js';
import { VersionQueue } from './versionQueue.js';
import { isLower } from './versions.js';

/** One subscriber of `whenShown`. */
interface Wait {
  readonly write: Write;
  readonly subscriber: Subscriber<void>;
  /** How many lists had begun when the write was stored. Any later list covers it. */
  readonly lists: number;
  isShown(): boolean;
}

/**
 * The resource version that one connection has reached, so that a writer can wait until the watch shows its write. An
 * event looks only at the waits for its own object and for the versions that it passes.
 */
export class Progress {
  /** Absent while a list is due: the last version may be from before a restore, and so above those of new writes. */
  private version: string | undefined;
  private lists = 0;
  private readonly waits = new Set<Wait>();
  private readonly byVersion = new VersionQueue<Wait>();
  /** The waits for an object to leave the cache, by its key. */
  private readonly byKey = new MultiMap<Wait>();
  /** By key, the latest written object that matches the selectors and that is still awaited. */
  private readonly awaited = new Map<string, KubeObject>();

  constructor(
    private readonly list: ResourceRequest,
    private readonly cache: ObjectCache,
  ) {}

  /** Call it when subscribers have been told of the event for `object`. */
  reach(object: Ref & { readonly resourceVersion?: string }): void {
    this.version = object.resourceVersion ?? this.version;
    if (this.waits.size === 0) return;
    const due = [...this.byVersion.takeUpTo(this.version), ...this.byKey.get(localKeyOf(object))];
    for (const wait of due) if (wait.isShown()) wait.subscriber.complete();
  }

  /** Call it when a new list is due, and again when it begins. */
  expectList(): void {
    this.version = undefined;
    this.lists++;
  }

  /** Call it when subscribers have been told of a whole list. */
  finishList(version: string): void {
    this.version = version;
    for (const wait of [...this.waits]) {
      if (wait.lists === this.lists && !wait.isShown()) continue;
      if (!this.holdsAsWritten(wait.write)) wait.subscriber.next();
      wait.subscriber.complete();
    }
  }

  /** Ends every wait. */
  close(): void {
    for (const { subscriber } of [...this.waits]) subscriber.complete();
  }

  /**
   * Completes when the connection shows `write`: at once when it already does, or never would. When a list ends the
   * wait and does not have the object as it was written, it first emits.
   */
  whenShown(write: Write): Observable<void> {
    return new Observable((subscriber) => {
      const { kind, object, gone } = write;
      const isOfGroup = groupOf(kind.apiVersion) === groupOf(this.list.kind.apiVersion);
      if (!isOfGroup) return subscriber.complete();
      const key = localKeyOf(write);
      const earlier = this.awaited.get(key);
      const selected = !gone && object && selects(this.list, object) ? object : undefined;
      const isShown = selected ? () => this.hasReached(selected) : this.absenceTestOf(write, earlier);
      if (isShown()) return subscriber.complete();

      const wait = { write, subscriber, lists: this.lists, isShown };
      this.waits.add(wait);
      subscriber.add(() => this.waits.delete(wait));
      for (const each of selected ? [selected] : [object, earlier]) {
        if (each) subscriber.add(this.byVersion.add(each.metadata.resourceVersion, wait));
      }
      if (selected) {
        this.awaited.set(key, selected);
        subscriber.add(() => this.awaited.get(key) === selected && this.awaited.delete(key));
      } else {
        subscriber.add(this.byKey.add(key, wait));
      }
    });
  }

  /** The test for a write that deleted its object, or left it outside the selection. */
  private absenceTestOf(write: Write, earlier: KubeObject | undefined): () => boolean {
    const { object, gone, deleting } = write;
    const heldUid = (): string | undefined => this.cache.get(write)?.metadata.uid;
    // An object may be missing from the cache only because an earlier write has not arrived yet. After a create and
    // then a delete, the watch must reach the create before the object's absence shows the delete.
    const isPastEarlier = (): boolean => !earlier || this.hasReached(earlier);
    if (deleting) {
      const uid = deleting.uid ?? earlier?.metadata.uid ?? heldUid();
      return () => isPastEarlier() && this.showsDeletion(write, uid);
    }
    if (gone) {
      // A delete is recognised by uid, because its reply need not have the resource version of the `DELETED` event.
      const uid = (object ?? earlier)?.metadata.uid ?? heldUid();
      return () => uid === undefined || (isPastEarlier() && heldUid() !== uid);
    }
    // No event comes for an object that is outside the selection both before and after.
    return () => !object || this.hasReached(object) || (isPastEarlier() && heldUid() === undefined);
  }

  /** Whether the object with this uid has left the cache, or is terminating. */
  private showsDeletion(ref: Ref, uid: string | undefined): boolean {
    const held = this.cache.get(ref)?.metadata;
    return !held || held.uid !== uid || held.deletionTimestamp !== undefined;
  }

  private hasReached({ metadata }: KubeObject): boolean {
    return this.version !== undefined && !isLower(this.version, metadata.resourceVersion);
  }

  // By value: after a restore, an equal resource version proves nothing.
  private holdsAsWritten(write: Write): boolean {
    const { object, gone, deleting } = write;
    if (deleting) return this.showsDeletion(write, deleting.uid ?? this.cache.get(write)?.metadata.uid);
    return deepEqual(this.cache.get(write), !gone && object && selects(this.list, object) ? object : undefined);
  }
}
