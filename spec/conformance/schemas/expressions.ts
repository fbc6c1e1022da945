import { integer, intOrString, listOf, mapOf, rules, struct, text, type Case } from './parts.js';

const formatted = (format: string) => ({ ...text, format });
const fields = {
  count: [integer, 7],
  ratio: [{ type: 'number' }, 2],
  port: [intOrString, 80],
  share: [intOrString, '50%'],
  wait: [formatted('duration'), '1h30m'],
  days: [formatted('duration'), '2 days'],
  at: [formatted('date-time'), '2030-01-02T03:04:05+01:00'],
  day: [formatted('date'), '2030-01-02'],
  blob: [formatted('byte'), 'aGk='],
  namespace: [text, 'a'],
  'x-y.z/w__v': [text, 'b'],
  nothing: [{ ...text, nullable: true }, null],
  absent: [struct({ inner: text }), undefined],
  nested: [struct({ inner: text }), { inner: 'c' }],
  numbers: [listOf(integer), [1, 2, 2]],
  labels: [mapOf(text), { 'a-b': 'c' }],
} as const;

/** What each shows, and an expression that is true. */
// prettier-ignore
const TRUTHS: [string, string][] = [
  ['an integer divides as one', 'self.count / 2 == 3 && type(self.count) == int'],
  ['a whole number is a double', 'self.ratio / 4.0 == 0.5'],
  ['an int-or-string has the type of its value', 'type(self.port) == int && type(self.share) == string'],
  ['a duration is one', "self.wait == duration('90m') && self.days > duration('47h')"],
  ['a date and a time are timestamps', "self.at - self.day == duration('2h4m5s') && self.at.getFullYear() == 2030"],
  ['base64 is bytes', "self.blob == b'hi'"],
  ['property names are escaped', "self.__namespace__ == 'a' && self.x__dash__y__dot__z__slash__w__underscores__v == 'b'"],
  ['the keys of a map are not', "self.labels['a-b'] == 'c' && 'a-b' in self.labels"],
  ['a null field is absent', '!has(self.nothing) && has(self.nested.inner)'],
  ['an error gives way to the other operand', "self.absent.inner == 'a' || true"],
  ['optional fields', "self.?absent.inner.orValue('d') == 'd' && self.?nested.?inner.value() == 'c' && !self.?absent.hasValue()"],
  ['optional items', "self.labels[?'a-b'].value() == 'c' && self.numbers[?self.numbers[1] + 1].or(optional.of(0)).value() == 0"],
  ['mapping an optional', 'self.?count.optMap(n, n + 1).value() == 8 && !self.?count.optFlatMap(n, self.?absent).hasValue()'],
  ['a literal is not syntax', `'a.?b[?'.size() == 6 && r'\\' + "]" == '\\\\]'`],
  ['macros', 'self.numbers.all(n, n > 0) && self.numbers.exists_one(n, n == 1) && self.numbers.filter(n, n > 1).map(n, n * 2) == [4, 4]'],
  ['macros with two variables', "self.numbers.all(i, n, n >= i) && self.labels.exists(k, v, v == 'c') && self.numbers.transformList(i, n, i + n) == [1, 3, 4]"],
  ['lists', 'self.numbers.isSorted() && self.numbers.sum() == 5 && self.numbers.min() == 1 && self.numbers.max() == 2'],
  ['places in lists', 'self.numbers.indexOf(2) == 1 && self.numbers.lastIndexOf(2) == 2 && self.numbers.indexOf(9) == -1'],
  ['sets', 'sets.contains(self.numbers, [2]) && sets.equivalent(self.numbers, [2, 1]) && !sets.intersects(self.numbers, [3])'],
  ['strings', "'A,b'.lowerAscii().split(',')[0] == 'a' && 'abc'.indexOf('c') == 2 && '%d'.format([1]) == '1'"],
  ['texts convert to numbers', "int('-07') == -7 && uint('7') == 7u && double('.5e1') == 5.0 && double('-inf') < 0.0 && int(2.5) == 2"],
  ['patterns', "'a1b22'.find('[0-9]+') == '1' && 'a1b22'.findAll('[[:digit:]]+') == ['1', '22'] && 'a1b2'.findAll('[0-9]', 1) == ['1'] && 'A'.matches('(?i)a')"],
  ['quantities compare', "quantity('1Gi') == quantity('1024Mi') && quantity('1G').isLessThan(quantity('1Gi')) && quantity('2').compareTo(quantity('500m')) == 1"],
  ['quantities add', "quantity('1k').add(1).sub(quantity('2')).asInteger() == 999 && !quantity('1m').isInteger() && quantity('500m').asApproximateFloat() == 0.5"],
  ['what is a quantity', "isQuantity('1e3') && !isQuantity('1GB') && sign(quantity('-1')) == -1"],
  ['what is an address', "isIP('::1') && !isIP('01.2.3.4') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%a') && !ip.isCanonical('2001:DB8::1')"],
  ['addresses', "ip('::1').family() == 6 && ip('127.0.0.2').isLoopback() && ip('0.0.0.0').isUnspecified() && ip('fe80::1').isLinkLocalUnicast()"],
  ['ranges', "cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsCIDR('10.0.0.0/7') && cidr('::1/128').prefixLength() == 128 && cidr('10.0.0.1/8').ip() == ip('10.0.0.1') && !isCIDR('10.0.0.0/33')"],
  ['what is a URL', "isURL('/a') && isURL('https://a:1/b') && !isURL('example.com') && !isURL('https://a b') && !isURL('https://a:b')"],
  ['URLs', "[url('https://a:443/b c?d=1&d=2')].all(u, u.getScheme() == 'https' && u.getHost() == 'a:443' && u.getHostname() == 'a' && u.getPort() == '443' && u.getEscapedPath() == '/b%20c' && u.getQuery()['d'] == ['1', '2'])"],
  ['named formats', "!format.dns1123Label().validate('a').hasValue() && format.named('labelValue').value().validate('a b').hasValue()"],
];

const column = (index: number) => Object.fromEntries(Object.entries(fields).map(([key, pair]) => [key, pair[index]]));

/** Each rule is the negation of its truth, so that a server that skips it fails the test. */
export const EXPRESSIONS: Case[] = TRUTHS.map(([rule, truth]) => ({
  rule,
  schema: struct(column(0), rules({ rule: `!(${truth})`, message: 'true', reason: 'FieldValueForbidden' })),
  value: column(1),
  causes: ['$: Forbidden: true'],
}));
