import { expect, test } from '@jest/globals';
import * as kinds from '../../../src/kinds/index.js';
import { probe } from '../../../src/testing/controlPlane/probe.js';
import { usePlane } from '../support/plane.js';

const plane = usePlane();
const get = async (path) => JSON.parse((await probe(plane, path)).body);
const sorted = (list) => list.toSorted((a, b) => (a.apiVersion + a.kind).localeCompare(b.apiVersion + b.kind));

test('the built-in kinds are exactly those that the server serves, each in its preferred version', async () => {
  const { groups } = await get('/apis');
  const paths = ['/api/v1', ...groups.map((group) => `/apis/${group.preferredVersion.groupVersion}`)];
  const served = (await Promise.all(paths.map(get))).flatMap(({ groupVersion, resources }) =>
    resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ kind, name, namespaced }) => ({ apiVersion: groupVersion, kind, plural: name, namespaced })),
  );

  expect(sorted(Object.values(kinds))).toEqual(sorted(served));
});

test('each kind is exported under its own name, but for the older Event', () => {
  const renamed = Object.entries(kinds).filter(([name, { kind }]) => name !== kind);

  expect(renamed).toEqual([['CoreEvent', expect.objectContaining({ apiVersion: 'v1', kind: 'Event' })]]);
});
