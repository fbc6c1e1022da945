import { beforeEach, describe, expect, test } from '@jest/globals';
import { filter, firstValueFrom, map } from 'rxjs';
import { ConnectionError, type Cluster } from '../../../src/cluster/index.js';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import {
  ClusterRole,
  ConfigMap,
  Namespace,
  Pod,
  Secret,
  ServiceAccount,
  SubjectAccessReview,
} from '../../../src/kinds/index.js';
import { defineKind, isAlreadyExists, isConflict, isForbidden, TerminalError } from '../../../src/model/index.js';
import { failureOf } from '../../support/failures.js';
import { base64, isDeeplyFrozen } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { refusal, useFaultProxy } from '../support/faultProxy.js';
import { eventually, freshNamespace, useSharedPlane } from '../support/plane.js';
import { widgetKind } from '../support/widgets.js';

const { kind: Widget, crd } = widgetKind();
const plain = widgetKind('plains', { status: false });
const plane = useSharedPlane({ crds: [crd, plain.crd] });
const proxy = useFaultProxy(plane);

let cluster: Cluster;
let namespace: string;
beforeEach(async () => {
  cluster = proxy.connect();
  namespace = await freshNamespace(plane);
});

const at = (name: string) => ({ namespace, name });
const make = (kind: any, name: string, body: any = {}): Promise<any> =>
  plane.cluster.create(kind, { ...body, metadata: { ...at(name), ...body.metadata } });
const read = (kind: any, name: string): Promise<any> => plane.cluster.get(kind, at(name));
const names = (objects: readonly any[]) => objects.map((object) => object.metadata.name);
const lastBody = () => proxy.requests.at(-1)!.body;
const containers = [
  { name: 'app', image: 'app:1', env: [{ name: 'MODE', value: 'fast' }] },
  { name: 'sidecar', image: 'sidecar:1' },
];

/** An object that has since been deleted, and the one that took its name. */
async function replaced(kind: any) {
  const old = await make(kind, 'a');
  await plane.cluster.delete(kind, old);
  return { old, later: await make(kind, 'a') };
}

const bothKinds: [string, any][] = [
  ['a built-in kind', ConfigMap],
  ['a custom resource', Widget],
];

describe('get', () => {
  test('gives the frozen wire JSON, without managedFields unless they are asked for', async () => {
    await make(ConfigMap, 'a', { data: { colour: 'blue' } });
    const object = await cluster.get(ConfigMap, at('a'));
    expect(object).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap', data: { colour: 'blue' } });
    expect(typeof object!.metadata.creationTimestamp).toBe('string');
    expect(isDeeplyFrozen(object)).toBe(true);
    expect(object!.metadata).not.toHaveProperty('managedFields');
    expect((await cluster.get(ConfigMap, at('a'), { keepManagedFields: true }))!.metadata.managedFields).toHaveLength(
      1,
    );
  });

  test.each(bothKinds)('gives undefined for %s that does not exist, or whose namespace does not', async (_, kind) => {
    expect(await cluster.get(kind, at('none'))).toBeUndefined();
    expect(await cluster.get(kind, { namespace: 'none', name: 'none' })).toBeUndefined();
  });

  test.each([
    ['an unknown group', { apiVersion: 'none.example.com/v1', plural: 'widgets', namespaced: true }],
    ['a wrong plural in a custom group', { ...Widget, plural: 'widgetz' }],
    ['a wrong plural in the core group', { apiVersion: 'v1', plural: 'configmapz', namespaced: true }],
    ['a wrong version', { apiVersion: 'apps/v9', plural: 'deployments', namespaced: true }],
    ['a wrong scope', { ...ClusterRole, namespaced: true }],
  ])('does not take %s for a missing object, and nor does delete', async (_, definition) => {
    const kind = defineKind({ ...definition, kind: 'Wrong' });
    await expect(cluster.get(kind, at('a'))).rejects.toThrow(/404.*is the CRD installed/);
    await expect(cluster.delete(kind, at('a'))).rejects.toThrow(/404.*is the CRD installed/);
  });

  test("ignores a Ref's namespace for a cluster-scoped kind", async () => {
    expect((await cluster.get(Namespace, at('default')))!.metadata.name).toBe('default');
  });

  test('keeps a name with URL syntax in it a name', async () => {
    const name = 'a b?watch=true#c:é';
    await cluster.create(ClusterRole, { metadata: { name } });
    expect((await cluster.get(ClusterRole, { name }))!.metadata.name).toBe(name);
  });
});

describe('list', () => {
  test.each(bothKinds)('gives every page of %s, with apiVersion and kind', async (_, kind) => {
    for (const name of ['a', 'b', 'c']) await make(kind, name);
    proxy.fault('list', { query: { limit: '2' } });
    const objects = await cluster.list(kind, { namespace });
    expect(names(objects)).toEqual(['a', 'b', 'c']);
    expect(proxy.requests.map(({ query }) => query.limit)).toEqual(['500', '500']);
    for (const object of objects) expect(object).toMatchObject({ apiVersion: kind.apiVersion, kind: kind.kind });
    expect(objects.every(isDeeplyFrozen)).toBe(true);
  });

  test('starts again when its page token has expired', async () => {
    for (const name of ['a', 'b', 'c']) await make(ConfigMap, name);
    proxy.fault(({ query }) => query.continue, refusal(410, 'Expired'), { times: 1 });
    proxy.fault('list', { query: { limit: '2' } });
    expect(names(await cluster.list(ConfigMap, { namespace }))).toEqual(['a', 'b', 'c']);
  });

  test('selects by namespaces, labels and fields', async () => {
    const other = await freshNamespace(plane);
    await make(ConfigMap, 'a', { metadata: { labels: { tier: 'web' } } });
    await make(ConfigMap, 'b', { metadata: { namespace: other } });
    const namespaces = [namespace, other];
    expect(names(await cluster.list(ConfigMap, { namespace: namespaces })).sort()).toEqual(['a', 'b']);
    expect(names(await cluster.list(ConfigMap, { namespace: namespaces, labelSelector: { tier: 'web' } }))).toEqual([
      'a',
    ]);
    expect(names(await cluster.list(ConfigMap, { namespace: namespaces, fieldSelector: 'metadata.name!=a' }))).toEqual([
      'b',
    ]);
  });

  test('keeps the values of a field selector map text', async () => {
    const name = 'a,metadata.name!=b\\';
    await cluster.create(ClusterRole, { metadata: { name } });
    expect(names(await cluster.list(ClusterRole, { fieldSelector: { 'metadata.name': name } }))).toEqual([name]);
  });

  test('with metadataOnly gives metadata under the real apiVersion and kind', async () => {
    await make(Widget, 'a', { spec: { size: 1 } });
    expect(await cluster.list(Widget, { namespace, metadataOnly: true })).toEqual([
      { apiVersion: Widget.apiVersion, kind: 'Widget', metadata: (await read(Widget, 'a')).metadata },
    ]);
  });
});

describe('create', () => {
  test('takes generateName and a field manager', async () => {
    const options = { fieldManager: 'maker', keepManagedFields: true };
    const { metadata } = await cluster.create(ConfigMap, { metadata: { namespace, generateName: 'a-' } }, options);
    expect(metadata.name).toMatch(/^a-\w+$/);
    expect(metadata.managedFields![0]!.manager).toBe('maker');
  });

  test('of a taken name fails as AlreadyExists, saying where', async () => {
    await make(ConfigMap, 'a');
    const error = await failureOf(cluster.create(ConfigMap, { metadata: at('a') }));
    expect(isAlreadyExists(error)).toBe(true);
    expect(error).toMatchObject({ code: 409, cluster: 'proxied', verb: 'create', status: { reason: 'AlreadyExists' } });
    expect(error.path).toBe(`/api/v1/namespaces/${namespace}/configmaps`);
  });

  test('in a terminating namespace is forbidden, and RBAC is not blamed', async () => {
    await plane.cluster.delete(Namespace, { name: namespace });
    await eventually(async () => {
      const error = await failureOf(cluster.create(ConfigMap, { metadata: { namespace, generateName: 'a-' } }));
      expect(isForbidden(error)).toBe(true);
      expect(error.message).not.toContain('RBAC');
    });
  });

  test('whose reply is lost is not sent again', async () => {
    proxy.fault('create', 'dropReply');
    const error = await failureOf(cluster.create(ConfigMap, { metadata: { namespace, generateName: 'a-' } }));
    expect(error).toBeInstanceOf(ConnectionError);
    expect(error.message).toContain(`create /api/v1/namespaces/${namespace}/configmaps on cluster "proxied"`);
    expect(await plane.cluster.list(ConfigMap, { namespace })).toHaveLength(1);
  });

  test('that is throttled is sent again after Retry-After', async () => {
    proxy.fault('create', refusal(429, 'TooManyRequests', { 'retry-after': '1' }), { times: 1 });
    await cluster.create(ConfigMap, { metadata: at('a') });
    const [first, second] = proxy.requests;
    expect(second!.at - first!.at).toBeGreaterThan(950);
  });
});

describe('apply', () => {
  const options = { fieldManager: 'one' };

  test('creates, and then removes what it no longer sets', async () => {
    await cluster.apply(ConfigMap, { metadata: at('a'), data: { x: '1', y: '2' } }, options);
    expect((await cluster.apply(ConfigMap, { metadata: at('a'), data: { x: '1' } }, options)).data).toEqual({ x: '1' });
  });

  test("takes another manager's field only with force", async () => {
    await cluster.apply(ConfigMap, { metadata: at('a'), data: { x: '1' } }, options);
    const mine = { metadata: at('a'), data: { x: '2' } };
    const error = await failureOf(cluster.apply(ConfigMap, mine, { fieldManager: 'two' }));
    expect(isConflict(error)).toBe(true);
    expect(error.message).toContain('pass force');
    expect((await cluster.apply(ConfigMap, mine, { fieldManager: 'two', force: true })).data).toEqual({ x: '2' });
  });

  test('that changes nothing keeps the resource version, even with empty metadata fields', async () => {
    const metadata = { ...at('a'), labels: {}, annotations: {}, ownerReferences: [], finalizers: [] };
    const first = await cluster.apply(Widget, { metadata, spec: { size: 1 } }, options);
    // A needless write shows only once the time in managedFields, which is in seconds, has moved on.
    await eventually(() => Date.now() > Date.parse(first.metadata.creationTimestamp!) + 2000);
    const second = await cluster.apply(Widget, { metadata, spec: { size: 1 } }, options);
    expect(second.metadata.resourceVersion).toBe(first.metadata.resourceVersion);
  });

  test('takes an object that was read with its managedFields', async () => {
    await make(ConfigMap, 'a');
    const object = await cluster.get(ConfigMap, at('a'), { keepManagedFields: true });
    expect((await cluster.apply(ConfigMap, { ...object!, data: { x: '1' } }, options)).data).toEqual({ x: '1' });
  });

  test.each(bothKinds)('with a uid neither changes a later object nor creates one, for %s', async (_, kind) => {
    const { old, later } = await replaced(kind);
    const body = { metadata: { ...at('a'), uid: old.metadata.uid, labels: { x: '1' } } };
    await expect(cluster.apply(kind, body, options)).rejects.toThrow('deleted and created again');
    expect(await read(kind, 'a')).toEqual(later);
    await plane.cluster.delete(kind, later);
    await expect(cluster.apply(kind, body, options)).rejects.toMatchObject({ code: 409 });
  });

  test('with an unknown field says that trying again will not help', async () => {
    await expect(cluster.apply(ConfigMap, { metadata: at('a'), dta: {} } as any, options)).rejects.toThrow(
      'will not help',
    );
  });
});

describe('patch', () => {
  test('sends an object as a merge patch and an array as a JSON patch, whatever the version', async () => {
    const stale = await make(ConfigMap, 'a', { data: { x: '1', y: '2' } });
    expect((await cluster.patch(ConfigMap, at('a'), { data: { x: null } })).data).toEqual({ y: '2' });
    expect((await cluster.patch(ConfigMap, stale, { data: { z: '3' } })).data).toEqual({ y: '2', z: '3' });
    expect((await cluster.patch(ConfigMap, stale, [{ op: 'remove', path: '/data/y' }])).data).toEqual({ z: '3' });
  });

  test('merges lists by key when it is strategic', async () => {
    const pod = await make(Pod, 'a', { spec: { containers } });
    const patch = { spec: { containers: [{ name: 'sidecar', image: 'sidecar:2' }] } };
    const { spec } = await cluster.patch(Pod, pod, patch, { strategic: true });
    expect(spec!.containers.map(({ image }) => image)).toEqual(['app:1', 'sidecar:2']);
  });

  test.each(bothKinds)('never lands on a later object of the same name, for %s', async (_, kind) => {
    const { old, later } = await replaced(kind);
    const labels = { x: '1' };
    await expect(cluster.patch(kind, old, { metadata: { labels } })).rejects.toThrow('deleted and created again');
    await expect(cluster.patch(kind, old, [{ op: 'add', path: '/metadata/labels', value: labels }])).rejects.toThrow(
      'deleted and created again',
    );
    expect(await read(kind, 'a')).toEqual(later);
  });
});

describe('edit', () => {
  const watched = (kind: any, options: any): Promise<any> =>
    firstValueFrom(
      plane.cluster.reflect(kind, { namespace, ...options }).pipe(
        map((snapshot) => snapshot.get(at('a'))),
        filter(Boolean),
      ),
    );

  test('sends only the difference, and nothing when there is none', async () => {
    const widget = await make(Widget, 'a', { spec: { keep: 1, drop: 2, list: [1, 2] } });
    expect(await cluster.edit(Widget, widget, (draft) => (draft.spec.list = [1, 2]))).toBe(widget);
    expect(proxy.requests).toEqual([]);
    const edited = await cluster.edit(Widget, widget, (draft) => {
      delete draft.spec.drop;
      draft.spec.list.push(3);
    });
    expect(edited.spec).toEqual({ keep: 1, list: [1, 2, 3] });
    const { resourceVersion } = widget.metadata;
    expect(lastBody()).toEqual({ metadata: { resourceVersion }, spec: { drop: null, list: [1, 2, 3] } });
  });

  test('can set a null, also inside a list, and under a key that needs escaping', async () => {
    const widget = await make(Widget, 'a', { spec: { 'a/~b': 1, drop: 2 } });
    const spec = { 'a/~b': null, list: [{ x: null }] };
    expect((await cluster.edit(Widget, widget, (draft) => (draft.spec = spec))).spec).toEqual(spec);
  });

  test('treats __proto__ as any other key', async () => {
    const key = '__proto__';
    const created = await make(ConfigMap, 'a', { data: { x: '1' } });
    const added = await cluster.edit(ConfigMap, created, (draft) => (draft.data[key] = 'one'));
    const changed = await cluster.edit(ConfigMap, added, (draft) => (draft.data[key] += ' two'));
    expect(JSON.stringify(changed.data)).toBe('{"__proto__":"one two","x":"1"}');
  });

  test.each([2, null])('of a stale or replaced object conflicts, when it sets %s', async (size) => {
    const { old, later } = await replaced(Widget);
    const current = await plane.cluster.patch(Widget, later, { spec: { size: 1 } });
    for (const object of [old, later]) {
      expect(isConflict(await failureOf(cluster.edit(Widget, object, (draft) => (draft.spec = { size }))))).toBe(true);
    }
    expect(await read(Widget, 'a')).toEqual(current);
  });

  test('of a metadataOnly object leaves the rest alone', async () => {
    await make(Widget, 'a', { spec: { size: 1 } });
    const object = await watched(Widget, { metadataOnly: true });
    const edited = await cluster.edit(Widget, object, (draft) => (draft.metadata.finalizers = ['example.com/hold']));
    expect(edited).toMatchObject({ metadata: { finalizers: ['example.com/hold'] }, spec: { size: 1 } });
    expect(proxy.requests.map(({ verb }) => verb)).toEqual(['patch']);
  });

  test('adds to a list that a transform left whole, and not to one that it dropped', async () => {
    const owner = (name) => ({ apiVersion: 'v1', kind: 'Node', name, uid: name });
    await make(Widget, 'a', { metadata: { ownerReferences: [owner('theirs')] }, spec: { list: [1] } });
    const object = await watched(Widget, { transform: ({ spec }) => ({ metadata: {}, spec }) });
    const addOwner = (draft) => (draft.metadata.ownerReferences ??= []).push(owner('ours'));
    await expect(cluster.edit(Widget, object, addOwner)).rejects.toThrow('metadata.ownerReferences');
    expect((await cluster.edit(Widget, object, (draft) => draft.spec.list.push(2))).spec).toEqual({ list: [1, 2] });
  });

  test('of a transformed object keeps what the transform left out, and does not send what it added', async () => {
    await make(Widget, 'a', { spec: { size: 1, hidden: 2 } });
    const object = await watched(Widget, { transform: ({ spec }) => ({ spec: { size: spec.size, added: true } }) });
    expect((await cluster.edit(Widget, object, (draft) => draft.spec.size++)).spec).toEqual({ size: 2, hidden: 2 });
  });

  test('refuses to replace a list that a transform trimmed', async () => {
    const whole = await make(Widget, 'a', { spec: { containers } });
    const transform = ({ spec }) => ({ spec: { containers: spec.containers.map(({ image }) => ({ image })) } });
    const object = await watched(Widget, { transform });
    const error = await failureOf(cluster.edit(Widget, object, (draft) => (draft.spec.containers[0].image = 'app:2')));
    expect(error).toBeInstanceOf(TerminalError);
    expect(error.message).toContain('spec.containers');
    expect(await read(Widget, 'a')).toEqual(whole);
  });
});

describe('patchStatus', () => {
  test('merges into the status, and sends nothing when the object has these values', async () => {
    const first = await cluster.patchStatus(Widget, await make(Widget, 'a'), { ready: false, note: 'x', list: [1] });
    const second = await cluster.patchStatus(Widget, first, { ready: true, note: null });
    expect(second.status).toEqual({ ready: true, list: [1] });
    expect(await cluster.patchStatus(Widget, second, { ready: true, note: null, list: [1] })).toBe(second);
    expect(proxy.requests).toHaveLength(2);
  });

  test.each([
    ['a built-in kind', Pod, { spec: { containers } }],
    ['a custom resource', Widget, {}],
  ])('conflicts for a stale or replaced object of %s', async (_, kind: any, body) => {
    const old = await make(kind, 'a', body);
    await plane.cluster.patchStatus(kind, old, { message: 'first' });
    expect(isConflict(await failureOf(cluster.patchStatus(kind, old, { message: 'stale' })))).toBe(true);
    await plane.cluster.delete(kind, old);
    const later = await make(kind, 'a', body);
    expect(isConflict(await failureOf(cluster.patchStatus(kind, old, { message: 'replaced' })))).toBe(true);
    expect(await read(kind, 'a')).toEqual(later);
  });

  test('names a missing status subresource', async () => {
    const object = await make(plain.kind, 'a');
    await expect(cluster.patchStatus(plain.kind, object, { ready: true })).rejects.toThrow('no status subresource');
  });
});

describe('delete', () => {
  test.each(bothKinds)('is true once, and then false, for %s', async (_, kind) => {
    const object = await make(kind, 'a');
    expect(await cluster.delete(kind, at('a'))).toBe(true);
    expect(await cluster.delete(kind, at('a'))).toBe(false);
    expect(await cluster.delete(kind, object)).toBe(false);
  });

  test.each(bothKinds)('leaves a later object of the same name alone, for %s', async (_, kind) => {
    const { old, later } = await replaced(kind);
    expect(await cluster.delete(kind, old)).toBe(false);
    expect(await read(kind, 'a')).toEqual(later);
  });

  test('passes on the propagation', async () => {
    await cluster.delete(ConfigMap, await make(ConfigMap, 'a'), { propagation: 'Foreground' });
    expect((await read(ConfigMap, 'a')).metadata.finalizers).toEqual(['foregroundDeletion']);
  });
});

describe('the report of a write', () => {
  const held = { metadata: { finalizers: ['example.com/hold'] } };

  test.each([
    ['a ConfigMap', ConfigMap, {}, true],
    ['a ServiceAccount', ServiceAccount, {}, true],
    ['a pod on no node', Pod, { spec: { containers } }, true],
    ['a pod on a node', Pod, { spec: { containers, nodeName: 'node' } }, undefined],
    ['an object with a finalizer', Widget, held, undefined],
  ])('says whether the delete of %s removed it', async (_, kind: any, body, gone) => {
    const writes = record(writeLogOf(cluster).writes$);
    await cluster.delete(kind, await make(kind, 'a', body));
    expect(writes.values[0]!.gone).toBe(gone);
    expect((await read(kind, 'a')) === undefined).toBe(gone === true);
  });

  test('does not call a terminating namespace gone', async () => {
    const writes = record(writeLogOf(cluster).writes$);
    await cluster.delete(Namespace, { name: namespace });
    expect(writes.values[0]).not.toHaveProperty('gone');
  });

  test.each(bothKinds)('says that %s went with its last finalizer', async (_, kind) => {
    await plane.cluster.delete(kind, await make(kind, 'a', held));
    const writes = record(writeLogOf(cluster).writes$);
    await cluster.edit(kind, await read(kind, 'a'), (draft) => (draft.metadata.finalizers = []));
    expect(writes.values).toMatchObject([{ name: 'a', gone: true }]);
    expect(await read(kind, 'a')).toBeUndefined();
  });
});

describe('a refused write to a Secret', () => {
  const [stored, sent] = ['stored-"secret"', 'sent-"secret"\nline'];
  const options = { fieldManager: 'one' };

  test.each<[string, () => Promise<unknown>]>([
    ['a merge patch that is no base64', () => cluster.patch(Secret, at('a'), { data: { key: sent } })],
    ['a merge patch of the wrong type', () => cluster.patch(Secret, at('a'), { immutable: 'yes' } as any)],
    ['a JSON patch', () => cluster.patch(Secret, at('a'), [{ op: 'add', path: '/data/key', value: sent }])],
    ['a strategic patch', () => cluster.patch(Secret, at('a'), { data: { key: sent } }, { strategic: true })],
    ['an apply of a list', () => cluster.apply(Secret, { metadata: at('a'), stringData: [sent] as any }, options)],
    [
      'an apply of a number',
      () => cluster.apply(Secret, { metadata: at('a'), data: { key: 73737373 as any } }, options),
    ],
    ['a create of a number', () => cluster.create(Secret, { metadata: at('b'), data: { key: 73737373 as any } })],
  ])('shows no value in its error: %s', async (_, write) => {
    await make(Secret, 'a', { stringData: { old: stored } });
    const error = await failureOf(write());
    const shown = `${error.message} ${JSON.stringify(error.status)}`;
    expect(error.code).toBeGreaterThanOrEqual(400);
    for (const value of ['stored-', 'sent-', '73737373', base64(stored), base64(sent)])
      expect(shown).not.toContain(value);
  });
});

describe('a request that gets no reply', () => {
  beforeEach(() => void proxy.fault('get', 'hang'));

  test('times out', async () => {
    await expect(cluster.get(ConfigMap, at('a'), { timeout: 300 })).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  });

  test("rejects with its signal's reason", async () => {
    const controller = new AbortController();
    const failure = failureOf(cluster.get(ConfigMap, at('a'), { signal: controller.signal }));
    await eventually(() => proxy.requests.length === 1);
    controller.abort('enough');
    expect(await failure).toBe('enough');
  });

  test('rejects when the cluster is closed', async () => {
    const failure = failureOf(cluster.get(ConfigMap, at('a')));
    await eventually(() => proxy.requests.length === 1);
    cluster.close();
    expect(await failure).toBeInstanceOf(TerminalError);
  });
});

test('a review is created without a name, and its answer comes back', async () => {
  const review = await plane.cluster.create(SubjectAccessReview, {
    metadata: { name: '' },
    spec: { user: 'nobody', resourceAttributes: { verb: 'get', resource: 'secrets' } },
  });
  expect(review.status).toMatchObject({ allowed: false });
});
