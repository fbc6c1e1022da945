// What kubectl makes of each text. The unit spec holds parseManifests to these, and the integration spec kubectl.

export const object = (name: string, fields = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  ...fields,
});
export const yaml = (name: string, rest = '') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
export const json = (name: string, rest = '') => `${JSON.stringify(object(name)).slice(0, -1)}${rest}}`;
export const list = (kind: string, ...items: string[]) => `{"apiVersion":"v1","kind":"${kind}","items":[${items}]}`;

const VALUES: [text: string, value: unknown][] = [
  ['[y, Y, yes, Yes, YES, on, On, ON, true, True, TRUE]', Array(11).fill(true)],
  ['[n, N, no, No, NO, off, Off, OFF, false, False, FALSE]', Array(11).fill(false)],
  [`[yEs, tRUE, "yes", 'no', nULL, =, <<]`, ['yEs', 'tRUE', 'yes', 'no', 'nULL', '=', '<<']],
  ['[~, null, Null, NULL]', [null, null, null, null]],
  ['', null],
  ['[0644, 0o17, 0O17, -017, 0x1F, 0X1f, 0b101, -0b11, 0b-11, +7, -0]', [420, 15, 15, -15, 31, 31, 5, -3, -3, 7, 0]],
  ['[1_000, 1__0_, 0x_f, 1_0.5, .5_0, _1, ._5]', [1000, 10, 15, 10.5, 0.5, '_1', '._5']],
  ['[1e3, 1E-2, 1., .5, -.5, 1.10, 08, 0189, -0.0, 12e03]', [1000, 0.01, 1, 0.5, -0.5, 1.1, 8, 189, 0, 12000]],
  ['[1e999, 1e, 0x, 0o8, 1.2.3, 500m, inf, NaN]', ['1e999', '1e', '0x', '0o8', '1.2.3', '500m', 'inf', 'NaN']],
  ['[1:30, 190:20:30.15, 80:80]', ['1:30', '190:20:30.15', '80:80']],
  [
    '[2001-12-14, 2001-12-14T21:59:43.10Z, !!timestamp 2001-1-2]',
    ['2001-12-14', '2001-12-14T21:59:43.10Z', '2001-1-2'],
  ],
  ['[9007199254740991, 9007199254740992, 1000000000000000000]', [2 ** 53 - 1, 2 ** 53, 1e18]],
  ['[18446744073709551615, 1e30, 0x10000000000000000]', [2 ** 64, 1e30, '0x10000000000000000']],
  [
    '{yes: a, n: b, 0x10: c, 010: d, 9007199254740993: e}',
    { true: 'a', false: 'b', 16: 'c', 8: 'd', '9007199254740993': 'e' },
  ],
  [
    '{1.0: a, 1e6: b, 3.14159265: c, .inf: d, 1e-5: e}',
    { 1: 'a', '1e+06': 'b', '3.1415927': 'c', '.inf': 'd', '1e-05': 'e' },
  ],
  ['{a: {b: 1}, a: {c: 2}}', { a: { c: 2 } }],
  [
    '{__proto__: {a: 1}, constructor: 2, toString: 3}',
    JSON.parse('{"__proto__":{"a":1},"constructor":2,"toString":3}'),
  ],
  ['{<<: {a: 1, b: 1, "80": 1}, a: 2, "80": 2}', { a: 2, b: 1, 80: 2 }],
  ['{a: 2, <<: {a: 1}}', { a: 1 }],
  ['{<<: [{a: 1}, {a: 2, b: 2}], !!merge <<: {c: 3}}', { a: 1, b: 2, c: 3 }],
  // yq writes the tag of each merge key.
  ['\n- &a\n  b: 1\n- &c\n  !!merge <<: *a\n- *c', [{ b: 1 }, { b: 1 }, { b: 1 }]],
  ['\n  a: |\n    !!merge <<: *b\n  "!!merge <<": 1', { a: '!!merge <<: *b\n', '!!merge <<': 1 }],
  ['"_\\uFDD0 \\uFDD1"', '_\uFDD0 \uFDD1'],
  ['[&__proto__ {<<: {__proto__: 1}}, *__proto__]', JSON.parse('[{"__proto__":1},{"__proto__":1}]')],
  ['{"<<": {a: 1}}', { '<<': { a: 1 } }],
  [
    '[&a {b: on}, *a, {<<: *a}, &a no, *a, {*a : 1}]',
    [{ b: true }, { b: true }, { b: true }, false, false, { false: 1 }],
  ],
  ['[&a [&a 1], *a]', [[1], 1]],
  ['[!!str 1, !!int "0x10", !!float 1, !!bool "yes", !!null ~, !!str ]', ['1', 16, 1, true, null, '']],
  ['[! 1, !own 1, !own {a: 1}, !!set {a}, !!omap [a: 1]]', ['1', '1', { a: 1 }, { a: null }, [{ a: 1 }]]],
  ['!!binary |\n  R3LDvM\n  OfZQ==', 'Grüße'],
  ['!!binary\n  |\n  aGk=', 'hi'],
  ['!!str\n  1', '1'],
  ["|\n  yes\n  -\n  \\' [a:, -]\n", "yes\n-\n\\' [a:, -]\n"],
  ['|\n  - -\n  - a\n  ---\n  ...\n', '- -\n- a\n---\n...\n'],
  ['|\n  no final line break', 'no final line break\n'],
  ['>-\n  a\n  b\n\n  c\n', 'a b\nc'],
  [
    `["it\\'s", "\\\\'", 'a\\', "\\x41\\u00e9\\U0001F600\\uFFFD", "a\u2028b"]`,
    ["it's", "\\'", 'a\\', 'Aé😀\uFFFD', 'a\u2028b'],
  ],
  ['"a\\\n  b\\\n\n  c"', 'ab\nc'],
  ['[a:, -, {b:1}, {"c":1, "d":}]', ['a:', '-', { 'b:1': null }, { c: 1, d: null }]],
  ['\n- args:\n  -\n- - # none\n- b', [{ args: [null] }, [null], 'b']],
  ['\n-\n  - a\n-\n- b', [['a'], null, 'b']],
  ['\ta\tb\t# note', 'a\tb'],
];

const [a, b] = [object('a'), object('b')];
const two = `${yaml('a', 'text: |\n  x\n  y\n')}---\n${yaml('b')}`;
const twoObjects = [object('a', { text: 'x\ny\n' }), b];

export const ACCEPTED: [name: string, text: string, objects: object[]][] = [
  ...VALUES.map(([text, value]): (typeof ACCEPTED)[number] => [
    `the value ${JSON.stringify(text)}`,
    yaml('a', `value: ${text}`),
    [object('a', { value })],
  ]),
  ['two documents', two, twoObjects],
  ['Windows line ends', two.replaceAll('\n', '\r\n'), twoObjects],
  ['line ends that were converted twice', two.replaceAll('\n', '\r\r\n'), twoObjects],
  ['joined files with byte order marks', `\uFEFF${yaml('a')}---\n\uFEFF---\n${yaml('b')}`, [a, b]],
  ['empty documents', `# top\n---\n---\n${yaml('a')}---\n# note\n---\nnull\n---\n\n---`, [a]],
  ['comments and blanks after a separator', `--- \t\n${yaml('a')}---# note\n${yaml('b')}`, [a, b]],
  ['the ends of documents', `${yaml('a')}...\n---\n${yaml('b')}...\n# note\n`, [a, b]],
  ['an indented document', yaml('a').replace(/^/gm, '  '), [a]],
  ['a wrong encoding in a comment', yaml('a', '# caf\uFFFD'), [a]],
  ['the same kind twice', yaml('a', 'kind: ConfigMap'), [a]],
  ['no metadata', 'apiVersion: v1\nkind: ConfigMap', [{ ...a, metadata: {} }]],
  ['JSON with tabs and a byte order mark', `\uFEFF${JSON.stringify(a, null, '\t')}`, [a]],
  ['JSON objects in a row', `${json('a')}${json('b')}\r\n ${json('a')}\n`, [a, b, a]],
  ['JSON between separators', `---\n${json('a')}\n---\n${json('b')}`, [a, b]],
  [
    'what JSON has and YAML has not',
    json('a', ',"v":0,"v"\n:["\\/\\ud83d\\ude00\\ud83d}\\"\\\\", " \u2028\u0085\u007f", 1E3, -0],"<<":{}'),
    [object('a', { v: ['/😀\uFFFD}"\\', ' \u2028\u0085\u007f', 1000, 0], '<<': {} })],
  ],
  ['a List', list('List', json('a'), json('b')), [a, b]],
  ['a List with no apiVersion', `kind: List\nitems:\n- ${json('a')}`, [a]],
  ['empty Lists', `---\n${list('List')}\n---\napiVersion: v1\nkind: List\nitems:\n`, []],
  ['a typed list', list('ConfigMapList', '{"metadata":{"name":"a"}}', json('b')), [a, b]],
  ['objects in the items of any kind', list('ConfigMap', json('a')), [a]],
];

/** kubectl refuses these too. */
export const REFUSED: [name: string, text: string, message: string][] = [
  ['no kind', `${yaml('a')}---\n# note\n\napiVersion: v1\n`, 'document 2, line 8: the object has no kind'],
  ['an empty mapping', '---\n---\n{}', 'document 2, line 3: the object has no apiVersion and no kind'],
  ['JSON with no kind', `${json('a')}\n\n{"apiVersion":\n"v1"}`, 'document 2, line 3: the object has no kind'],
  ['a kind that is a number', 'apiVersion: v1\nkind: 1', 'line 2: kind must be a string'],
  ['a name that is a number', yaml('123'), 'line 4: metadata.name must be a string'],
  [
    'a label that is true',
    yaml('a', '  labels:\n    b: yes'),
    'line 6: each value of metadata.labels must be a string',
  ],
  ['labels in a list', yaml('a', '  labels: [b]'), 'line 5: metadata.labels must be a mapping'],
  ['items that are no list', 'apiVersion: v1\nkind: List\nitems: 1', 'line 3: the items of a List must be a list'],
  ['a bare list', `[${json('a')}]`, 'line 1: expected an object with apiVersion and kind, but found a list'],
  ['junk after JSON', `${json('a')}\njunk`, 'document 2, line 2: expected an object'],
  ['junk after YAML', yaml('a', 'junk\n'), 'document 1, line 5: not valid YAML or JSON'],
  ['a key with no colon', yaml('a', 'v 1\n\nw: 2\n'), 'line 5: not valid YAML or JSON: a key has no ": " after it'],
  ['an unclosed quote', yaml('a', 'v: "b\nw: 1\nx: 2\n'), 'line 5: not valid YAML or JSON: a quote is not closed'],
  ['an unclosed single quote', yaml('a', "v:\n- 'b\n- c\n"), 'line 6: not valid YAML or JSON: a quote is not closed'],
  ['an unclosed quote above another', yaml('a', 'v: "b\nw: 1\nx: "c"\n'), 'line 5: not valid YAML or JSON: a quote is'],
  [
    'an unclosed quote above an empty string',
    yaml('a', 'v:\n- "b\n- ""\n- "c"'),
    'line 6: not valid YAML or JSON: a quote',
  ],
  [
    'a fault below a string of two lines',
    yaml('a', 'v: "b\n  c"\nw 1\nx: 2'),
    'line 7: not valid YAML or JSON: a key has',
  ],
  ['a schedule that starts with *', yaml('a', 'schedule: */5 * * * *'), 'a string that starts with * needs quotes'],
  ['a bare *', yaml('a', 'verbs: [*]'), 'a string that starts with * needs quotes'],
  ['a colon in a value', yaml('a', 'v: Note: b'), 'a string that holds ": " needs quotes'],
  ['a value that starts with @', yaml('a', 'schedule: @daily'), 'a string that starts with @, % or ` needs quotes'],
  ['an item that starts with %', yaml('a', 'v:\n- %s'), 'a string that starts with @, % or ` needs quotes'],
  ['YAML after two JSON objects', `${json('a')}${json('b')}\n${yaml('c')}`, 'document 3, line 2: only JSON may follow'],
  ['broken JSON after two objects', `${json('a')}${json('b')}\n{\n"a": 1\n"b": 2}`, 'document 3, line 4: not valid'],
  ['JSON that is cut off', '{\n"kind": "Pod",\n', 'document 1, line 2: not valid YAML or JSON: unexpected end'],
  ['a JSON number out of range', json('a', ',\n"v":1e999'), 'line 2: a number is too large'],
  ['text after a separator', `${yaml('a')}--- ${json('b')}`, 'document 2, line 5: only a comment may follow "---"'],
  ['a directive', `%YAML 1.1\n---\n${yaml('a')}`, 'document 1, line 1: kubectl takes no directives'],
  ['a tab as indentation', yaml('a', 'data:\n\tb: c'), 'line 6: not valid YAML or JSON: tab characters'],
  ['a Markdown fence', `\`\`\`yaml\n${yaml('a')}\`\`\``, 'there is a Markdown fence'],
  ['a no-break space', yaml('a').replace(' ', '\u00A0'), 'there is a no-break space'],
  ['a comment of JavaScript', '{\n// note\n"kind": "Pod"}', 'a comment must start with #'],
  ['a template', yaml('a', 'v: {{ .Values.v }}'), 'line 5: a key is a list or a mapping: is this a template'],
  ['a control character', yaml('a', '\u001A'), 'line 5: there is a control character'],
  ['infinity', yaml('a', 'v:\n- 1\n- -.inf'), 'line 7: JSON cannot hold .inf or .nan'],
  ['not a number', yaml('a', 'v: .nan'), 'line 5: JSON cannot hold .inf or .nan'],
  ['a null key', yaml('a', '~: 1'), 'line 5: a key is null'],
  ['a merge of a number', yaml('a', '<<: 1'), 'line 5: the merge key "<<" takes a mapping'],
  ['a string that looks like an anchor', yaml('a', 'v: &a$b'), 'line 5: a string that starts with & needs quotes'],
  ['a wrong tag', yaml('a', 'v: !!int 1.5'), 'line 5: a value does not fit its tag !!int'],
  ['bad base64', yaml('a', 'v: !!binary a-b'), 'line 5: a value with the tag !!binary must be the base64'],
  ['an alias inside its anchor', yaml('a', 'v: &v\n  w: *v'), 'line 6: an alias is inside the value that it names'],
  [
    "another document's anchor",
    `${yaml('&a a')}---\n${yaml('*a')}`,
    'document 2, line 9: not valid YAML or JSON: unidentified alias',
  ],
];
