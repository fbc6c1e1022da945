import { SelectorIndex } from '../../model/selectors/selectorIndex.js';
import { coverageOf } from '../coverage.js';
import { listOfValues } from '../indexer.js';
import { isSnapshot } from '../snapshot.js';
import { NO_OBJECT, type Aspect } from './aspects.js';
import { differencesBetween, type Version } from './differences.js';
import type { Read } from './recording.js';

/** The reads of one aspect of one store. */
interface Table<K> {
  readonly store: StoreReads<K>;
  readonly aspect: Aspect;
  /** By the fingerprint of a value, the first of the links that read it. It is `undefined` only while `set` runs. */
  readonly firsts: Map<string, Link<K> | undefined>;
}

/**
 * One read. It is in two linked lists: that of its topic, and that of its reader. Most topics have one reader or two,
 * and a `Set` for each would take more memory than all the rest.
 */
interface Link<K> {
  readonly reader: K;
  readonly table: Table<K>;
  readonly value: string;
  previous: Link<K> | undefined;
  next: Link<K> | undefined;
  readonly nextOfReader: Link<K> | undefined;
}

/** The member `store` of a record went from `older` to `newer`. */
export interface Step {
  readonly store: string;
  readonly older: unknown;
  readonly newer: unknown;
}

/** Remembers who read what, and finds the readers that a change touches without visiting the others. */
export class ReadIndex<K> {
  readonly #stores = new Map<string, StoreReads<K>>();
  readonly #firstOfReader = new Map<K, Link<K>>();

  /** Has `reads` replace all that `reader` read before. Without any, nothing is kept for the reader. */
  set(reader: K, reads: readonly Read[]): void {
    const old = this.#firstOfReader.get(reader);
    for (let link = old; link; link = link.nextOfReader) unlink(link);
    let first: Link<K> | undefined;
    for (const read of reads) first = this.#link(reader, read, first);
    if (first) this.#firstOfReader.set(reader, first);
    else this.#firstOfReader.delete(reader);
    // Values are deleted last, since most are read again. A key that is deleted and set over and over slows a Map down.
    for (let link = old; link; link = link.nextOfReader) this.#sweep(link);
  }

  /**
   * The readers whose reads may come out differently after one of `steps`, each once. It yields `undefined` for each
   * changed object, so that the caller can pause.
   */
  *touchedBy(steps: Iterable<Step>): Iterable<{ readonly reader: K; readonly store: string } | undefined> {
    // Each topic is visited once, so 100,000 changes and 10,000 readers of them all cost their sum, not their product.
    const visited = new Map<Table<K>, Set<string>>();
    const found = new Set<K>();
    for (const step of steps) {
      for (const first of this.#topicsOf(step)) {
        if (!first || visited.get(first.table)?.has(first.value)) {
          yield undefined;
          continue;
        }
        visited.set(first.table, (visited.get(first.table) ?? new Set<string>()).add(first.value));
        for (const reader of readersFrom(first).filter((each) => !found.has(each))) {
          found.add(reader);
          yield { reader, store: step.store };
        }
      }
    }
  }

  /** The first link of each topic that a step touches, and `undefined` after each changed object. */
  *#topicsOf({ store, older, newer }: Step): Iterable<Link<K> | undefined> {
    const reads = this.#stores.get(store);
    if (!reads || Object.is(older, newer)) return;
    if (!isSnapshot(older) || !isSnapshot(newer)) {
      for (const { firsts } of reads.tables.values()) yield* firsts.values();
      return;
    }
    if (coverageOf(older) !== coverageOf(newer)) {
      yield reads.tables.get(NO_OBJECT.aspect.name)?.firsts.get(fingerprintOf(NO_OBJECT.value));
    }
    for (const { before, after } of differencesBetween(older, newer)) {
      if (before) yield* reads.topicsOf(before);
      if (after) yield* reads.topicsOf(after);
      yield undefined;
    }
  }

  #link(reader: K, { store, topic }: Read, nextOfReader: Link<K> | undefined): Link<K> | undefined {
    if (!this.#stores.has(store)) this.#stores.set(store, new StoreReads(store));
    const table = this.#stores.get(store)!.tableOf(topic.aspect);
    const value = fingerprintOf(topic.value);
    const next = table.firsts.get(value);
    if (next?.reader === reader) return nextOfReader;
    // The readers of a topic share one copy of its fingerprint.
    const link = { reader, table, value: next?.value ?? value, previous: undefined, next, nextOfReader };
    if (next) next.previous = link;
    table.firsts.set(link.value, link);
    return link;
  }

  #sweep({ table, value }: Link<K>): void {
    if (table.firsts.get(value)) return;
    table.firsts.delete(value);
    if (table.firsts.size === 0) table.store.drop(table);
    if (table.store.tables.size === 0) this.#stores.delete(table.store.name);
  }
}

/**
 * 64 bits of `value`, in a string of 24 bytes, so that a read takes the same memory whatever it names. Should two values
 * ever share one, a reader is found needlessly. None is missed.
 */
function fingerprintOf(value: string): string {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < value.length; i++) {
    low = Math.imul(low ^ value.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ value.charCodeAt(i), 0x85ebca6b);
  }
  return String.fromCharCode(low, low >>> 16, high, high >>> 16);
}

function unlink<K>({ table, value, previous, next }: Link<K>): void {
  if (previous) previous.next = next;
  else table.firsts.set(value, next);
  if (next) next.previous = previous;
}

function readersFrom<K>(first: Link<K>): K[] {
  const readers: K[] = [];
  for (let link: Link<K> | undefined = first; link; link = link.next) readers.push(link.reader);
  return readers;
}

/** The tables of one store. There may be thousands for selectors, so an object's labels lead to those that it meets. */
class StoreReads<K> {
  readonly tables = new Map<string, Table<K>>();
  readonly #forAnyLabels = new Set<Table<K>>();
  readonly #bySelector = new SelectorIndex<Table<K>>();

  constructor(readonly name: string) {}

  tableOf(aspect: Aspect): Table<K> {
    let table = this.tables.get(aspect.name);
    if (table) return table;
    this.tables.set(aspect.name, (table = { store: this, aspect, firsts: new Map() }));
    if (aspect.requirements) this.#bySelector.set(aspect.name, aspect.namespace ?? '', aspect.requirements, table);
    else this.#forAnyLabels.add(table);
    return table;
  }

  drop(table: Table<K>): void {
    this.tables.delete(table.aspect.name);
    if (!this.#forAnyLabels.delete(table)) this.#bySelector.delete(table.aspect.name);
  }

  /** The first link of each topic that `version` touches. Each is looked up as it is asked for, so also after a pause. */
  *topicsOf(version: Version): Iterable<Link<K>> {
    for (const { aspect, firsts } of [...this.#forAnyLabels, ...this.#selecting(version)]) {
      for (const value of listOfValues(aspect.valuesOf(version))) {
        const first = firsts.get(fingerprintOf(value));
        if (first) yield first;
      }
    }
  }

  #selecting({ object: { metadata } }: Version): Table<K>[] {
    if (this.tables.size === this.#forAnyLabels.size) return [];
    const search = this.#bySelector.search();
    const scopes = metadata.namespace ? ['', metadata.namespace] : [''];
    return scopes.flatMap((scope) => [...search(scope, metadata.labels)].filter((table) => table !== undefined));
  }
}
