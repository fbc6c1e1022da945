import { consoleLogger, logObjectError, type ObjectErrorHandler } from '../model/logger.js';
import type { KubeObject } from '../model/object.js';
import { aFunction, recordOf, type Rule } from '../model/options.js';
import { localKeyOf, type Ref } from '../model/ref.js';

/** What an index is searched by. A `Ref` or an object stands for its key, `namespace/name`; `cluster` is ignored. */
export type IndexValue = string | Ref | KubeObject;

/** Gives the values under which an object is found: one, a list, or `undefined` for none. */
export type IndexFunction<T> = (object: T) => IndexValue | readonly (IndexValue | undefined)[] | undefined;

/** The options of `scanStore` and `snapshotOf`. */
export interface StoreOptions<T, IndexName extends string = never> {
  /** The indexes that `byIndex` and `countByIndex` read, by name. Each function runs once per version of an object. */
  readonly indexes?: { readonly [Name in IndexName]: IndexFunction<T> };
  /**
   * Hears that an index function threw, or returned something that is no index value. The object is stored all the
   * same, under the values that its previous version had in that index. Default: a line on the console.
   */
  readonly onObjectError?: ObjectErrorHandler<T>;
}

export const storeRules: Readonly<Record<keyof StoreOptions<never>, Rule>> = {
  indexes: recordOf(aFunction),
  onObjectError: aFunction,
};

/** An object's values in one index. A single value is a bare string, since an array would cost 56 bytes an object. */
export type IndexValues = string | readonly string[];

export const NO_VALUES: readonly never[] = [];

export function listOfValues(values: IndexValues): readonly string[] {
  return typeof values === 'string' ? [values] : values;
}

/** One index function, made safe to call. */
export interface Indexer<T> {
  readonly name: string;
  /** The object's values; `undefined` when the function failed, which has then been reported. */
  valuesOf(object: T): IndexValues | undefined;
}

export function indexersOf<T extends KubeObject>({
  indexes = {},
  onObjectError,
}: StoreOptions<T, string>): Indexer<T>[] {
  return Object.entries(indexes).map(([name, indexFunction]) => {
    const report = onObjectError ?? logObjectError(consoleLogger, `The function of index "${name}"`);
    return {
      name,
      valuesOf(object) {
        try {
          return indexValuesIn(indexFunction(object));
        } catch (error) {
          report(error, object);
          return undefined;
        }
      },
    };
  });
}

/** The text under which an index keeps `value`. */
export function indexTextOf(value: IndexValue): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'object' && value !== null) return localKeyOf(value);
  throw new TypeError(
    `An index value must be a string, a Ref or an object, not ${value === null ? null : typeof value}`,
  );
}

// `null` counts as `undefined`: on the wire, a field that is not set may be either.
function indexValuesIn(result: ReturnType<IndexFunction<never>>): IndexValues {
  if (result == null) return NO_VALUES;
  if (!Array.isArray(result)) return indexTextOf(result as IndexValue);
  const texts = (result as readonly (IndexValue | undefined)[]).filter((value) => value != null).map(indexTextOf);
  return texts.length > 1 ? texts : (texts[0] ?? NO_VALUES);
}
