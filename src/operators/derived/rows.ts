import { getField, isPlain, setField } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { markedPartial, standInFor } from '../../model/partialObjects.js';
import { localKeyOf, type Ref } from '../../model/ref.js';
import { isSameValue } from '../../model/sameValue.js';
import { isSnapshot } from '../../store/snapshot.js';

/** Only what a projection builds counts: an object from a snapshot is frozen, and is taken as it is. */
const DEEPEST = 500;

/**
 * The row for `subject` from a projection's `result`: a deeply frozen copy that shares each equal part with the `last`
 * row, and so is `last` itself when the two are equal.
 */
export function rowOf(subject: KubeObject, result: unknown, last: KubeObject | undefined): KubeObject | undefined {
  if (result === undefined) return undefined;
  const [standIn, intact] = standInFor(subject, result, 'A projection');
  if (!isPlain(result)) throw new TypeError('A projection must return plain fields, not an instance of a class');
  const row = copyLike(standIn, last, 0) as KubeObject;
  return row === last ? last : Object.freeze(markedPartial(row, intact));
}

/** The subject of a row that stands for no single object of a cluster. `kind` is the name of its collection. */
export function madeUpSubject(kind: string, { namespace, name }: Ref): KubeObject {
  const address = namespace ? { namespace, name } : { name };
  return {
    apiVersion: 'rxkube/derived',
    kind,
    metadata: { ...address, uid: localKeyOf(address), resourceVersion: '' },
  };
}

function frozenLike(value: unknown, like: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null || value === like) return value;
  if (depth > DEEPEST) throw new RangeError(`A row contains itself, or is nested over ${DEEPEST} levels deep`);
  const isData = Array.isArray(value) || isPlain(value);
  // Reading it later would be no recorded read, so the row would never be computed again.
  if (!isData && isSnapshot(value)) throw new TypeError('A row cannot hold a snapshot: put in it what you read there');
  if (!isData || Object.isFrozen(value)) return isSameValue(value, like) ? like : value;
  return Object.freeze(copyLike(value, like, depth));
}

/** `like` if it equals `value`, and otherwise a copy of `value` whose parts are frozen. Undefined fields are left out. */
function copyLike(value: object, like: unknown, depth: number): object {
  if (Array.isArray(value)) {
    const others: unknown[] | undefined = Array.isArray(like) ? like : undefined;
    const items = Array.from(value, (item, i) => frozenLike(item, others?.[i], depth + 1));
    return items.length === others?.length && items.every((item, i) => Object.is(item, others[i])) ? others : items;
  }
  const others = isPlain(like) ? like : undefined;
  const fields = {};
  let equalCount = 0;
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  for (const [key, field] of entries) {
    const other = getField(others, key);
    const shared = frozenLike(field, other, depth + 1);
    if (Object.is(shared, other)) equalCount++;
    setField(fields, key, shared);
  }
  return others && equalCount === entries.length && equalCount === Object.keys(others).length ? others : fields;
}
