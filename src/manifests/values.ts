import { setField } from '../model/json.js';
import { isLargeInteger } from '../model/largeIntegers.js';
import { flawOf, type Mapping, type Node, type Scalar } from './nodes.js';
import { floatKeyOf, isMergeKey, resolve } from './scalars.js';

/** The fields of a mapping. The last of a repeated key counts, also when it comes from a merge key. */
export function fieldsOf(mapping: Mapping, fields = new Map<string, Node>()): Map<string, Node> {
  for (const [key, value] of mapping.pairs) {
    if (key.kind !== 'scalar')
      throw flawOf(key, 'a key is a list or a mapping: is this a template that was not filled in?');
    if (!isMergeKey(key)) {
      fields.set(keyOf(key), value);
      continue;
    }
    // Of several mappings, the first counts.
    for (const merged of value.kind === 'sequence' ? value.items.toReversed() : [value]) {
      if (merged.kind !== 'mapping') throw flawOf(key, 'the merge key "<<" takes a mapping, or a list of mappings');
      fieldsOf(merged, fields);
    }
  }
  return fields;
}

function keyOf(key: Scalar): string {
  const value = resolve(key);
  if (value === null) throw flawOf(key, 'a key is null: put it in quotes');
  return typeof value === 'number' ? floatKeyOf(value) : wellFormed(String(value));
}

/** The JSON value of a node, with a copy for each alias. `path` holds the keys that lead to it. */
export function valueOf(node: Node, path: string[] = []): unknown {
  if (node.kind === 'scalar') return scalarValueOf(node, path);
  if (node.kind === 'sequence') return node.items.map((item) => valueOf(item, path));
  const record = {};
  for (const [key, field] of fieldsOf(node)) {
    path.push(key);
    setField(record, key, valueOf(field, path));
    path.pop();
  }
  return record;
}

/** Whether a node is `null`, `~` or empty. */
export function isNull(node: Node): boolean {
  return node.kind === 'scalar' && resolve(node) === null;
}

function scalarValueOf(scalar: Scalar, path: readonly string[]): unknown {
  const value = resolve(scalar);
  if (typeof value === 'string') return wellFormed(value);
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  const number = Number(value);
  if (!Number.isFinite(number)) throw flawOf(scalar, 'JSON cannot hold .inf or .nan: put it in quotes');
  if (typeof value === 'bigint' && isLargeInteger(number) && String(number) !== String(value) && !isSchemaBound(path)) {
    throw flawOf(scalar, 'an integer is too large for a JavaScript number, and would be rounded');
  }
  return number === 0 ? 0 : number;
}

/** Generated CRDs often have `maximum: 9223372036854775807`. The server keeps that as a float, so it rounds alike. */
function isSchemaBound(path: readonly string[]): boolean {
  return path.slice(0, 4).join() === 'spec,versions,schema,openAPIV3Schema' && /^(?:max|min)imum$/.test(path.at(-1)!);
}

/** Half of a surrogate pair becomes U+FFFD, as in kubectl. */
function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '\uFFFD');
}
