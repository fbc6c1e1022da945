import type { KubeObject } from '../../model/object.js';
import { localKeyOf, refOf, type Ref } from '../../model/ref.js';
import { requirementsOf } from '../../model/selectors/labelSelector.js';
import { COVERAGE, coverageOf, type Coverage } from '../coverage.js';
import { indexTextOf, type IndexValue } from '../indexer.js';
import { isSnapshot, type AnySnapshot, type SnapshotListOptions } from '../snapshot.js';
import { INSPECT, OBJECTS_FIELD } from '../trieSnapshot.js';
import { BY_KEY, byIndex, EVERYTHING, NO_OBJECT, topicOfList, type Topic } from './aspects.js';

/** Snapshots by name. Any other value may stand among them. */
export type World = Readonly<Record<string, unknown>>;

/** One read of the member `store` of a {@link World}. */
export interface Read {
  readonly store: string;
  readonly topic: Topic;
  readonly result?: unknown;
  /** Makes the same read of another snapshot. Without it, the read depends on the member's identity. */
  readonly repeat?: (snapshot: AnySnapshot) => unknown;
}

/** The same `world`, which tells `onRead` of each read. For a member that is no snapshot, getting it is the read. */
export function recording(world: World, onRead: (read: Read) => void): World {
  const view: Record<string, unknown> = {};
  for (const [store, member] of Object.entries(world)) {
    if (isSnapshot(member)) view[store] = new RecordingSnapshot(store, member, onRead);
    else
      Object.defineProperty(view, store, {
        enumerable: true,
        get: () => (onRead({ store, topic: NO_OBJECT }), member),
      });
  }
  return view;
}

class RecordingSnapshot implements AnySnapshot {
  /** The own fields of any snapshot, by which tests compare and print it. */
  static readonly #FIELDS: PropertyDescriptorMap = {
    size: {
      enumerable: true,
      get(this: RecordingSnapshot) {
        return this.#read(EVERYTHING, (snapshot) => snapshot.size);
      },
    },
    objects: OBJECTS_FIELD,
  };

  declare readonly size: number;
  readonly #store: string;
  readonly #snapshot: AnySnapshot;
  readonly #onRead: (read: Read) => void;

  constructor(store: string, snapshot: AnySnapshot, onRead: (read: Read) => void) {
    this.#store = store;
    this.#snapshot = snapshot;
    this.#onRead = onRead;
    Object.defineProperties(this, RecordingSnapshot.#FIELDS);
  }

  get(target: Ref | KubeObject): KubeObject | undefined {
    const ref = refOf(target);
    return this.#read({ aspect: BY_KEY, value: localKeyOf(ref) }, (snapshot) => snapshot.get(ref));
  }

  has(target: Ref | KubeObject): boolean {
    return this.get(target) !== undefined;
  }

  list(options?: SnapshotListOptions): readonly KubeObject[] {
    // The list comes first, because it checks the options.
    const objects = this.#snapshot.list(options);
    const { namespace, labelSelector } = options ?? {};
    const topic = topicOfList(namespace, requirementsOf(labelSelector ?? ''));
    const repeat = (snapshot: AnySnapshot) => snapshot.list({ namespace, labelSelector });
    this.#onRead({ store: this.#store, topic, result: objects, repeat: topic === EVERYTHING ? undefined : repeat });
    return objects;
  }

  byIndex(name: string, target: IndexValue): readonly KubeObject[] {
    const value = indexTextOf(target);
    return this.#read({ aspect: byIndex(name), value }, (snapshot) => snapshot.byIndex(name, value));
  }

  countByIndex(name: string): ReadonlyMap<string, number> {
    return this.#read(EVERYTHING, (snapshot) => snapshot.countByIndex(name));
  }

  [Symbol.iterator](): Iterator<KubeObject> {
    return this.list()[Symbol.iterator]();
  }

  get [COVERAGE](): Coverage {
    return this.#read(NO_OBJECT, coverageOf);
  }

  /** Logging a snapshot is no read. */
  [INSPECT](): unknown {
    return this.#snapshot;
  }

  #read<R>(topic: Topic, repeat: (snapshot: AnySnapshot) => R): R {
    const result = repeat(this.#snapshot);
    this.#onRead({ store: this.#store, topic, result, repeat });
    return result;
  }

  static {
    // As for `TrieSnapshot`, so that Jest finds the two equal.
    Reflect.deleteProperty(this.prototype, 'constructor');
  }
}
