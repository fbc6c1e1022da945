import { expect, test } from '@jest/globals';
import { fieldSelectorText } from '../../../src/model/selectors/fieldSelector.js';

test.each<[any, string]>([
  ['', ''],
  ['b!=2, a==1,a=1', 'a=1,b!=2'],
  ['spec.nodeName=', 'spec.nodeName='],
  ['a=x\\,y\\=z\\\\,b=2', 'a=x\\,y\\=z\\\\,b=2'],
  [{ b: '2', a: 'x,y=z\\' }, 'a=x\\,y\\=z\\\\,b=2'],
])('%j is sent as %j', (selector, text) => {
  expect(fieldSelectorText(selector)).toBe(text);
});

test.each<any>(['a', '=1', 'a=1=2', 'a=\\x', 'a=1\\', { 'a=1,b': '2' }, { a: 1 }, { a: undefined }])(
  '%j is refused',
  (selector) => {
    expect(() => fieldSelectorText(selector)).toThrow(TypeError);
  },
);
