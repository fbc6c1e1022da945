import fc from 'fast-check';

// JSON as bytes, in spellings that JSON.stringify never gives: repeated keys, needless escapes, odd numbers, indentation,
// invalid UTF-8. A text has one character for each byte.

/** Which of two versions of an object is written. */
export type Side = 'before' | 'after';
type Field = readonly [key: string, value: Tree, only?: Side];
/** A scalar's text, a list, an object whose keys may repeat, or a part that differs between the versions. */
export type Tree = string | Tree[] | { fields: Field[]; reversedIn?: Side } | Record<Side, Tree>;

const utf8 = (text: string) => Buffer.from(text).toString('latin1');
const quoted = (text: string) => utf8(JSON.stringify(text));
const objectOf = (fields: Record<string, Tree>): Tree => ({
  fields: Object.entries(fields).map(([key, value]) => [quoted(key), value]),
});
/** `rare`, about once in `times`. */
const seldom = <T>(times: number, rare: fc.Arbitrary<T>, usual: fc.Arbitrary<T>) =>
  fc.oneof({ weight: times - 1, arbitrary: usual }, { weight: 1, arbitrary: rare });

const LONG = 'x'.repeat(300);
const WORDS = [
  'a',
  'b',
  'ab',
  '',
  '0',
  '7',
  '__proto__',
  'constructor',
  'name',
  'metadata',
  'spec',
  'items',
  'fieldsV1',
];
const TRICKY = [
  'é日😀',
  'é',
  'Ã©',
  '\n',
  '\\n',
  '\\',
  '"',
  '\\"',
  '","a":"',
  'k:{"a":1}',
  ']',
  '[',
  '}]},',
  '}]}}',
  'x"items',
];
const ODD_STRINGS = ['"\\u0061"', '"\\/"', '"\\ud800"', '"\xff"', '"\xe9"', '"\xe6\x97"', '"\xf0\x9f\\n"', '"\x7f"'];
const NUMBERS = '0 -0 1 -1 12 1.0 1.5 1e3 1E+3 1e-999 1e999 999999999999999 9007199254740993 123456789012345678901';

const string = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...WORDS, 'managedFields').map(quoted) },
  { weight: 2, arbitrary: fc.constantFrom(...TRICKY).map(quoted) },
  { weight: 1, arbitrary: fc.constantFrom(...ODD_STRINGS) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 4 }).map(quoted) },
);
const longString = fc
  .tuple(fc.integer({ min: 250, max: 300 }), fc.constantFrom('', ...TRICKY), fc.constantFrom('', 'y', '\\', LONG))
  .map(([length, middle, end]) => quoted(LONG.slice(0, length) + middle + end));
const scalar = fc.oneof(
  seldom(12, longString, string),
  fc.constantFrom('null', 'true', 'false', ...NUMBERS.split(' ')),
);
/** Values that a careless comparison takes for each other. */
const TWINS: [Tree, Tree][] = [
  ['0', '-0'],
  ['1', '2'],
  ['1', '"1"'],
  ['"a"', '"b"'],
  [quoted('é'), '"\xe9"'],
  [quoted('\\n'), quoted('\n')],
  [[], objectOf({})],
  [['1'], objectOf({ 0: '1' })],
  [['1'], ['1', '1']],
  [objectOf({ a: 'null' }), objectOf({ b: 'null' })],
];
const twins = fc
  .tuple(fc.constantFrom(...TWINS), fc.boolean(), fc.boolean())
  .map(([[one, other], isSwapped, isListed]): Tree => {
    const twin = isSwapped ? { before: other, after: one } : { before: one, after: other };
    return isListed ? [twin] : twin;
  });
const side = seldom<Side | undefined>(8, fc.constantFrom('before', 'after'), fc.constant(undefined));
const objectsOf = (value: fc.Arbitrary<Tree>, maxLength = 4): fc.Arbitrary<Tree> =>
  fc.record({ fields: fc.array(fc.tuple(string, value, side), { maxLength }), reversedIn: side });

const { any, fieldSet } = fc.letrec<Record<'any' | 'fieldSet', Tree>>((tie) => ({
  fieldSet: fc.oneof({ maxDepth: 2 }, fc.constant(objectOf({})), objectsOf(tie('fieldSet'), 2)),
  any: fc.oneof(
    { maxDepth: 3, depthSize: 'medium' },
    { weight: 3, arbitrary: seldom<Tree>(3, twins, scalar) },
    { weight: 1, arbitrary: fc.array(tie('any'), { maxLength: 3 }) },
    { weight: 2, arbitrary: objectsOf(tie('any')) },
    { weight: 1, arbitrary: fc.record({ before: tie('any'), after: tie('any') }) },
  ),
}));

/** Around the depth past which the guided parser leaves the work to `JSON.parse`. */
const deep = fc.tuple(fc.integer({ min: 190, max: 210 }), any).map(([levels, core]) => {
  for (let level = 0; level < levels; level++) core = level % 2 ? [core] : objectOf({ a: core });
  return core;
});
/** Long enough for a fingerprint. */
const padded = (value: fc.Arbitrary<Tree>) => value.map((a) => objectOf({ a, pad: quoted(LONG) }));

type Shape = Record<string, fc.Arbitrary<Tree>>;

/** An object with the fields of `shape`, mostly in that order, and seldom with one of `extras`, which may repeat a key. */
function shaped(shape: Shape, extras: Shape): fc.Arbitrary<Tree> {
  const fieldsOf = (each: Shape) =>
    Object.entries(each).map(([key, value]) => {
      const escaped = quoted(key).replace(/[a-z]/, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`);
      return fc.tuple(seldom(30, fc.constant(escaped), fc.constant(quoted(key))), value);
    });
  const extra = fc.array(fc.oneof(...fieldsOf(extras)), { minLength: 1, maxLength: 2 });
  return fc
    .tuple(fc.tuple(...fieldsOf(shape)), seldom(5, extra, fc.constant([])), seldom(3, fc.nat(9), fc.constant(0)), side)
    .map(([usual, others, turn, reversedIn]) => {
      const fields = [...usual, ...others];
      return { fields: [...fields.splice(turn % fields.length), ...fields], reversedIn };
    });
}

const entry = fc
  .tuple(string, seldom(3, padded(fieldSet), fieldSet))
  .map(([manager, fieldsV1]) => objectOf({ manager, fieldsV1 }));
const managedFields = seldom(10, any, fc.array(entry, { maxLength: 2 }));
const name = fc.constantFrom('"a"', '"b"', '"\\u0061"');
const metadata = shaped({ name, labels: any, managedFields }, { namespace: name, name, managedFields, uid: any });
const spec = fc.oneof(padded(any), objectsOf(any, 30), seldom(8, deep, any));

export const objects = shaped({ metadata, spec, status: any }, { metadata, spec, managedFields, kind: scalar });
export const events = shaped(
  { type: fc.constantFrom('"MODIFIED"', '"ADDED"'), object: objects },
  { type: scalar, object: objects },
);
const items = fc.array(seldom(20, any, objects), { maxLength: 3 });
export const lists = shaped({ metadata: objectsOf(any, 2), items }, { items: fc.oneof(items, any), 'x"items': items });

/** What stands between the tokens. A line of a watch has no line feed. */
export const gaps = (indent: string) => seldom(8, fc.constant(indent), fc.constant(''));

export function textOf(tree: Tree, side: Side, gap = ''): string {
  if (typeof tree === 'string') return tree;
  if (Array.isArray(tree)) return `[${gap}${tree.map((item) => textOf(item, side, gap)).join(`,${gap}`)}]`;
  if (!('fields' in tree)) return textOf(tree[side], side, gap);
  const fields = tree.fields
    .filter(([, , only = side]) => only === side)
    .map(([key, value]) => `${key}:${gap}${textOf(value, side, gap)}`);
  return `{${gap}${(tree.reversedIn === side ? fields.reverse() : fields).join(`,${gap}`)}${gap}}`;
}

const STRAY_BYTES = ['', ...'{}[],:"\\0 \t-e\x00\xff'];

/** Functions that lose, repeat or replace a stretch of a text. */
export const damages = fc
  .tuple(fc.noBias(fc.nat(99_999)), fc.integer({ min: -9, max: 9 }), fc.constantFrom('', '', ...STRAY_BYTES))
  .map(([where, lost, put]) =>
    Object.assign(
      (text: string) => text.slice(0, where % text.length) + put + text.slice((where % text.length) + lost),
      { [fc.toStringMethod]: () => `damage ${fc.stringify({ where, lost, put })}` },
    ),
  );

/** `text` cut short at each byte, and with each one lost, doubled or replaced. */
export function* singleFaultsOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; at++) {
    yield text.slice(0, at);
    for (const put of [text[at]!.repeat(2), ...STRAY_BYTES]) yield text.slice(0, at) + put + text.slice(at + 1);
  }
}
