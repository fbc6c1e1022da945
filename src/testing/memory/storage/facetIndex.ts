import type { ServerObject } from '../document.js';
import { SortedMap } from './sortedMap.js';

/** Stored objects, in the order of collection, namespace and name. */
export type Objects = SortedMap<ServerObject>;

export const NO_OBJECTS: Objects = new SortedMap();

/** A way to find objects by facets: texts such as the uids of their owners. */
export interface Indexer {
  /** Indexers with one id must give the same facets, for the same collection. */
  readonly id: string;
  /** Default: all. */
  readonly collection?: string;
  facetsOf(object: ServerObject): readonly string[];
}

/** Objects by facet. No write keeps it up to date: a reader makes it catch up, at the cost of what has changed. */
export class FacetIndex {
  private indexed = NO_OBJECTS;
  private readonly members = new Map<string, Objects>();

  constructor(private readonly indexer: Indexer) {}

  /** Makes this the index of `objects`, which may be older or newer than those before. */
  moveTo(objects: Objects): this {
    for (const { key, before, after } of objects.changesSince(this.indexed)) {
      const facets = after ? this.indexer.facetsOf(after) : [];
      for (const facet of before ? this.indexer.facetsOf(before) : []) this.set(facet, key, undefined);
      for (const facet of facets) this.set(facet, key, after);
    }
    this.indexed = objects;
    return this;
  }

  having(facet: string): Objects {
    return this.members.get(facet) ?? NO_OBJECTS;
  }

  private set(facet: string, key: string, object: ServerObject | undefined): void {
    const members = this.having(facet).with(key, object);
    if (members.size > 0) this.members.set(facet, members);
    else this.members.delete(facet);
  }
}
