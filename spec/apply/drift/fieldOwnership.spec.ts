import { expect, test } from '@jest/globals';
import { ownsAllFields } from '../../../src/apply/drift/fieldOwnership.js';
import { mergedWithout } from '../../../src/apply/drift/extraParts.js';

/** A Service with `count` ports, whose manifest leaves out their protocol and counts how often a port is read. */
function service(count: number) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const owned = numbers.map((port) => [`k:{"port":${port},"protocol":"TCP"}`, { '.': {}, 'f:port': {} }]);
  const fieldsV1 = { 'f:spec': { 'f:ports': Object.fromEntries(owned) } };
  const head = { apiVersion: 'v1', kind: 'Service' };
  const live: any = {
    ...head,
    metadata: { name: 'a', managedFields: [{ manager: 'me', operation: 'Apply', apiVersion: 'v1', fieldsV1 }] },
    spec: { ports: numbers.map((port) => ({ port, protocol: 'TCP' })) },
  };
  const seen = { reads: 0 };
  const counting = (port: number) =>
    Object.defineProperty({}, 'port', { enumerable: true, get: () => (seen.reads++, port) });
  const wanted: any = { ...head, metadata: { name: 'a' }, spec: { ports: numbers.map(counting) } };
  return { live, wanted, seen };
}

test('the drift check reads each port of a manifest a few times, however many there are', () => {
  const { live, wanted, seen } = service(1000);
  live.metadata.managedFields[0].fieldsV1['f:metadata'] = {};
  expect(ownsAllFields(live, 'me', wanted)).toBe(true);
  expect(seen.reads).toBeLessThan(10_000);
});

test('so does the merge for a takeover, in whatever order they are', () => {
  const { live, wanted, seen } = service(1000);
  wanted.spec.ports.reverse();
  expect(mergedWithout({ object: live, fieldManager: 'me', wanted }, [])).toHaveProperty('spec', live.spec);
  expect(seen.reads).toBeLessThan(10_000);
});
