import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { aSelector, matches, selectorText } from '../../../src/model/selectors/labelSelector.js';

const labels = { app: 'web', 'example.com/tier': 'front', size: '10', empty: '' };
const expression = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

describe('matches', () => {
  it.each<[any, boolean]>([
    ['', true],
    ['app=web', true],
    ['app==web', true],
    [' app = web , example.com/tier = front ', true],
    ['app=web,size=9', false],
    ['app!=web', false],
    ['absent!=web', true],
    ['empty=', true],
    ['absent=', false],
    ['app in (db, web),size', true],
    ['app in(db)', false],
    ['app notin (db,web)', false],
    ['absent notin (db)', true],
    ['empty', true],
    ['!empty', false],
    ['! absent', true],
    ['size>9', true],
    ['size>10', false],
    ['size<11', true],
    ['app<11', false],
    ['absent<11', false],
    ['constructor', false],
    [{}, true],
    [{ app: 'web', size: '10' }, true],
    [{ app: 'db' }, false],
    [{ matchLabels: {} }, true],
    [{ matchLabels: null, matchExpressions: null }, true],
    [{ matchLabels: { app: 'web' }, ...expression('size', 'DoesNotExist') }, false],
    [expression('app', 'In', ['db', 'web']), true],
    [expression('app', 'NotIn', ['web']), false],
    [expression('app', 'Exists'), true],
  ])('%j: %s', (selector, result) => expect(matches(selector, labels)).toBe(result));

  it('takes an object without labels to have none', () => {
    expect([matches('!app', undefined), matches('app', undefined)]).toEqual([true, false]);
  });

  it('reads matchLabels with a string value as a label of that name', () => {
    expect(matches({ matchLabels: 'x' }, { matchLabels: 'x' })).toBe(true);
  });

  it.each<[any, string]>([
    ['app=web,', 'Cannot read "" in the label selector "app=web,"'],
    ['app in web', 'Cannot read "app in web"'],
    ['app in (web', 'Cannot read'],
    ['!app=web', 'Cannot read'],
    ['app=we b', '"we b" is not a valid value for label "app"'],
    ['size>big', '"big" is not a valid number'],
    ['a/b/c', 'is not a valid label key'],
    ['Example.com/a', 'is not a valid label key'],
    ['a'.repeat(64), 'is not a valid label key'],
    [{ app: 'web,other=x' }, 'is not a valid value'],
    [{ app: 'web\n' }, 'is not a valid value'],
    [{ app: undefined }, 'is not a valid value'],
    [{ 'a,b': 'c' }, 'is not a valid label key'],
    [{ matchLabels: {}, app: 'web' }, 'not "app"'],
    [{ matchLabels: [] }, 'matchLabels must be a map'],
    [{ matchExpressions: {} }, 'matchExpressions must be an array'],
    [expression('app', 'Equals', ['web']), 'not "Equals"'],
    [expression('app', 'In', []), 'needs at least one value'],
    [expression('app', 'In', 'web'), 'must be an array'],
    [expression('app', 'Exists', ['web']), 'takes no values'],
    [undefined, 'A label selector must be'],
    [['app'], 'A label selector must be'],
  ])('refuses %j', (selector, cause) => expect(() => matches(selector, labels)).toThrow(cause));
});

describe('selectorText', () => {
  it('is the same for every way to write one selector', () => {
    const forms = ['b in (y,x,x), a==1, a=1', { matchLabels: { a: '1' }, ...expression('b', 'In', ['x', 'y']) }];
    expect(forms.map(selectorText)).toEqual(['a=1,b in (x,y)', 'a=1,b in (x,y)']);
  });

  it('selects what the selector does', () => {
    const aKey = fc.constantFrom('a', 'in', 'example.com/b');
    const aValue = fc.constantFrom('', 'x', 'notin');
    const anExpression = fc.oneof(
      fc.record({ key: aKey, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(aValue, { minLength: 1 }) }),
      fc.record({ key: aKey, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    );
    fc.assert(
      fc.property(fc.array(anExpression, { maxLength: 3 }), fc.dictionary(aKey, aValue), (matchExpressions, given) => {
        expect(matches(selectorText({ matchExpressions }), given)).toBe(matches({ matchExpressions }, given));
      }),
      { seed: 20260105, numRuns: 300 },
    );
  });
});

it('aSelector puts the name of the option before the cause', () => {
  expect(() => aSelector('a b', 'watch: option "labelSelector"')).toThrow(
    /^watch: option "labelSelector": Cannot read/,
  );
});

it.each<any>([new Map([['app', 'web']]), { matchLabels: new Map([['app', 'web']]) }])(
  'a Map is refused, rather than taken for an empty selector that matches everything',
  (selector) => expect(() => matches(selector, {})).toThrow('must be an object, not an instance of Map'),
);
