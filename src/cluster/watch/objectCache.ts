import { deepFreeze } from '../../model/json.js';
import type { ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject, WatchEvent } from '../../model/object.js';
import { localKeyOf, type Ref } from '../../model/ref.js';
import type { SpecReader } from '../../model/transport.js';
import type { RawObject } from '../client/replies.js';
import { freezeLike } from '../objects/structuralSharing.js';
import { normalized, type ObjectForm } from '../objects/wireObject.js';
import { specReader } from './specReader.js';
import { transformed, type Transform } from './transform.js';

type Objects = Map<string, KubeObject>;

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
   * Lets this connection's decoder reuse the frozen `spec` of a cached object. `freezeLike` accepts that spec only
   * while the same object is cached, so the cache must not change between decoding an object and taking it in. It does
   * not: events are applied at once, and pages leave `held` alone until their list ends. Absent with a `transform`,
   * since the cached spec is then not the server's.
   */
  readonly readSpec: SpecReader | undefined;

  constructor(
    private readonly form: ObjectForm,
    private readonly transform: Transform | undefined,
    private readonly onObjectError: ObjectErrorHandler,
  ) {
    this.readSpec = transform ? undefined : specReader((ref) => this.get(ref));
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
    for (const raw of items) {
      const key = localKeyOf(raw.metadata);
      const object = this.cachedFormOf(raw, this.held.get(key));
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

  /** Takes in the server's event, and returns what it means to subscribers, if anything. */
  apply(type: 'ADDED' | 'MODIFIED' | 'DELETED', raw: RawObject): WatchEvent<KubeObject> | undefined {
    const key = localKeyOf(raw.metadata);
    const previous = this.held.get(key);
    if (type === 'DELETED' && !previous) return undefined;
    const object = this.cachedFormOf(raw, previous);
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

  // Objects are compared by value, not by resource version: a CRD's new default, or a restored etcd, can give different
  // content under the same resource version.
  private cachedFormOf(raw: RawObject, previous: KubeObject | undefined): KubeObject | undefined {
    const received = normalized(raw, this.form);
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
