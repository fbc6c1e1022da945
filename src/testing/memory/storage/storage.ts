import { deepEqual, deepFreeze } from '../../../model/json.js';
import { withMetadata, type ServerObject } from '../document.js';
import { FacetIndex, NO_OBJECTS, type Indexer, type Objects } from './facetIndex.js';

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

interface History {
  commits: Commit[];
  /** The oldest version that `commits` can replay from. */
  oldest: number;
}

/** The key that lists are ordered by. */
export function storageKeyOf({ namespace, name }: StorageKey): string {
  return `${namespace ?? ''}/${name}`;
}

/** An object's key among {@link Objects}, from its {@link storageKeyOf}. */
export function keyIn(collection: string, key: string): string {
  return `${collection} ${key}`;
}

/** How the keys of a collection begin among {@link Objects}, or those of one namespace in it. */
export function prefixOf(collection: string, namespace?: string): string {
  return keyIn(collection, namespace ? `${namespace}/` : '');
}

/** What etcd is to a real server: frozen objects, one rising version for all, and a history of changes. */
export class Storage {
  version: number;
  /** All that is stored now. */
  objects: Objects;
  private oldest = 0;
  private readonly histories = new Map<string, History>();
  private readonly indexes: Map<string, FacetIndex>;
  private readonly residues = new WeakMap<ServerObject, Residue>();

  /** It starts with the objects of `origin`, which must have had no commit, and shares its indexes. */
  constructor(
    private readonly onCommit: (commit: Commit) => void,
    origin?: Storage,
  ) {
    this.version = origin?.version ?? 1;
    this.objects = origin?.objects ?? NO_OBJECTS;
    this.indexes = origin?.indexes ?? new Map();
  }

  get(collection: string, address: StorageKey): ServerObject | undefined {
    return this.objects.get(keyIn(collection, storageKeyOf(address)));
  }

  /** The objects of a collection as they were at `version`. */
  list(collection: string, version = this.version): Objects {
    let objects = this.objects.within(prefixOf(collection));
    for (const { before, after } of this.since(collection, version).reverse()) {
      objects = objects.with(keyIn(collection, storageKeyOf((before ?? after)!.metadata)), before);
    }
    return objects;
  }

  /** An index of `objects`, which holds until the next call. Default: those that the indexer is for, as they are now. */
  index(indexer: Indexer, objects = indexer.collection ? this.list(indexer.collection) : this.objects): FacetIndex {
    const index = this.indexes.get(indexer.id) ?? new FacetIndex(indexer);
    this.indexes.set(indexer.id, index);
    return index.moveTo(objects);
  }

  /** The changes after `version`, which must not be older than {@link oldestVersion}. */
  since(collection: string, version: number): Commit[] {
    const { commits } = this.historyOf(collection);
    return commits.slice(commits.findLastIndex((commit) => commit.version <= version) + 1);
  }

  oldestVersion(collection: string): number {
    return Math.max(this.oldest, this.historyOf(collection).oldest);
  }

  /** Stores `object` under the next version and gives it as stored, unless neither it nor its residue has changed. */
  put(collection: string, object: ServerObject, residue?: Residue): ServerObject {
    const before = this.get(collection, object.metadata);
    const unchanged = before && deepEqual(before, object);
    if (unchanged && deepEqual(residue, this.residues.get(before))) return object;
    const after = deepFreeze(withMetadata(object, { resourceVersion: String(++this.version) }));
    this.set(collection, object.metadata, after);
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
    this.set(collection, object.metadata, stored);
  }

  remove(collection: string, address: StorageKey): void {
    const before = this.get(collection, address);
    this.set(collection, address, undefined);
    this.record({ version: ++this.version, collection, before });
  }

  /** Forgets the history of one collection, or of all. Every version given out so far is then too old. */
  expire(collection?: string): void {
    this.version++;
    if (collection === undefined) this.oldest = this.version;
    else this.historyOf(collection).oldest = this.version;
  }

  private set(collection: string, address: StorageKey, object: ServerObject | undefined): void {
    this.objects = this.objects.with(keyIn(collection, storageKeyOf(address)), object);
  }

  private record(commit: Commit): void {
    const history = this.historyOf(commit.collection);
    if (history.commits.push(commit) === 2 * HISTORY_LENGTH) {
      history.oldest = Math.max(history.oldest, history.commits[HISTORY_LENGTH - 1]!.version);
      history.commits = history.commits.slice(HISTORY_LENGTH);
    }
    this.onCommit(commit);
  }

  private historyOf(collection: string): History {
    let history = this.histories.get(collection);
    if (!history) this.histories.set(collection, (history = { commits: [], oldest: 0 }));
    return history;
  }
}
