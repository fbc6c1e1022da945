import type { Indexer } from '../storage/facetIndex.js';
import type { Commit } from '../storage/storage.js';
import type { Call } from './call.js';
import { selectorIndexer, type Selection } from './selection.js';

/** What an {@link Audience} knows of a watch. */
export interface Listener {
  readonly call: Call;
  readonly selection: Selection;
}

/** Up to so many watches are asked one by one, which is quicker than to work out an object's facets. */
const FEW = 8;
/** The facet of every object. */
const ANY = '';

/** The open watches of one collection, filed by namespace and selector, so that a change finds those that it concerns. */
export class Audience<W extends Listener> {
  /** The watches that hear of the next change, whatever it is. */
  readonly curious = new Set<W>();
  private readonly members = new Map<W, { readonly order: number; readonly places: readonly string[] }>();
  private readonly byPlace = new Map<string, Set<W>>();
  private readonly indexers = new Map<string, Indexer>();
  private opened = 0;

  add(watch: W): void {
    const indexer = selectorIndexer(watch.call.resource);
    this.indexers.set(indexer.id, indexer);
    const placesOf = (facets: readonly string[]) => facets.map((facet) => placeOf(watch.call.namespace, facet));
    // With `app=shop,instance=a`, the rarer label is the one that fewer other watches ask for.
    const crowdAt = ([place]: readonly string[]): number => this.byPlace.get(place!)?.size ?? 0;
    const [places = placesOf([ANY])] = watch.selection.needs.map(placesOf).sort((a, b) => crowdAt(a) - crowdAt(b));
    for (const place of places) this.byPlace.set(place, (this.byPlace.get(place) ?? new Set<W>()).add(watch));
    this.members.set(watch, { order: this.opened++, places });
    this.curious.add(watch);
  }

  delete(watch: W): void {
    for (const place of this.members.get(watch)!.places) {
      const others = this.byPlace.get(place)!;
      others.delete(watch);
      if (others.size === 0) this.byPlace.delete(place);
    }
    this.members.delete(watch);
    this.curious.delete(watch);
  }

  all(): W[] {
    return [...this.members.keys()];
  }

  /** The curious watches and all that may select the object of `commit`, in the order in which they were opened. */
  of({ before, after }: Commit): W[] {
    if (this.members.size <= FEW) return this.all();
    const versions = [before, after].filter((object) => object !== undefined);
    const facets = [...this.indexers.values()].flatMap(({ facetsOf }) => versions.flatMap(facetsOf));
    const found = new Set(this.curious);
    for (const namespace of new Set([undefined, versions[0]!.metadata.namespace])) {
      for (const facet of new Set([ANY, ...facets])) {
        for (const watch of this.byPlace.get(placeOf(namespace, facet)) ?? []) found.add(watch);
      }
    }
    return [...found].sort((a, b) => this.members.get(a)!.order - this.members.get(b)!.order);
  }
}

function placeOf(namespace: string | undefined, facet: string): string {
  return `${namespace ?? ''}/${facet}`;
}
