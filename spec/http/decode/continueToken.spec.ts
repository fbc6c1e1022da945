import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { continueTokenIn } from '../../../src/http/decode/continueToken.js';
import { parseJson } from '../../../src/http/decode/parseJson.js';
import { damaged, objectsWithSpecs, singleFaultsOf, spelled } from '../support/jsonTexts.js';

const builtIn = (items: string, more = ',"continue":"ey-_0"') =>
  `{"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"7"${more}},"items":[${items}]}\n`;
const custom = (items: string, more = '"continue":"ey-_0","remainingItemCount":3') =>
  `{"apiVersion":"a.b/v1","items":[${items}],"kind":"ThingList","metadata":{${more},"resourceVersion":"7"}}\n`;
const tokenIn = (text: string) => continueTokenIn(Buffer.from(text));

/** Checks that a token which is found in valid JSON is the one that JSON.parse gives, and says whether one was. */
function agrees(text: string): boolean {
  const [token, list] = [tokenIn(text), parseJson(text) as any];
  if (token === undefined || list === undefined) return false;
  expect(token).toBe(list.metadata.continue);
  return true;
}

test.each([builtIn, custom])('finds the token of a page of any size: %p', (listOf) => {
  expect([listOf(''), listOf(JSON.stringify('é'.repeat(10_000)))].map(tokenIn)).toEqual(['ey-_0', 'ey-_0']);
});

test.each([
  ['the last page of a built-in kind', builtIn('', '')],
  ['the last page of a custom resource', custom('', '"continue":""')],
  [
    "a last page whose objects hold another list's text",
    builtIn([builtIn(''), custom('')].join().replaceAll('\n', ''), ''),
  ],
  ['a token with an escape', builtIn('', ',"continue":"a\\u0062"')],
  ['an indented page', JSON.stringify(JSON.parse(builtIn('')), null, 2)],
])('finds none in %s', (_, text) => {
  expect(tokenIn(text)).toBeUndefined();
});

test('a token is the one that JSON.parse gives, whatever the objects and the damage', () => {
  const pages = fc
    .tuple(fc.constantFrom(builtIn, custom), spelled(objectsWithSpecs))
    .map(([listOf, item]) => listOf(item));
  fc.assert(fc.property(pages, agrees), { seed: 6, numRuns: 200 });
  fc.assert(
    fc.property(damaged(pages), (text) => void agrees(text)),
    { seed: 6, numRuns: 400 },
  );
  expect(
    [builtIn('{}'), custom('{}')].flatMap((text) => [...singleFaultsOf(text)]).filter(agrees).length,
  ).toBeGreaterThan(100);
});
