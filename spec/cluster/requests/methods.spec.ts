import { describe, expect, test } from '@jest/globals';
import { isDraft, produce } from 'immer';
import { firstValueFrom } from 'rxjs';
import { failureOf } from '../../support/failures.js';
import { scriptedCluster, Thing, thing, Zone } from '../support/scriptedCluster.js';

const ref = { namespace: 'ns', name: 'a' };
const accepting = () => scriptedCluster((call) => call.reply(thing('a', 2)));

test("no write changes or freezes the caller's objects, or hands them to the transport", async () => {
  const { cluster, calls } = accepting();
  const spec = { list: [{}] };
  const object = thing('a', 1, { metadata: { labels: {}, managedFields: [] }, spec });
  const original = structuredClone(object);
  await cluster.create(Thing, object);
  await cluster.apply(Thing, object, { fieldManager: 'me' });
  await cluster.patch(Thing, object, { spec });
  await cluster.edit(Thing, object, (draft) => (draft.status = spec));
  await cluster.patchStatus(Thing, object, spec);
  expect(object).toEqual(original);
  expect([object, object.metadata, spec, spec.list].some(Object.isFrozen)).toBe(false);
  spec.list.pop();
  for (const { request } of calls) expect(JSON.stringify(request.body)).toContain('"list":[{}]');
});

test.each<[string, (cluster: any) => Promise<unknown>]>([
  ['apply: option "fieldManager" is required', (cluster) => cluster.apply(Thing, thing('a'))],
  [
    'only create takes generateName',
    (cluster) => cluster.apply(Thing, { metadata: { generateName: 'a' } }, { fieldManager: 'me' }),
  ],
  ['get: option "timeout" must be', (cluster) => cluster.get(Thing, ref, { timeout: 0 })],
  ['list: option "limit" is unknown', (cluster) => cluster.list(Thing, { limit: 5 })],
  ['delete: option "propagation" must be', (cluster) => cluster.delete(Thing, ref, { propagation: 'orphan' })],
  ['get: expected a Kind', (cluster) => cluster.get(undefined, ref)],
  ['Expected a Ref or an object', (cluster) => cluster.get(Thing, 'a')],
  ["expected a Zone, but the object's kind is Thing", (cluster) => cluster.delete(Zone, thing('a'))],
  ['expected a merge patch', (cluster) => cluster.patch(Thing, ref, '{}')],
  ['"strategic" is for a merge patch', (cluster) => cluster.patch(Thing, ref, [], { strategic: true })],
  ['with its resourceVersion', (cluster) => cluster.edit(Thing, { metadata: ref }, () => undefined)],
  ['with its resourceVersion', (cluster) => cluster.patchStatus(Thing, ref, {})],
  ['the status must be an object', (cluster) => cluster.patchStatus(Thing, thing('a'))],
  ['the recipe must be a function', (cluster) => cluster.edit(Thing, thing('a'), {})],
  [
    'the recipe must not be async',
    (cluster) => cluster.edit(Thing, thing('a'), async (draft) => (draft.spec = await 1)),
  ],
  ['cannot change metadata.name', (cluster) => cluster.edit(Thing, thing('a'), (draft) => (draft.metadata.name = 'b'))],
])('a bad argument is named, and nothing is sent: %s', async (message, request) => {
  const { cluster, calls } = accepting();
  await expect(request(cluster)).rejects.toThrow(message);
  expect(calls).toEqual([]);
});

test('list gives up when its page token keeps expiring', async () => {
  const { cluster, calls } = scriptedCluster((call) =>
    call.request.query!.continue ? call.refuse(410) : call.page([thing('a')], 1, 'token'),
  );
  await expect(cluster.list(Thing)).rejects.toMatchObject({ code: 410 });
  expect(calls).toHaveLength(4);
});

test('delete does not take every conflict for a later object', async () => {
  const { cluster } = scriptedCluster((call) => call.refuse(409, { message: 'a webhook denied the request' }));
  await expect(cluster.delete(Thing, thing('a'))).rejects.toMatchObject({ code: 409 });
});

describe('edit', () => {
  test("gives the recipe a draft, ignores its result, and leaves immer's own settings alone", async () => {
    const { cluster, calls } = accepting();
    const object = thing('a');
    expect(await cluster.edit(Thing, object, (draft) => (expect(isDraft(draft)).toBe(true), thing('b')))).toBe(object);
    expect(calls).toEqual([]);
    expect(Object.isFrozen(produce({ size: 1 }, (draft) => void draft.size++))).toBe(true);
  });

  test('compares as JSON: undefined is absent, and the order of keys is nothing', async () => {
    const { cluster, calls } = accepting();
    const object = thing('a', 1, { spec: { list: [{ x: 1, y: 2 }], since: '1970-01-01T00:00:00.000Z' } });
    await cluster.edit(
      Thing,
      object,
      (draft) => (draft.spec = { since: new Date(0), list: [{ y: 2, x: 1 }], z: undefined }),
    );
    expect(calls).toEqual([]);
  });

  test("rejects with the recipe's own error", async () => {
    const error = await failureOf(accepting().cluster.edit(Thing, thing('a'), (draft) => draft.spec.size++));
    expect(error.message).toContain("reading 'size'");
  });
});

test('patchStatus sends a removal that a partial object cannot show to be needless', async () => {
  const { cluster, verbs } = scriptedCluster((call) =>
    call.request.verb === 'list' ? call.page([thing('a')]) : call.reply(thing('a')),
  );
  const store = await firstValueFrom(cluster.reflect(Thing, { metadataOnly: true }));
  await cluster.patchStatus(Thing, thing('a'), { note: null });
  expect(verbs()).toBe('list');
  await cluster.patchStatus(Thing, store.get(ref)!, { note: null });
  expect(verbs()).toBe('list patch');
});
