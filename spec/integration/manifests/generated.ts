import fc from 'fast-check';

const oneOf = (pieces: string) => fc.constantFrom(...pieces.split('|'));
const joined = (piece: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(piece, { minLength: 1, maxLength, size: 'max' }).map((pieces) => pieces.join(''));

const numberLike = joined(oneOf('0|0|1|7|8|12|999|_|.|.|-|+|e|E|0x|0X|0o|0O|0b|0B|f|:|2001-12-14|4294967296|e38'), 5);
const word = oneOf('y|Y|n|yes|yEs|NO|on|Off|true|TRUE|tRUE|~|null|Null|nil|.inf|-.INF|.NaN|<<|=|a|b|__proto__|é|😀');
// The manual lists `[?a]` as a difference.
const punctuation = joined(oneOf('a|b| |:|-|a?|#|,|\\|\'|"|%|!|&|*|\t|\n    |\n\n    '), 5);
const plain = fc.oneof(numberLike, word, punctuation);
const inQuotes = 'a|b| |\t|\n  |\n\n  |\n \t\n|#|:|-]|:,|é|\u2028|1';
const doubleQuoted = joined(oneOf(`${inQuotes}|'|\\'|\\"|\\\\|\\n|\\\n  |\\\n\n|\\ |\\_|\\x41|\\u00e9|\\N|\\/`), 6);
const singleQuoted = joined(oneOf(`${inQuotes}|''|"|\\`), 6);
const tag = oneOf('!!str |!!int |!!float |!!bool |!!null |!!binary |! |!own |!!map |&a |&b |&a !!str ');
const bare = fc.oneof(
  { weight: 4, arbitrary: plain },
  doubleQuoted.map((text) => `"${text}"`),
  singleQuoted.map((text) => `'${text}'`),
);
const scalar = fc.oneof(
  { weight: 6, arbitrary: bare },
  fc.tuple(tag, fc.oneof(bare, fc.constant(''))).map((parts) => parts.join('')),
  oneOf('*a|*b|*m'),
);
// Of two keys that differ only in their type, such as 80 and "80", kubectl keeps either. So there are none.
const key = oneOf('a|b|c|"a"|80|"81"|&k k|*k |yes|Off|0x50|1.50|__proto__|é');
const blockScalar = fc
  .tuple(
    fc.constantFrom('|', '>', '|-', '>-', '|+', '>+', '|2', '>1-', '| # note'),
    joined(oneOf("a|b| |\t|\n|\n  |\n  |\n   |\n |# c|\\|\\'|-]"), 8),
  )
  .map(([header, text]) => `${header}\n  ${text}`);
const merge = oneOf('<<: *m|<<: [*m, {a: 3, d: 4}]|<<: {b: 5}|"<<": *m|!!merge <<: *m');
const indented = (text: string) => text.replaceAll('\n', '\n  ');

const { value } = fc.letrec<Record<'flow' | 'value', string>>((tie) => {
  const few = (item: fc.Arbitrary<string>) => fc.array(item, { minLength: 1, maxLength: 3 });
  const pair = (of: fc.Arbitrary<string>) =>
    fc.oneof(
      { weight: 6, arbitrary: fc.tuple(key, oneOf(': |: |: |:\t| : '), of).map((parts) => parts.join('')) },
      merge,
    );
  const block = (entry: fc.Arbitrary<string>) =>
    fc
      .tuple(oneOf('|||&b|!own| # note'), few(entry), oneOf('\n|\n|\n|\n\n|\n# note\n| \n|\t\n'))
      .map(([properties, entries, gap]) => indented(`${properties}\n${entries.join(gap)}`));
  return {
    flow: fc.oneof(
      { maxDepth: 2 },
      { weight: 4, arbitrary: scalar },
      few(fc.oneof(tie('flow'), pair(scalar))).map((items) => `[${items.join(', ')}]`),
      few(fc.oneof(pair(tie('flow')), key)).map((items) => `{${items.join(',\n ')}}`),
    ),
    value: fc.oneof(
      { maxDepth: 2 },
      { weight: 3, arbitrary: tie('flow') },
      blockScalar,
      block(pair(tie('value'))),
      block(tie('value').map((item) => `- ${item}`)),
    ),
  };
});

const HEAD =
  'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nanchors: [&a 1, &b two, &k k, &m {a: 1, b: 2, 80: x, "81": z}]\n';
const body = fc.oneof(
  fc.oneof(numberLike, word).map((text) => `value: ${text}`),
  fc.oneof(numberLike, word).map((text) => `value:\n  ${text}: 1`),
  { weight: 4, arbitrary: value.map((text) => `value: ${text}`) },
);
const text = fc
  .tuple(
    oneOf('||\uFEFF|---\n|# note\n---\n|\n'),
    body,
    oneOf(`|\n|\nlast: 1\n|\n...\n|\n---\n|\n--- # note\n${HEAD}|\n...\n---\n\n---\n${HEAD}`),
    oneOf('\n|\n|\r\n'),
  )
  .map(([before, middle, after, lineEnd]) => `${before}${HEAD}${middle}${after}`.replaceAll('\n', lineEnd));

/** Texts of one or two ConfigMaps with an odd `value`. Many are malformed. */
export const generatedTexts = (seed: number, numRuns: number) => fc.sample(text, { seed, numRuns });
