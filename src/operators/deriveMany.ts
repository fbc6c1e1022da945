import type { OperatorFunction } from 'rxjs';
import { describeObject, type KubeObject, type Labels } from '../model/object.js';
import { aFunction } from '../model/options.js';
import { isKubeObject, localKeyOf, refAt, type Ref } from '../model/ref.js';
import { isSameValue } from '../model/sameValue.js';
import { editOf } from '../store/bucket.js';
import { Coverage } from '../store/coverage.js';
import { KeyIndexEditor, type KeyIndex } from '../store/keyIndex.js';
import { BY_KEY } from '../store/reads/aspects.js';
import type { Snapshot } from '../store/snapshot.js';
import { EMPTY_TRIE, find } from '../store/trie.js';
import { derivation, type Deriver, type Update } from './derived/derivation.js';
import { madeUpSubject, rowOf } from './derived/rows.js';
import type { DeriveOptions, ObjectIn, Row, SnapshotNames, WithSnapshot } from './derived/types.js';

/** A result of `deriveMany`'s projection. It is named as a `Ref` is, or as an object is. */
export type NamedRow =
  Omit<Ref, 'cluster'> | { readonly metadata: Omit<Ref, 'cluster'> & { readonly labels?: Labels } };

type ManyProjection = (object: KubeObject, world: object) => unknown;
type Rows = ReadonlyMap<string, KubeObject>;

/**
 * As `derive`, but `project` returns a list of rows, each with a `name` or a `metadata.name`. A row is in its source's
 * namespace unless it names another, or `''` for none. It has no other metadata of its source, so it changes only when
 * its own fields do.
 *
 * ```text
 * records     --{pods: a}-------------{pods: a'}-------------     a has containers 1 and 2, and 2 restarts
 * deriveMany  --{…, rows: a1 a2}------{…, rows: a1 a2'}------
 * ```
 *
 * ```ts
 * combineLatest({ pods: pods$ }).pipe(
 *   deriveMany('containers', 'pods', ({ metadata, spec }) =>
 *     spec.containers.map(({ name, image }) => ({ name: `${metadata.name}.${name}`, image })),
 *   ),
 * );
 * ```
 *
 * Equal rows with one name are one row. When two sources give different rows for a name, that of the first source by key
 * stands, and `onObjectError` hears of it.
 */
export function deriveMany<
  W extends object,
  Name extends string,
  From extends SnapshotNames<W>,
  R extends NamedRow,
  IndexName extends string = never,
>(
  name: Name,
  from: From,
  project: (object: ObjectIn<W[From]>, world: W) => readonly (R | undefined)[] | undefined,
  options?: DeriveOptions<NoInfer<Row<R>>, IndexName>,
): OperatorFunction<W, WithSnapshot<W, Name, Snapshot<Row<R>, IndexName>>>;
export function deriveMany(
  name: string,
  from: string,
  project: ManyProjection,
  options?: DeriveOptions<KubeObject, string>,
): OperatorFunction<object, object> {
  aFunction(project, 'deriveMany: the projection');
  return derivation({ operator: 'deriveMany', name, from, options }, () => new ManyDeriver(name, project));
}

const NO_ROWS: Rows = new Map();

class ManyDeriver implements Deriver {
  readonly inputs = BY_KEY;
  /** By the key of a source, the rows that it gave. */
  readonly #given = new Map<string, Rows>();
  /** By the key of a row, the keys of the sources that gave one. */
  #givers: KeyIndex = EMPTY_TRIE;
  #editor = new KeyIndexEditor(this.#givers);

  constructor(
    private readonly name: string,
    private readonly project: ManyProjection,
  ) {}

  compute(key: string, update: Update): void {
    const before = this.#given.get(key) ?? NO_ROWS;
    const after = this.#rowsOf(refAt(key), before, update);
    if (after.size > 0) this.#given.set(key, after);
    else this.#given.delete(key);
    for (const rowKey of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(rowKey) === after.get(rowKey)) continue;
      // `finish` fills it in, once every source has had its say.
      update.rows.set(rowKey, undefined);
      if (before.has(rowKey) !== after.has(rowKey))
        this.#editor.edit(rowKey, editOf(key, after.has(rowKey) ? key : undefined));
    }
  }

  finish({ source, rows, lastRow, report }: Update): Coverage {
    this.#givers = this.#editor.finish();
    this.#editor = new KeyIndexEditor(this.#givers);
    for (const rowKey of rows.keys()) {
      const givers = find(this.#givers, rowKey)?.sortedMembers;
      if (!givers) continue;
      const rowFrom = (giver: string) => this.#given.get(giver)!.get(rowKey)!;
      const [row, last] = [rowFrom(givers[0]!), lastRow(rowKey)];
      rows.set(rowKey, isSameValue(row, last) ? last : row);
      const rival = givers.find((giver) => !isSameValue(rowFrom(giver), row));
      if (rival === undefined) continue;
      const message = `${givers[0]} gives another row named ${rowKey}, which stands: give each row a name of its own`;
      report(new Error(message), source.get(refAt(rival))!);
    }
    return Coverage.UNTOLD;
  }

  #rowsOf(ref: Ref, last: Rows, { source, previousSource, world, lastRow, report }: Update): Rows {
    const object = source.get(ref);
    if (!object) return NO_ROWS;
    try {
      const results = this.project(object, world) ?? [];
      if (!Array.isArray(results))
        throw new TypeError('A projection of deriveMany must return a list, and must not be async');
      const rows = new Map<string, KubeObject>();
      for (const result of (results as (NamedRow | undefined)[]).filter((each) => each !== undefined)) {
        const subject = madeUpSubject(this.name, addressOf(result, object));
        const key = localKeyOf(subject);
        const row = rowOf(subject, result, rows.get(key) ?? last.get(key) ?? lastRow(key))!;
        if ((rows.get(key) ?? row) !== row) throw new Error(`It gives two different rows for ${describeObject(row)}`);
        rows.set(key, row);
      }
      return rows;
    } catch (error) {
      report(error, object);
      return previousSource.get(ref)?.metadata.uid === object.metadata.uid ? last : NO_ROWS;
    }
  }
}

function addressOf(result: NamedRow, source: KubeObject): Ref {
  const { name, namespace } = Object(isKubeObject(result) ? result.metadata : result) as Partial<Ref>;
  if (!name || typeof name !== 'string') throw new TypeError('Each row of deriveMany needs a name, or a metadata.name');
  return { name, namespace: namespace ?? source.metadata.namespace };
}
