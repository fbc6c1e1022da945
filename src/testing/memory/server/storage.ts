import { deepEqual, deepFreeze } from '../../../model/json.js';
import { withMetadata, type ServerObject } from '../document.js';

/** How many changes of one kind can be replayed, at least. */
const HISTORY_LENGTH = 10_000;

/** Where an object is within its collection. */
export interface StorageKey {
  readonly namespace?: string;
  readonly name: string;
}

/** One change. `before` is absent for a create, `after` for a delete. */
export interface Commit {
  readonly version: number;
  readonly collection: string;
  readonly before?: ServerObject;
  readonly after?: ServerObject;
}

/** How a real server stores an object otherwise than it shows it, such as an applied custom resource's empty `labels`. */
export type Residue = Readonly<Record<string, unknown>>;

interface Collection {
  readonly objects: Map<string, ServerObject>;
  history: Commit[];
  /** The oldest version that `history` can replay from. */
  oldest: number;
}

/** The key that lists are ordered by. */
export function storageKeyOf({ namespace, name }: StorageKey): string {
  return `${namespace ?? ''}/${name}`;
}

/** What etcd is to a real server: frozen objects, one rising version for all, and a history of changes. */
export class Storage {
  version = 1;
  private oldest = 0;
  private readonly collections = new Map<string, Collection>();

  private readonly residues = new WeakMap<ServerObject, Residue>();

  constructor(private readonly onCommit: (commit: Commit) => void) {}

  get(collection: string, address: StorageKey): ServerObject | undefined {
    return this.collections.get(collection)?.objects.get(storageKeyOf(address));
  }

  /** The names of the collections that were ever used, in order. */
  names(): string[] {
    return [...this.collections.keys()].sort();
  }

  /** The objects of a collection as they were at `version`, in order. */
  list(collection: string, version = this.version): ServerObject[] {
    const objects = new Map(this.collection(collection).objects);
    for (const { before, after } of this.since(collection, version).reverse()) {
      if (before) objects.set(storageKeyOf(before.metadata), before);
      else objects.delete(storageKeyOf(after!.metadata));
    }
    return [...objects.keys()].sort().map((key) => objects.get(key)!);
  }

  /** The changes after `version`, which must not be older than {@link oldestVersion}. */
  since(collection: string, version: number): Commit[] {
    const { history } = this.collection(collection);
    return history.slice(history.findLastIndex((commit) => commit.version <= version) + 1);
  }

  oldestVersion(collection: string): number {
    return Math.max(this.oldest, this.collection(collection).oldest);
  }

  /** Stores `object` under the next version and gives it as stored, unless neither it nor its residue has changed. */
  put(collection: string, object: ServerObject, residue?: Residue): ServerObject {
    const { objects } = this.collection(collection);
    const key = storageKeyOf(object.metadata);
    const before = objects.get(key);
    const unchanged = before && deepEqual(before, object);
    if (unchanged && deepEqual(residue, this.residues.get(before))) return object;
    const after = deepFreeze(withMetadata(object, { resourceVersion: String(++this.version) }));
    objects.set(key, after);
    if (residue) this.residues.set(after, residue);
    this.record({ version: this.version, collection, before, after });
    return after;
  }

  /** Stores an object that was there from the start, under the version that it has, if any. */
  restore(collection: string, object: ServerObject): void {
    const given = /^[1-9]\d{0,14}$/.test(object.metadata.resourceVersion ?? '');
    const version = given ? Number(object.metadata.resourceVersion) : this.version;
    this.version = Math.max(this.version, version);
    const stored = deepFreeze(withMetadata(object, { resourceVersion: String(version) }));
    this.collection(collection).objects.set(storageKeyOf(object.metadata), stored);
  }

  remove(collection: string, address: StorageKey): void {
    const before = this.get(collection, address);
    this.collection(collection).objects.delete(storageKeyOf(address));
    this.record({ version: ++this.version, collection, before });
  }

  /** Forgets the history of one collection, or of all. Every version given out so far is then too old. */
  expire(collection?: string): void {
    this.version++;
    if (collection === undefined) this.oldest = this.version;
    else this.collection(collection).oldest = this.version;
  }

  private record(commit: Commit): void {
    const collection = this.collection(commit.collection);
    if (collection.history.push(commit) === 2 * HISTORY_LENGTH) {
      collection.oldest = Math.max(collection.oldest, collection.history[HISTORY_LENGTH - 1]!.version);
      collection.history = collection.history.slice(HISTORY_LENGTH);
    }
    this.onCommit(commit);
  }

  private collection(name: string): Collection {
    let collection = this.collections.get(name);
    if (!collection) this.collections.set(name, (collection = { objects: new Map(), history: [], oldest: 0 }));
    return collection;
  }
}
