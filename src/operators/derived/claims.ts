import type { KubeObject } from '../../model/object.js';
import { isSameValue } from '../../model/sameValue.js';

/** The sources that give a row for one key. */
interface Claim {
  readonly rows: Map<string, KubeObject>;
  /** The source that was first by key at the last `settle`. */
  winner: string | undefined;
}

/** What stands at `key` now. `rival` is a source whose row differs from it. */
export interface Settlement {
  readonly key: string;
  readonly row?: KubeObject;
  readonly winner?: string;
  readonly rival?: string;
}

/**
 * Decides between the sources of `deriveMany` that give a row of one name: the first by key wins. Every pod of a cluster
 * may give the same row, so all of a row's sources are visited only when its winner changes or leaves.
 */
export class Claims {
  readonly #claims = new Map<string, Claim>();
  /** By the key of a row, the sources that have spoken since the last `settle`. */
  readonly #changed = new Map<string, string[]>();

  /** Notes the `row` that `source` gives for `key`, or that it gives none any more. */
  set(key: string, source: string, row: KubeObject | undefined): void {
    if (!this.#claims.has(key)) this.#claims.set(key, { rows: new Map(), winner: undefined });
    const { rows } = this.#claims.get(key)!;
    if (row) rows.set(source, row);
    else rows.delete(source);
    if (!this.#changed.get(key)?.push(source)) this.#changed.set(key, [source]);
  }

  /** The outcome for each key that `set` was called for. */
  settle(): Settlement[] {
    const settlements = [...this.#changed].map(([key, sources]) => this.#settleOne(key, sources));
    this.#changed.clear();
    return settlements;
  }

  #settleOne(key: string, changed: readonly string[]): Settlement {
    const claim = this.#claims.get(key)!;
    const { rows, winner: last } = claim;
    if (rows.size === 0) {
      this.#claims.delete(key);
      return { key };
    }
    const isLastStanding = last !== undefined && !changed.includes(last);
    const sources = isLastStanding ? [last, ...changed.filter((source) => rows.has(source))] : [...rows.keys()];
    const winner = (claim.winner = sources.reduce((first, source) => (source < first ? source : first)));
    const row = rows.get(winner)!;
    return { key, row, winner, rival: sources.find((source) => !isSameValue(rows.get(source), row)) };
  }
}
