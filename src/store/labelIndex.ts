import { getField } from '../model/json.js';
import type { Labels } from '../model/object.js';
import { RecentMap } from '../model/recentMap.js';
import type { Requirement } from '../model/selectors/labelSyntax.js';

/** The objects that have one label. */
interface Holders {
  count: number;
  /** A single key is a bare string: a label such as a pod's own name would cost a `Set` for each object. */
  readonly byValue: Map<string, string | Set<string>>;
}

/** The keys of some objects, by label and value. */
export class LabelIndex {
  size = 0;
  readonly #byLabel = new Map<string, Holders>();
  #remembered: RecentMap<readonly string[]> | undefined;

  /** Notes that an object's labels went from `before` to `after`. One of them is `undefined` when it came or went. */
  replace(key: string, before: Labels | undefined, after: Labels | undefined): void {
    this.size += (after ? 1 : 0) - (before ? 1 : 0);
    this.#remembered = undefined;
    for (const label in before) if (before[label] !== getField(after, label)) this.#remove(key, label, before[label]!);
    for (const label in after) if (after[label] !== getField(before, label)) this.#add(key, label, after[label]!);
  }

  /** How many objects meet `requirement`; for `Gt` and `Lt`, how many have the label. */
  countOf({ key, operator, values }: Requirement): number {
    const holders = this.#byLabel.get(key);
    const listed = values.reduce((sum, value) => {
      const keys = holders?.byValue.get(value);
      return sum + (keys instanceof Set ? keys.size : keys === undefined ? 0 : 1);
    }, 0);
    if (operator === 'In') return listed;
    if (operator === 'NotIn') return this.size - listed;
    return operator === 'DoesNotExist' ? this.size - (holders?.count ?? 0) : (holders?.count ?? 0);
  }

  /** The objects that have the label of `requirement`; for `In`, with one of its values. */
  keysWithLabel({ key, operator, values }: Requirement): string[] {
    const byValue = this.#byLabel.get(key)?.byValue;
    const groups = operator === 'In' ? values.map((value) => byValue?.get(value)) : [...(byValue?.values() ?? [])];
    return groups.flatMap((keys) => (keys instanceof Set ? [...keys] : (keys ?? [])));
  }

  /** What `search` gave under `name`, unless an object has come, gone or been relabelled since. */
  remembered(name: string, search: () => readonly string[]): readonly string[] {
    this.#remembered ??= new RecentMap(16);
    const keys = this.#remembered.get(name) ?? search();
    this.#remembered.set(name, keys);
    return keys;
  }

  #add(key: string, label: string, value: string): void {
    let holders = this.#byLabel.get(label);
    if (!holders) this.#byLabel.set(label, (holders = { count: 0, byValue: new Map() }));
    holders.count++;
    const keys = holders.byValue.get(value);
    if (keys instanceof Set) keys.add(key);
    else holders.byValue.set(value, keys === undefined ? key : new Set([keys, key]));
  }

  #remove(key: string, label: string, value: string): void {
    const holders = this.#byLabel.get(label);
    if (!holders) return;
    const keys = holders.byValue.get(value);
    if (keys instanceof Set && keys.size > 1) keys.delete(key);
    else holders.byValue.delete(value);
    if (--holders.count === 0) this.#byLabel.delete(label);
  }
}
