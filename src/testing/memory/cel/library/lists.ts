import type { CelFunc, CelInput, CelList, CelValue } from '@bufbuild/cel';
import type { Cel } from '../peer.js';

/** The lists of the types `set` and `map`, which equal another list with the same items in any order. */
export const UNORDERED = new WeakSet<CelList>();

/** Calls one of CEL's standard functions, such as `_<_`. It throws where that gives an error. */
export type Standard = (name: string, ...args: CelValue[]) => CelValue;

/** Equality, and Kubernetes' functions on lists and sets. */
export function listFunctions(cel: Cel, standard: Standard): CelFunc[] {
  const { celFunc } = cel;
  const { DYN, BOOL } = cel.CelScalar;
  const LIST = cel.listType(DYN);

  function equal(a: CelValue, b: CelValue | undefined): boolean {
    if (b === undefined) return false;
    if (cel.isCelMap(a) && cel.isCelMap(b))
      return a.size === b.size && [...a].every(([key, value]) => equal(value, b.get(key)));
    if (!cel.isCelList(a) || !cel.isCelList(b)) return standard('_==_', a, b) === true;
    if (a.size !== b.size) return false;
    return UNORDERED.has(a) ? contains(a, b) : [...a].every((item, index) => equal(item, b.get(index)));
  }
  const isIn = (list: CelList, item: CelValue): boolean => [...list].some((other) => equal(item, other));
  const contains = (list: CelList, part: CelList): boolean => [...part].every((item) => isIn(list, item));
  const less = (a: CelValue, b: CelValue): boolean => standard('_<_', a, b) === true;

  const method = (name: string, arity: 0 | 1, run: (items: CelValue[], argument: CelValue) => CelInput): CelFunc =>
    cel.celMethod(name, LIST, arity ? [DYN] : [], DYN, function (...[argument]: CelValue[]) {
      return run([...this], argument!);
    });
  const extreme = (name: string, beats: typeof less): CelFunc =>
    method(name, 0, (items) => {
      if (items.length === 0) throw new Error(`${name} called on empty list`);
      return items.reduce((best, item) => (beats(item, best) ? item : best));
    });

  return [
    celFunc('_==_', [DYN, DYN], BOOL, equal),
    celFunc('_!=_', [DYN, DYN], BOOL, (a, b) => !equal(a, b)),
    celFunc('@in', [DYN, LIST], BOOL, (item, list) => isIn(list, item)),
    celFunc('__keys', [LIST], LIST, (list) => [...list].map((_, index) => BigInt(index))),
    celFunc('__keys', [cel.mapType(DYN, DYN)], LIST, (map) => [...map.keys()]),
    celFunc('sets.contains', [LIST, LIST], BOOL, contains),
    celFunc('sets.equivalent', [LIST, LIST], BOOL, (a, b) => contains(a, b) && contains(b, a)),
    celFunc('sets.intersects', [LIST, LIST], BOOL, (a, b) => [...a].some((item) => isIn(b, item))),
    method('isSorted', 0, (items) => items.every((item, index) => index === 0 || !less(item, items[index - 1]!))),
    method('sum', 0, (items) => (items.length > 0 ? items.reduce((sum, item) => standard('_+_', sum, item)) : 0n)),
    extreme('min', less),
    extreme('max', (a, b) => less(b, a)),
    method('indexOf', 1, (items, wanted) => BigInt(items.findIndex((item) => equal(item, wanted)))),
    method('lastIndexOf', 1, (items, wanted) => BigInt(items.findLastIndex((item) => equal(item, wanted)))),
  ];
}
