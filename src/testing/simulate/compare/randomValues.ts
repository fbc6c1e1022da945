import { isSecret } from '../../../apply/children/secretData.js';
import { describeObject, type KubeObject } from '../../../model/object.js';
import type { Finding } from '../finding.js';
import type { Author, StoredChange } from '../run/world.js';
import type { FieldPattern } from '../simulationOptions.js';
import { describePath, pathsIn, rewrite } from './fields.js';

/** The values that `patterns` name in `object`, by path. */
export function randomValuesIn(object: KubeObject, patterns: readonly FieldPattern[]): Map<string, unknown> {
  const values = new Map<string, unknown>();
  for (const path of pathsIn(object, patterns)) rewrite(object, path, (leaf, at) => values.set(describePath(at), leaf));
  return values;
}

/** The ways in which a value of `object` can stand in other text. */
export function spellingsOf(object: KubeObject, value: unknown): string[] {
  if (typeof value !== 'string') return [];
  return [value, isSecret(object) ? decoded(value) : Buffer.from(value).toString('base64')];
}

/** The bytes of a Secret's value, one character each, so that none is lost. */
export function decoded(base64: string): string {
  return Buffer.from(base64, 'base64').toString('latin1');
}

/** Holds the operator to the random values that it has set, until the workload gives it a reason for new ones. */
export class RandomValues {
  /** Every spelling of every value so far. */
  readonly seen = new Set<string>();
  /** What the operator set: by object, then by path. */
  private readonly held = new Map<string, Map<string, unknown>>();
  /** Values that the operator has removed while the workload was idle. It had no reason to, if they come back. */
  private readonly removed = new Map<string, unknown>();
  private workloadActed = false;

  constructor(private readonly patterns: readonly FieldPattern[]) {}

  atRest(): void {
    this.workloadActed = false;
  }

  /** Takes note of a change, and tells when it makes a value anew. */
  check(by: Author, { cluster, before, after }: StoredChange): Finding | undefined {
    if (by === 'workload') {
      this.workloadActed = true;
      this.removed.clear();
    }
    const object = (after ?? before)!;
    const id = `${cluster} ${object.apiVersion} ${describeObject(object)}`;
    const [old, values] = [before, after].map((each) => each && randomValuesIn(each, this.patterns));
    const held = this.held.get(id) ?? new Map<string, unknown>();
    this.held.set(id, held);

    for (const path of new Set([...(old?.keys() ?? []), ...(values?.keys() ?? [])])) {
      const value = values?.get(path);
      if (value === old?.get(path)) continue;
      for (const spelling of spellingsOf(object, value)) this.seen.add(spelling);
      const earlier = held.get(path) ?? this.removed.get(`${id} ${path}`);
      held.delete(path);
      if (by === 'workload') continue;
      if (value === undefined) {
        if (!this.workloadActed) this.removed.set(`${id} ${path}`, earlier);
      } else if (earlier === undefined || earlier === value) held.set(path, value);
      else {
        const summary = `The operator made a random value anew: ${path} of ${describeObject(object)}.`;
        return { reason: 'regenerated', summary, hint: 'Make it only when it is missing, as createOnce does.' };
      }
    }
    return undefined;
  }
}
