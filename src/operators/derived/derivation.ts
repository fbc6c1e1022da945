import type { OperatorFunction } from 'rxjs';
import { isRecord } from '../../model/json.js';
import { consoleLogger, logObjectError, type ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject } from '../../model/object.js';
import { aName, checkOptions } from '../../model/options.js';
import { mapToMany } from '../../rx/mapToMany.js';
import { coverageOf, type Coverage } from '../../store/coverage.js';
import { indexersOf, listOfValues, storeRules } from '../../store/indexer.js';
import type { Aspect } from '../../store/reads/aspects.js';
import { differencesBetween, NO_SNAPSHOT, type VersionPair } from '../../store/reads/differences.js';
import { ReadIndex } from '../../store/reads/readIndex.js';
import { recording, type Read, type World } from '../../store/reads/recording.js';
import { isSnapshot, type AnySnapshot } from '../../store/snapshot.js';
import { Store } from '../../store/store.js';
import { TrieSnapshot } from '../../store/trieSnapshot.js';
import type { DeriveOptions } from './types.js';

/** What the three operators are called with. */
export interface DerivationSettings {
  readonly operator: string;
  readonly name: string;
  readonly from: string;
  readonly options: DeriveOptions<KubeObject, string> | undefined;
}

/** What tells the three operators apart. One is made for each subscription. */
export interface Deriver {
  /** Cuts the source into inputs: the projection is called once for each value that its objects have. */
  readonly inputs: Aspect;
  /**
   * Calls the projection for one input, which may be gone. `world` records what it reads, and `differences` are those of
   * the input's own objects.
   */
  compute(input: string, world: World, update: Update, differences: readonly VersionPair[]): void;
  /** Called after the inputs of each update. */
  finish?(update: Update): void;
}

/** What a {@link Deriver} works with, for one record. */
export interface Update {
  readonly source: AnySnapshot;
  readonly previousSource: AnySnapshot;
  /** The rows that have been computed, by key. `undefined` removes one. */
  readonly rows: Map<string, KubeObject | undefined>;
  lastRow(key: string): KubeObject | undefined;
  readonly report: ObjectErrorHandler;
}

/** The operator behind `derive`, `deriveGroups` and `deriveMany`. */
export function derivation(settings: DerivationSettings, newDeriver: () => Deriver): OperatorFunction<object, object> {
  const { operator, name, from, options } = settings;
  aName(name, `${operator}: the name`);
  aName(from, `${operator}: the name of the source`);
  checkOptions(operator, options, storeRules);
  return mapToMany(() => {
    const state = new Derivation(settings, newDeriver());
    return (world) => [state.take(checkedWorld(world, settings))];
  });
}

function checkedWorld(world: unknown, { operator, name, from }: DerivationSettings): World {
  if (!isRecord(world) || isSnapshot(world)) {
    throw new TypeError(`${operator}: each value must be a record of snapshots, as from combineLatest({ ${from} })`);
  }
  if (Object.hasOwn(world, name)) throw new TypeError(`${operator}: the record already has "${name}"`);
  if (isSnapshot(world[from])) return world;
  const known = Object.keys(world).filter((key) => isSnapshot(world[key]));
  throw new TypeError(`${operator}: the record has no snapshot "${from}"; it has ${known.join(', ') || 'none'}`);
}

/** The rows of one subscription, and what was read to compute each. */
class Derivation {
  readonly #reads = new ReadIndex<string>();
  readonly #store: Store<KubeObject>;
  readonly #report: ObjectErrorHandler;
  #previous: World = {};
  #snapshot: AnySnapshot | undefined;

  constructor(
    private readonly settings: DerivationSettings,
    private readonly deriver: Deriver,
  ) {
    const { name, options = {} } = settings;
    this.#store = new Store(indexersOf(options));
    this.#report = options.onObjectError ?? logObjectError(consoleLogger, `The projection of "${name}"`);
  }

  /** `world`, with the rows that follow from it. */
  take(world: World): World {
    const { name, from } = this.settings;
    const shortLived = Object.fromEntries(
      Object.entries(world).map(([key, each]) => [key, TrieSnapshot.shortLived(each)]),
    );
    const update: Update = {
      source: shortLived[from] as AnySnapshot,
      previousSource: (this.#previous[from] ?? NO_SNAPSHOT) as AnySnapshot,
      rows: new Map(),
      lastRow: (key) => this.#store.get(key),
      report: this.#report,
    };
    for (const [input, differences] of this.#staleInputs(world, update)) {
      const reads: Read[] = [];
      // Each input has snapshots of its own. A projection that memoises by snapshot would otherwise read only once.
      this.deriver.compute(
        input,
        recording(shortLived, (read) => reads.push(read)),
        update,
        differences,
      );
      this.#reads.set(input, reads);
    }
    this.deriver.finish?.(update);
    this.#snapshot = this.#store.edit(update.rows, this.#coverageOf(world)) ?? this.#snapshot;
    this.#previous = { ...world };
    return { ...world, [name]: this.#snapshot };
  }

  /** The rows of a namespace are not to be trusted before each store that they may read has listed it. */
  #coverageOf(world: World): Coverage {
    const isAsBefore = (store: string) => coverageOf(world[store]) === coverageOf(this.#previous[store]);
    if (this.#snapshot && Object.keys({ ...this.#previous, ...world }).every(isAsBefore))
      return coverageOf(this.#snapshot);
    const coverages = Object.values(world).map(coverageOf);
    return coverages.reduce((own, other) => own.waitingFor(other), coverageOf(world[this.settings.from]));
  }

  /** The inputs to compute again, each with the differences of its own objects. */
  #staleInputs(world: World, { source, previousSource }: Update): Map<string, VersionPair[]> {
    const stale = new Map<string, VersionPair[]>();
    const inputsOf = ({ before, after }: VersionPair) =>
      new Set(
        [before, after].flatMap((version) => (version ? listOfValues(this.deriver.inputs.valuesOf(version)) : [])),
      );
    const add = (input: string) => stale.get(input) ?? stale.set(input, []).get(input)!;

    for (const difference of differencesBetween(previousSource, source)) {
      for (const input of inputsOf(difference)) add(input).push(difference);
    }
    if (previousSource === NO_SNAPSHOT) return stale;
    if (!haveSameForm(this.#previous, world)) {
      // Looking for a member that is not there, or testing one that is a snapshot, is no recorded read.
      for (const difference of differencesBetween(NO_SNAPSHOT, source)) inputsOf(difference).forEach(add);
      return stale;
    }
    const steps = Object.entries(world).map(([store, newer]) => ({ store, older: this.#previous[store], newer }));
    for (const touch of this.#reads.touchedBy(steps)) if (touch) add(touch.reader);
    return stale;
  }
}

function haveSameForm(a: World, b: World): boolean {
  const names = Object.keys(a);
  const isAlike = (name: string) => Object.hasOwn(b, name) && isSnapshot(a[name]) === isSnapshot(b[name]);
  return names.length === Object.keys(b).length && names.every(isAlike);
}
