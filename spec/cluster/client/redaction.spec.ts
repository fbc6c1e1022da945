import { expect, test } from '@jest/globals';
import { withoutSecrets } from '../../../src/cluster/client/redaction.js';
import { ConfigMap, Secret } from '../../../src/kinds/index.js';
import { pathOf } from '../../../src/model/paths.js';

const shown = (message: string, body: unknown, kind: any = Secret) =>
  withoutSecrets(
    { message, details: { causes: [{ message }] } },
    { path: pathOf({ kind, namespace: 'ns', name: 'a' }), body },
  );

test.each([
  ['as it was sent', 'bad value hunter2!', { stringData: { key: 'hunter2' } }, 'bad value [redacted]!'],
  ['encoded', 'got aHVudGVyMg==', { stringData: { key: 'hunter2' } }, 'got [redacted]'],
  ['decoded', 'got hunter2', { data: { key: 'aHVudGVyMg==' } }, 'got [redacted]'],
  ['escaped', 'got "one\\ntwo"', { stringData: { key: 'one\ntwo' } }, 'got "[redacted]"'],
  [
    'from a JSON patch',
    'got hunter2',
    [{ op: 'add', path: '/stringData', value: { key: 'hunter2' } }],
    'got [redacted]',
  ],
  ['inside a quoted object', 'Invalid value: "{\\"data\\":1}": bad', {}, 'Invalid value: [redacted]: bad'],
  ['that is short, and no word that holds it', 'invalid "id"', { stringData: { key: 'id' } }, 'invalid "[redacted]"'],
])('a value %s is hidden in the message and its causes', (_, echoed, body, message) => {
  expect(shown(echoed, body)).toEqual({ message, details: { causes: [{ message }] } });
});

test("another kind's message stays whole", () => {
  expect(shown('got hunter2', { data: { key: 'hunter2' } }, ConfigMap).message).toBe('got hunter2');
});
