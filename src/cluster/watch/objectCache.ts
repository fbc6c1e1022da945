import { deepFreeze } from '../../model/json.js';
import type { ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject, WatchEvent } from '../../model/object.js';
import { localKeyOf, type Ref } from '../../model/ref.js';
import type { Decoding } from '../../model/transport.js';
import { isRawObject, type RawObject } from '../client/replies.js';
import { freezeLike, freshCopy } from '../objects/structuralSharing.js';
import { normalized, type ObjectForm } from '../objects/wireObject.js';
import { transformed, type Transform } from './transform.js';

type Objects = Map<string, KubeObject>;

/** An item of a list that is in its cached form already. Of what the server sent, it keeps only which version that was. */
class TakenItem implements RawObject {
  readonly metadata: RawObject['metadata'];

  constructor(
    { metadata: { name, namespace, uid, resourceVersion } }: RawObject,
    readonly key: string,
    readonly object: KubeObject | undefined,
  ) {
    this.metadata = { name, namespace, uid, resourceVersion };
  }
}

/** The objects of one connection, as users see them: transformed, frozen, and sharing what they have in common. */
export class ObjectCache {
  /** The last whole list, and the events since. */
  private held: Objects = new Map();
  /** The pages of a list that is under way. */
  private incoming: Objects = new Map();
  /**
   * The last object taken in. A new object shares equal subtrees with it, and the two are often alike: lists are sorted
   * by name, and replicas are created together.
   */
  private sibling: KubeObject | undefined;
  /** Whether a whole list has come. */
  synced = false;
  /**
   * How this connection's replies are to be read. Each item of a list gets its cached form as it arrives, so what a
   * `transform` drops is never held for a whole page. A transformed object is no guide to what the server sends.
   */
  readonly decoding: Decoding;

  constructor(
    private readonly form: ObjectForm,
    private readonly transform: Transform | undefined,
    private readonly onObjectError: ObjectErrorHandler,
  ) {
    this.decoding = {
      dropManagedFields: form.dropManagedFields,
      held: transform ? undefined : (ref) => this.get(ref),
      takeItem: ({ object, like }) => (isRawObject(object) ? this.taken(object, like) : object),
    };
  }

  get size(): number {
    return this.held.size;
  }

  get(ref: Ref): KubeObject | undefined {
    return this.held.get(localKeyOf(ref));
  }

  objects(): KubeObject[] {
    return [...this.held.values()];
  }

  /** Forgets the pages of a list that did not finish. */
  dropPages(): void {
    this.incoming = new Map();
  }

  /** Takes in a page, and returns its objects as users will see them. */
  addPage(items: readonly RawObject[]): KubeObject[] {
    const objects: KubeObject[] = [];
    for (const item of items) {
      const { key, object } = item instanceof TakenItem ? item : this.taken(item, undefined);
      if (!object) continue;
      this.incoming.set(key, object);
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
    const key = localKeyOf(raw.metadata);
    const previous = this.held.get(key);
    if (type === 'DELETED' && !previous) return undefined;
    const object = this.cachedFormOf(raw, like, previous);
    if (type === 'DELETED' || !object) {
      if (!previous) return undefined;
      this.held.delete(key);
      this.sibling = undefined;
      return { type: 'DELETED', object: object ?? previous };
    }
    if (object === previous) return undefined;
    this.held.set(key, object);
    return { type: previous ? 'MODIFIED' : 'ADDED', object };
  }

  private taken(raw: RawObject, like: object | undefined): TakenItem {
    const key = localKeyOf(raw.metadata);
    return new TakenItem(raw, key, this.cachedFormOf(raw, like, this.held.get(key)));
  }

  // Objects are compared by value, not by resource version: a CRD's new default, or a restored etcd, can give different
  // content under the same resource version.
  private cachedFormOf(raw: RawObject, like: object | undefined, previous: KubeObject | undefined): KubeObject | undefined {
    // While middleware holds a reply back, several events of one object are all read beside the same version.
    const isOutdated = previous && like !== previous && !this.transform && Object.isFrozen(raw.metadata);
    const received = normalized(isOutdated ? freshCopy(raw) : raw, this.form);
    try {
      const object = this.transform ? transformed(deepFreeze(received), this.transform) : received;
      return object && (this.sibling = freezeLike(object, previous ?? this.sibling));
    } catch (error) {
      this.onObjectError(error, received);
      // When `transform` throws, the previous version stays, or the object would look deleted. But if the uid differs,
      // the previous object really was deleted, and must go.
      return previous?.metadata.uid === received.metadata.uid ? previous : undefined;
    }
  }
}

function eventsBetween(before: Objects, after: Objects): WatchEvent<KubeObject>[] {
  const events: WatchEvent<KubeObject>[] = [];
  const isSame = (object: KubeObject, other: KubeObject | undefined) =>
    other && other.metadata.uid === object.metadata.uid;
  for (const [key, object] of before) if (!isSame(object, after.get(key))) events.push({ type: 'DELETED', object });
  for (const [key, object] of after) {
    const previous = before.get(key);
    if (previous !== object) events.push({ type: isSame(object, previous) ? 'MODIFIED' : 'ADDED', object });
  }
  return events;
}
