import { expect, test } from '@jest/globals';
import { wireRequestOf } from '../../src/http/wireRequest.js';
import type { ServerSettings } from '../../src/kubeconfig/serverSettings.js';
import { clusterRequestOf } from '../../src/model/request.js';

function appliedText(body: object): string | undefined {
  const sender = { cluster: 'test', userAgent: 'test' };
  const request = clusterRequestOf({ verb: 'patch', patchType: 'apply', path: '/things/a', body }, sender);
  return wireRequestOf(request, { url: new URL('https://127.0.0.1') } as ServerSettings).body?.toString();
}

test.each([
  ['letters', 'k', 'k'],
  ['quotes', '"', '\\"'],
  ['backslashes', '\\', '\\\\'],
  ['characters that YAML wants escaped', '\x85', '\\u0085'],
])('a key of %s gets a "?" in an apply only when its text is over 1,024 characters', (_, character, written) => {
  const most = Math.floor(1022 / written.length);
  const textWith = (count: number) => appliedText({ 'a\\': 1, [character.repeat(count)]: 2 });
  expect(textWith(most)).toBe(`{"a\\\\":1,"${written.repeat(most)}":2}`);
  expect(textWith(most + 1)).toBe(`{"a\\\\":1,? "${written.repeat(most + 1)}":2}`);
});

test('a long value is written as it is', () => {
  const body = { data: 'v'.repeat(2000) };
  expect(appliedText(body)).toBe(JSON.stringify(body));
});
