import { expect, it } from '@jest/globals';
import * as z from 'zod';
import { compareQuantities } from 'rxkube';
import { customKind, openApi } from 'rxkube/crd';
import * as schemas from 'rxkube/schemas';
import { samples } from './samples.js';

it('exports a schema for each sample, and the two functions that go with them', () => {
  expect(Object.keys(schemas).sort()).toEqual([...Object.keys(samples), 'compareQuantities', 'openApi'].sort());
  expect(schemas).toMatchObject({ compareQuantities, openApi });
});

// Only the server looks for items with the same key.
const parsed = Object.entries(samples).filter(([name]) => name !== 'podSpec');

it.each(parsed)("gives the server's verdict in zod's own parse: %s", (name, { good, bad }) => {
  expect(schemas[name].parse(good)).toEqual(good);
  expect(schemas[name].safeParse(bad).success).toBe(false);
});

it('refuses a default that the schema does not accept, and names its field', () => {
  const spec = z.object({ resources: schemas.resourceRequirements.default({ limits: { memory: '1GB' } }) });
  const names = { group: 'example.com', version: 'v1', kind: 'App', plural: 'apps', namespaced: true };
  expect(() => customKind({ ...names, spec })).toThrow('App.spec.resources: its default is not valid: limits: memory');
});
