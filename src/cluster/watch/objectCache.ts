import type { ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject, WatchEvent } from '../../model/object.js';
import type { Ref } from '../../model/ref.js';
import type { Decoding } from '../../model/transport.js';
import { isRawObject, type RawObject } from '../client/replies.js';
import { freezeLike, freshCopy } from '../objects/structuralSharing.js';
import { normalized, type ObjectForm } from '../objects/wireObject.js';
import { ObjectMap } from './objectMap.js';
import { transformed, type Transform } from './transform.js';

/** An item of a list that is in its cached form already. Of what the server sent, it keeps only which version that was. */
class TakenItem implements RawObject {
  readonly metadata: RawObject['metadata'];

  constructor(
    { metadata: { name, namespace, uid, resourceVersion } }: RawObject,
    readonly object: KubeObject | undefined,
    /** Why its `transform` failed. That is reported only with the page, which may yet break off and be asked for again. */
    readonly failure: Parameters<ObjectErrorHandler> | undefined,
  ) {
    this.metadata = { name, namespace, uid, resourceVersion };
  }
}

/** The objects of one connection, as users see them: transformed, frozen, and sharing what they have in common. */
export class ObjectCache {
  /** The last whole list, and the events since. */
  private held = new ObjectMap();
  /** The pages of a list that is under way. */
  private incoming = new ObjectMap();
  /**
   * The last object taken in. A new object shares equal subtrees with it, and the two are often alike: lists are sorted
   * by name, and replicas are created together.
   */
  private sibling: KubeObject | undefined;
  /** Whether a whole list has come. */
  synced = false;
  /**
   * How this connection's replies are to be read. Each item of a list gets its cached form as it arrives, so what a
   * `transform` drops is never held for a whole page.
   */
  readonly decoding: Decoding;

  constructor(
    private readonly form: ObjectForm,
    private readonly transform: Transform | undefined,
    private readonly onObjectError: ObjectErrorHandler,
  ) {
    this.decoding = {
      dropManagedFields: form.dropManagedFields,
      held: (ref) => this.get(ref),
      takeItem: ({ object, like }) => (isRawObject(object) ? this.taken(object, like) : object),
    };
  }

  get size(): number {
    return this.held.size;
  }

  get(ref: Ref): KubeObject | undefined {
    return this.held.get(ref);
  }

  objects(): KubeObject[] {
    return this.held.values();
  }

  /** Forgets the pages of a list that did not finish. */
  dropPages(): void {
    this.incoming = new ObjectMap();
  }

  /** Takes in a page, and returns its objects as users will see them. */
  addPage(items: readonly RawObject[]): KubeObject[] {
    const objects: KubeObject[] = [];
    for (const item of items) {
      const { object, failure } = item instanceof TakenItem ? item : this.taken(item, undefined);
      if (failure) this.onObjectError(...failure);
      if (!object) continue;
      this.incoming.set(object);
      objects.push(object);
    }
    return objects;
  }

  /** Makes the pages so far the whole state. The result gives the events that would have done the same. */
  finishList(): () => WatchEvent<KubeObject>[] {
    const [before, after] = [this.held, this.incoming];
    this.held = after;
    this.dropPages();
    this.sibling = undefined;
    this.synced = true;
    return () => eventsBetween(before, after);
  }

  /** Takes in the server's event, and returns what it means to subscribers, if anything. `like` is as in `ReadObject`. */
  apply(type: 'ADDED' | 'MODIFIED' | 'DELETED', raw: RawObject, like?: object): WatchEvent<KubeObject> | undefined {
    const previous = this.held.get(raw.metadata);
    if (type === 'DELETED' && !previous) return undefined;
    const object = this.cachedFormOf(raw, like, previous, this.onObjectError);
    if (type === 'DELETED' || !object) {
      if (!previous) return undefined;
      this.held.delete(previous.metadata);
      this.sibling = undefined;
      return { type: 'DELETED', object: object ?? previous };
    }
    if (object === previous) return undefined;
    this.held.set(object);
    return { type: previous ? 'MODIFIED' : 'ADDED', object };
  }

  private taken(raw: RawObject, like: object | undefined): TakenItem {
    let failure: TakenItem['failure'];
    const object = this.cachedFormOf(raw, like, this.held.get(raw.metadata), (...reported) => (failure = reported));
    return new TakenItem(raw, object, failure);
  }

  // Objects are compared by value, not by resource version: a CRD's new default, or a restored etcd, can give different
  // content under the same resource version.
  private cachedFormOf(
    raw: RawObject,
    like: object | undefined,
    previous: KubeObject | undefined,
    report: ObjectErrorHandler,
  ): KubeObject | undefined {
    // While middleware holds a reply back, several events of one object are all read beside the same version.
    const isOutdated = previous && like !== previous && Object.isFrozen(raw.metadata);
    const received = normalized(isOutdated ? freshCopy(raw) : raw, this.form);
    const similar = previous ?? this.sibling;
    try {
      const object = this.transform ? transformed(freezeLike(received, similar), this.transform) : received;
      return object && (this.sibling = freezeLike(object, similar));
    } catch (error) {
      report(error, received);
      // When `transform` throws, the previous version stays, or the object would look deleted. But if the uid differs,
      // the previous object really was deleted, and must go.
      return previous?.metadata.uid === received.metadata.uid ? previous : undefined;
    }
  }
}

function eventsBetween(before: ObjectMap, after: ObjectMap): WatchEvent<KubeObject>[] {
  const events: WatchEvent<KubeObject>[] = [];
  const isSame = (object: KubeObject, other: KubeObject | undefined) =>
    other && other.metadata.uid === object.metadata.uid;
  for (const object of before.values()) {
    if (!isSame(object, after.get(object.metadata))) events.push({ type: 'DELETED', object });
  }
  for (const object of after.values()) {
    const previous = before.get(object.metadata);
    if (previous !== object) events.push({ type: isSame(object, previous) ? 'MODIFIED' : 'ADDED', object });
  }
  return events;
}
