import type { CelFunc, CelList, CelValue } from '@bufbuild/cel';
import type { Cel } from '../peer.js';
import { Opaque } from './opaque.js';

/** An optional that holds `value`, or none. Its content is a list of at most one item. */
export function optionalOf(cel: Cel, value: CelValue | undefined): CelValue {
  return new Opaque(cel, 'optional').wrap(cel.celList(value === undefined ? [] : [value]));
}

/** Optional values, and the selection of fields and items, which passes through them. */
export function optionalFunctions(cel: Cel): CelFunc[] {
  const { celFunc, celMethod } = cel;
  const { DYN, BOOL } = cel.CelScalar;
  const optional = new Opaque<CelList>(cel, 'optional');
  const of = (value?: CelValue): CelValue => optionalOf(cel, value);

  const entryOf = (holder: CelValue | undefined, key: CelValue): CelValue | undefined => {
    const content = optional.unwrap(holder);
    if (content) return entryOf(content.get(0), key);
    if (cel.isCelList(holder)) return holder.get(Number(key));
    return cel.isCelMap(holder) ? holder.get(key as string) : undefined;
  };
  const select = (holder: CelValue, key: CelValue): CelValue => {
    const entry = entryOf(holder, key);
    if (optional.unwrap(holder)) return of(entry);
    if (entry !== undefined) return entry;
    throw new Error(`${cel.isCelList(holder) ? 'index out of bounds' : 'no such key'}: ${String(key)}`);
  };

  return [
    celFunc('__select', [DYN, DYN], DYN, select),
    celFunc('__has', [DYN, DYN], BOOL, (holder, key) => entryOf(holder, key) !== undefined),
    celMethod('__selectOptional', DYN, [DYN], DYN, function (key) {
      return of(entryOf(this, key));
    }),
    celFunc('optional.of', [DYN], DYN, of),
    celFunc('optional.none', [], DYN, of),
    optional.method('hasValue', [], ({ size }) => size > 0),
    optional.method('value', [], (content) => {
      if (content.size === 0) throw new Error('optional.none() dereference');
      return content.get(0)!;
    }),
    optional.method('orValue', [DYN], (content, other: CelValue) => (content.size > 0 ? content.get(0)! : other)),
    optional.method('or', [DYN], (content, other: CelValue) => (content.size > 0 ? optional.wrap(content) : other)),
  ];
}
