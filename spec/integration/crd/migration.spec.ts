import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { setTimeout as sleep } from 'node:timers/promises';
import { defer, from, switchMap } from 'rxjs';
import { connect, request } from 'rxkube';
import { installCrds, migrateStorage } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import { backupsIn } from '../../crd/backups.js';
import { failureOf } from '../../support/failures.js';
import { definitionOf, startConversionServer } from '../support/conversionServer.js';
import { eventually, usePlane } from '../support/plane.js';

// Its own, since it compacts history. Without the watch cache, a page token expires with that history.
const plane = usePlane({ apiServerFlags: ['--etcd-compaction-interval=1s', '--watch-cache=false'] });
let webhook, cluster;
beforeAll(async () => void (webhook = await startConversionServer((cluster = plane.cluster))));
afterAll(() => webhook.close());
const clients = [];
afterEach(() => clients.splice(0).forEach((client) => client.close()));

const quick = { settleDelay: 1_000 };
const at = (name) => ({ namespace: 'default', name });
const apply = (kind, name, spec, fieldManager = 'a') =>
  cluster.apply(kind, { metadata: at(name), spec }, { fieldManager });
const storedVersionsOf = async (kind) =>
  (await cluster.get(CustomResourceDefinition, definitionOf(kind))).status.storedVersions;
const entriesOf = async (kind, name) =>
  (await cluster.get(kind, at(name), { keepManagedFields: true })).metadata.managedFields;

let groups = 0;
/** Objects `b0`, `b1`, … that were stored and applied as v1, of a kind that now stores v2. */
async function movedKind(objects, { options = {}, prepare = async (_kinds) => undefined } = {}) {
  const kinds = backupsIn(`g${++groups}.example.com`, options);
  await webhook.install(kinds.V1, kinds.V2);
  for (let index = 0; index < objects; index++) await apply(kinds.V1, `b${index}`, { copies: index, note: 'hi' });
  await prepare(kinds);
  await webhook.install(kinds.Stored2, kinds.Old1);
  return kinds;
}

/** A client that awaits `before` each request, and notes the requests and the codes of their replies. */
function clientWith(before = async (_request) => undefined) {
  const [requests, codes] = [[], []];
  const step = (request, next) =>
    defer(() => from(before(request))).pipe(
      switchMap(() => (requests.push(request), next(request))),
      switchMap((reply) => (codes.push(reply.code), [reply])),
    );
  clients.push(connect({ kubeConfig: plane.kubeConfig, middleware: [step] }));
  return { client: clients.at(-1), requests, codes };
}

/** Runs `work` before the first request that passes `test`. */
function onceBefore(test, work) {
  let done = false;
  return clientWith(async (request) => {
    if (done || !test(request)) return;
    done = true;
    await work();
  });
}

/** Drops v1 and its webhook. An object that was still stored as v1 could then not be read. */
async function dropOld({ Stored2, V1 }) {
  await installCrds(cluster, [Stored2]);
  await eventually(async () => expect((await failureOf(cluster.list(V1))).code).toBe(404));
  return cluster.list(Stored2);
}

describe('migrateStorage', () => {
  it('rewrites page by page, so that the old version can be dropped and applies still work', async () => {
    const kinds = await movedKind(5);
    const { Stored2 } = kinds;
    const progress = [];
    const onProgress = ({ seen, remaining }) => progress.push([seen, remaining]);
    const result = await migrateStorage(cluster, Stored2, { ...quick, pageSize: 2, onProgress });
    expect(result).toEqual({ version: 'v2', seen: 5, rewritten: 5, failed: 0, remaining: 0 });
    expect(progress.flat()).toEqual([2, 3, 4, 1, 5, 0]);
    expect(await storedVersionsOf(Stored2)).toEqual(['v2']);
    const read = await dropOld(kinds);
    expect(read.map(({ spec, metadata }) => [spec.replicas, metadata.generation])).toEqual(
      [0, 1, 2, 3, 4].map((n) => [n, 1]),
    );
    expect((await apply(Stored2, 'b0', { replicas: 7 })).spec).toEqual({ replicas: 7 });
  });

  it('leaves a field that kept its name with its manager, and a renamed one with none', async () => {
    const kinds = await movedKind(2);
    const { Stored2 } = kinds;
    await migrateStorage(cluster, Stored2, quick);
    await dropOld(kinds);
    expect((await entriesOf(Stored2, 'b0')).map(({ fieldsV1 }) => fieldsV1)).toEqual([{ 'f:spec': { 'f:note': {} } }]);
    expect((await failureOf(apply(Stored2, 'b0', { note: 'mine' }, 'other'))).code).toBe(409);
    expect((await apply(Stored2, 'b0', { replicas: 9 }, 'other')).spec).toEqual({ replicas: 9, note: 'hi' });
    expect((await apply(Stored2, 'b1', { note: 'hi' })).spec).toEqual({ replicas: 1, note: 'hi' });
  });

  it("joins one manager's updates in two versions, and moves those of the status", async () => {
    const kinds = await movedKind(1, {
      async prepare({ V1, V2 }) {
        const patched = await cluster.patch(V1, at('b0'), { spec: { targets: [{ name: 'a' }] } });
        await cluster.patchStatus(V1, patched, { count: 1 });
        await cluster.patch(V2, at('b0'), { spec: { zone: 'UTC' } });
      },
    });
    await migrateStorage(cluster, kinds.V1, quick);
    const [read] = await dropOld(kinds);
    expect([read.spec.zone, read.status, read.metadata.annotations]).toEqual(['UTC', { count: 1 }, undefined]);
    const updates = (await entriesOf(kinds.Stored2, 'b0')).filter(({ operation }) => operation === 'Update');
    expect(updates).toHaveLength(2);
    expect(updates.find(({ subresource }) => !subresource).fieldsV1).toEqual({
      'f:spec': { 'f:zone': {}, 'f:targets': { '.': {}, 'k:{"name":"a"}': { '.': {}, 'f:name': {} } } },
    });
  });

  it('rewrites an object that has no managedFields, and one that is being deleted', async () => {
    const kinds = await movedKind(2, {
      async prepare({ V1 }) {
        await cluster.patch(V1, at('b0'), { metadata: { managedFields: [{}] } });
        await cluster.delete(V1, await cluster.patch(V1, at('b1'), { metadata: { finalizers: ['example.com/a'] } }));
      },
    });
    expect(await migrateStorage(cluster, kinds.Stored2, quick)).toMatchObject({ rewritten: 2 });
    expect(await dropOld(kinds)).toHaveLength(2);
  });

  it('stores nothing in a dry run, goes on after an interruption, and writes nothing when repeated', async () => {
    const { Stored2 } = await movedKind(4);
    const before = await cluster.list(Stored2);
    expect(await migrateStorage(cluster, Stored2, { dryRun: true })).toMatchObject({ seen: 4, rewritten: 0 });
    expect(await cluster.list(Stored2)).toEqual(before);

    const stop = new AbortController();
    const stopping = { ...quick, pageSize: 3, signal: stop.signal, onProgress: () => stop.abort(new Error('enough')) };
    await expect(migrateStorage(cluster, Stored2, stopping)).rejects.toThrow('enough');
    expect(await storedVersionsOf(Stored2)).toEqual(['v1', 'v2']);
    expect(await migrateStorage(cluster, Stored2, quick)).toMatchObject({ seen: 4, rewritten: 1 });

    const { client, requests } = clientWith();
    expect(await migrateStorage(client, Stored2)).toMatchObject({ seen: 4, rewritten: 0 });
    expect(requests.map(({ verb }) => verb)).not.toContain('patch');
  });

  it('loses no write or field manager that comes between its read and its patch, and passes over a delete', async () => {
    const kinds = await movedKind(3);
    const { client, codes } = onceBefore(
      ({ verb }) => verb === 'patch',
      async () => {
        await apply(kinds.Old1, 'b0', { targets: [{ name: 'late' }] }, 'late');
        await cluster.delete(kinds.Stored2, at('b1'));
      },
    );
    await migrateStorage(client, kinds.Stored2, { ...quick, concurrency: 1 });
    expect(codes).toEqual(expect.arrayContaining([409, 404]));
    expect((await dropOld(kinds)).map(({ spec }) => spec.targets)).toEqual([[{ name: 'late' }], undefined]);
    expect((await entriesOf(kinds.Stored2, 'b0')).map(({ manager }) => manager).sort()).toEqual(['a', 'late']);
  });

  it('goes on where it was when a page token expires', async () => {
    const kinds = await movedKind(4);
    let first;
    const { client, codes } = clientWith(async ({ query, path }) => {
      if (!query.continue || (first ??= query.continue) !== query.continue) return;
      await eventually(async () => {
        await cluster.create(ConfigMap, { metadata: { namespace: 'default', generateName: 'history-' } });
        await sleep(200);
        expect((await failureOf(request(cluster, { verb: 'list', path, query }))).code).toBe(410);
      });
    });
    expect(await migrateStorage(client, kinds.Stored2, { ...quick, pageSize: 2 })).toMatchObject({ seen: 4 });
    expect(codes).toContain(410);
    expect(await dropOld(kinds)).toHaveLength(4);
  });

  it.each([
    ['between two pages', ({ query }) => query.continue],
    ['just before the trim', ({ subresource }) => subresource],
  ])('starts again when the storage version changes %s', async (_, test) => {
    const { V1, V2 } = await movedKind(3);
    const { client } = onceBefore(test, () => webhook.install(V1, V2));
    expect(await migrateStorage(client, V1, { ...quick, pageSize: 2 })).toMatchObject({ version: 'v1', seen: 3 });
    expect(await storedVersionsOf(V1)).toEqual(['v1']);
    expect(await dropOld({ Stored2: V1, V1: V2 })).toHaveLength(3);
  });

  it('names an object that does not convert, rewrites the others, and trims nothing', async () => {
    let broken = 'none';
    const { Stored2 } = await movedKind(3, { options: { breaks: ({ metadata }) => metadata?.name === broken } });
    broken = 'b1';
    const error = await failureOf(migrateStorage(cluster, Stored2, quick));
    expect(error.message).toMatch(/1 of 3 objects could not be rewritten.*Backup default\/b1: .*this one is broken/);
    expect(error.errors).toHaveLength(1);
    expect(await storedVersionsOf(Stored2)).toEqual(['v1', 'v2']);
    broken = 'none';
    expect(await migrateStorage(cluster, Stored2, quick)).toMatchObject({ rewritten: 1 });
  });

  it('mends objects whose managedFields name a version that is already gone', async () => {
    const { V1, V2 } = backupsIn('gone.example.com');
    await webhook.install(V1, V2);
    await apply(V2, 'b0', { note: 'hi' });
    await cluster.patch(CustomResourceDefinition, definitionOf(V1), [{ op: 'remove', path: '/spec/versions/1' }]);
    await eventually(async () => expect((await failureOf(cluster.list(V2))).code).toBe(404));
    expect((await failureOf(apply(V1, 'b0', { copies: 1 }))).code).toBe(500);
    await migrateStorage(cluster, V1);
    expect((await apply(V1, 'b0', { copies: 1 })).spec).toEqual({ copies: 1 });
  });

  it('says so when the kind has no definition', async () => {
    await expect(migrateStorage(cluster, backupsIn('none.example.com').V1)).rejects.toThrow(
      'has no CustomResourceDefinition',
    );
  });
});
