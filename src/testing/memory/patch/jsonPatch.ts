import { cloneJson, deepEqual, getField, isRecord, setField } from '../../../model/json.js';
import { badRequest, Refusal } from '../refusal.js';

/** Where a JSON pointer leads: an entry of an object or a position in a list, which need not exist. */
interface PointerTarget {
  readonly parent: Record<string, unknown> | unknown[];
  readonly key: string;
}

/**
 * Applies a JSON patch (RFC 6902). `target` is not changed. As on a real server, `replace` adds a missing entry of an
 * object, `test` and `copy` take one for null, and a negative index counts from the end.
 */
export function jsonPatch(target: unknown, patch: unknown): unknown {
  if (!Array.isArray(patch) || !patch.every(isRecord)) throw badRequest('a JSON patch must be a list of operations');
  const root = { '': cloneJson(target) };
  for (const { op, path, from, value = null } of patch) {
    const place = (): PointerTarget => locate(root, path);
    if (op === 'add') insert(place(), value);
    else if (op === 'remove') take(place());
    else if (op === 'replace') replace(place(), value);
    else if (op === 'copy') insert(place(), cloneJson(read(locate(root, from)) ?? null));
    else if (op === 'move') {
      const moved = take(locate(root, from));
      insert(place(), moved);
    } else if (op !== 'test' || !deepEqual(read(place()) ?? null, value)) throw rejected();
  }
  return root[''];
}

function locate(root: Record<string, unknown>, pointer: unknown): PointerTarget {
  if (typeof pointer !== 'string' || !/^(\/|$)/.test(pointer)) throw rejected();
  const keys = pointer.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.slice(1).reduce<PointerTarget>(
    (place, key) => {
      const parent = read(place);
      if (!isRecord(parent) && !Array.isArray(parent)) throw rejected();
      return { parent, key };
    },
    { parent: root, key: '' },
  );
}

function read({ parent, key }: PointerTarget): unknown {
  return Array.isArray(parent) ? parent[indexIn(parent.length, key)] : getField(parent, key);
}

function insert({ parent, key }: PointerTarget, value: unknown): void {
  if (Array.isArray(parent)) parent.splice(key === '-' ? parent.length : indexIn(parent.length + 1, key), 0, value);
  else setField(parent, key, value);
}

function replace({ parent, key }: PointerTarget, value: unknown): void {
  if (Array.isArray(parent)) parent[indexIn(parent.length, key)] = value;
  else setField(parent, key, value);
}

function take(place: PointerTarget): unknown {
  const { parent, key } = place;
  const value = read(place);
  if (value === undefined) throw rejected();
  if (Array.isArray(parent)) parent.splice(indexIn(parent.length, key), 1);
  else delete parent[key];
  return value;
}

function indexIn(length: number, key: string): number {
  const index = /^-?\d+$/.test(key) ? Number(key) : NaN;
  if (!(index >= -length && index < length)) throw rejected();
  return index < 0 ? index + length : index;
}

// A real server says no more than this, whichever operation failed.
function rejected(): Refusal {
  const message = 'the server rejected our request due to an error in our request';
  return new Refusal(422, { message, reason: 'Invalid', details: {} });
}
