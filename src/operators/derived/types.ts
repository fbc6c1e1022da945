import type { ObjectErrorHandler } from '../../model/logger.js';
import type { KubeObject, MetadataOf } from '../../model/object.js';
import type { IndexFunction } from '../../store/indexer.js';
import type { Snapshot } from '../../store/snapshot.js';

/** The options of `derive`, `deriveGroups` and `deriveMany`, for rows of type `Row`. */
export interface DeriveOptions<Row, IndexName extends string = never> {
  /** The indexes of the new snapshot, as in `scanStore`. */
  readonly indexes?: { readonly [Name in IndexName]: IndexFunction<Row> };
  /**
   * Hears that the projection threw, with the object that it was called for, or that an index function threw, with the
   * row. The stream goes on. Default: a line on the console.
   */
  readonly onObjectError?: ObjectErrorHandler;
}

/** The names of the snapshots in the record `W`. */
export type SnapshotNames<W> = { [Name in keyof W]: W[Name] extends Snapshot<KubeObject> ? Name : never }[keyof W] &
  string;

/** The type of the objects in the snapshot `S`. */
export type ObjectIn<S> = S extends Snapshot<infer T extends KubeObject> ? T : never;

/** The names of the indexes of the snapshot `S`. */
export type IndexNamesOf<S> = S extends Snapshot<unknown, infer IndexName> ? IndexName : never;

/** `DeepReadonly`, for a value that may have parts which are no JSON. */
type Frozen<V> = V extends KubeObject | Date | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | CallableFunction
  ? V
  : V extends object
    ? { readonly [Key in keyof V]: Frozen<V[Key]> }
    : V;

/** A row from a projection that returns `R` for an object of type `T`. */
export type Row<R, T extends KubeObject = KubeObject> = R extends KubeObject
  ? R
  : R extends object
    ? Frozen<R> & MetadataOf<T>
    : never;

/** The record `W`, with the snapshot `S` under `Name`: what `derive` and its kin emit. */
export type WithSnapshot<W, Name extends string, S> = {
  readonly [Key in keyof W | Name]: Key extends Name ? S : W[Key & keyof W];
};

/** What a projection returns: the fields of a row, or `undefined` for no row. */
export type Projected =
  (object & { readonly then?: undefined } & { readonly [Symbol.iterator]?: undefined }) | undefined;
