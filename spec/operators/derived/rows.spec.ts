import { describe, expect, it, jest } from '@jest/globals';
import { BehaviorSubject, combineLatest, from, map, of } from 'rxjs';
import { changes, derive, deriveGroups, deriveMany, hasListed, keyOf, snapshotOf } from 'rxkube';
import { ConfigMap, Service } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';
import { keysOf, thing } from '../../store/things.js';
import { eventually } from '../../support/eventually.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { notificationsOf, record } from '../../support/observables.js';

const a = thing('shop/a', {}, { labels: { app: 'web' } });

/** The row of `a` after each result, and what was reported. */
function rowsFrom(...results) {
  const onObjectError = jest.fn();
  const things = snapshotOf([a]);
  const worlds = from(results.map((result) => ({ things, result }))).pipe(
    derive('rows', 'things', (_, { result }) => result, { onObjectError }),
  );
  const rows = record(worlds).values.map(({ rows }) => rows.get(a));
  return Object.assign(rows as any[], { errors: onObjectError.mock.calls.map(([error]: any) => error.message) });
}

describe('a row of derive', () => {
  it("has its source's kind and metadata, and is left out for undefined", () => {
    const [row, none] = rowsFrom({ size: 1, absent: undefined }, undefined);
    expect(row).toStrictEqual({ apiVersion: a.apiVersion, kind: 'Thing', size: 1, metadata: a.metadata });
    expect(none).toBeUndefined();
  });

  it('may have other metadata, but keeps what says which object it stands for', () => {
    const [row] = rowsFrom({ metadata: { name: 'other', labels: { tier: '1' } } });
    expect(row.metadata).toEqual({ ...a.metadata, labels: { tier: '1' } });
  });

  it("is frozen, and the projection's own objects are not", () => {
    const result = { list: [{ size: 1 }] };
    expect([isDeeplyFrozen(rowsFrom(result)[0]), Object.isFrozen(result.list)]).toEqual([true, false]);
  });

  it('holds a frozen object itself, and no copy', () => {
    const pod = Object.freeze({ name: 'a' });
    expect(rowsFrom({ pods: [pod] })[0].pods[0]).toBe(pod);
  });

  it('is the same when the result is equal, and otherwise shares the equal parts', () => {
    const result = (size) => ({
      size,
      ratio: NaN,
      parts: [{ at: new Date(1) }, new Set([1])],
      counts: new Map([['a', 1]]),
    });
    const [first, second, third] = rowsFrom(result(1), result(1), result(2));
    expect([second === first, third === first, third.parts === first.parts, third.counts === first.counts]).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  it.each([
    [{ a: 1 }, { b: 1 }],
    [{ a: 1, b: 1 }, { a: 1 }],
    [{ a: [] }, { a: {} }],
    [{ a: [1, 2] }, { a: [1] }],
    [{ a: new Set([1]) }, { a: new Set([2]) }],
    [JSON.parse('{"__proto__":{"a":1}}'), JSON.parse('{"__proto__":{"a":2}}')],
  ])('changes from %j to %j', (one, other) => {
    const { apiVersion, kind, metadata, ...fields } = rowsFrom(one, other)[1];
    expect(Object.entries(fields)).toEqual(Object.entries(other));
  });

  it.each([
    [1, 'must return an object or undefined'],
    [null, 'must return an object or undefined'],
    [[{}], 'must return an object or undefined'],
    [{ all: snapshotOf([]) }, 'cannot hold a snapshot'],
    [of({}), 'not an instance of a class'],
    [Promise.resolve({}), 'must not be async'],
    [((loop: any) => (loop.self = loop))({}), 'contains itself'],
  ])('is refused, with the cause, for what is no row: %#', (result, message) => {
    const rows = rowsFrom({ size: 1 }, result);
    expect([rows[1].size, rows.errors]).toEqual([1, [expect.stringContaining(message)]]);
  });

  it('is modified under the same resource version, for changes', () => {
    const seen = notificationsOf(
      of(1, 1, 2).pipe(
        map((size) => ({ things: snapshotOf([a]), size })),
        derive('rows', 'things', (_, { size }) => ({ size })),
        map(({ rows }) => rows),
        changes(),
      ),
    );
    expect(seen).toMatchObject([{ type: 'added' }, { type: 'modified', after: { size: 2 } }, 'complete']);
  });

  it('is marked as partial, so that an edit does not replace a list that the row has left out', async () => {
    const cluster = memoryCluster({ objects: [fixture(Service, { spec: { ports: [{ port: 80 }] } })] });
    const services = snapshotOf(await cluster.list(Service));
    const [{ rows }] = notificationsOf(
      of({ services }).pipe(derive('rows', 'services', () => ({ spec: { ports: [] } }))),
    );
    const edit = cluster.edit(Service, rows.list()[0], (draft: any) => void draft.spec.ports.push({ port: 443 }));
    await expect(edit).rejects.toThrow('spec.ports');
  });

  it('follows which namespaces are listed', async () => {
    const cluster = memoryCluster({
      objects: ['x', 'y'].map((namespace) => fixture(ConfigMap, { metadata: { namespace } })),
    });
    const namespace = new BehaviorSubject(['x']);
    const seen = record(
      combineLatest({ configs: cluster.reflect(ConfigMap, { namespace }) }).pipe(
        derive('rows', 'configs', (_, { configs }) => ({ knowsY: hasListed(configs, 'y') })),
        map(({ rows }) => [hasListed(rows, 'y'), ...rows.list().map(({ knowsY }) => knowsY)]),
      ),
    );
    await eventually(() => expect(seen.values.at(-1)).toEqual([false, false]));
    namespace.next(['x', 'y']);
    await eventually(() => expect(seen.values.at(-1)).toEqual([true, true, true]));
    cluster.close();
  });
});

describe('a row of deriveGroups', () => {
  const things = snapshotOf([thing('b', { of: ['x/y', a] }), thing('a', { of: ['x/y', ''] })], {
    indexes: { of: ({ spec }) => spec.of },
  });

  it('is named by the text of its value, and is made from its objects in key order', () => {
    const project = (objects, _, value) => ({ value, keys: keysOf(objects) });
    const [{ rows }] = notificationsOf(of({ things }).pipe(deriveGroups('rows', 'things', 'of', project)));
    expect(['x/y', keyOf(a), ''].map((name) => rows.get({ name }))).toMatchObject([
      { kind: 'rows', value: 'x/y', keys: ['a', 'b'] },
      { value: 'shop/a', keys: ['b'] },
      { value: '', keys: ['a'] },
    ]);
  });

  it.each([things, snapshotOf([])])('needs its index, and the stream says so: %#', (things) => {
    const [error] = notificationsOf(of({ things }).pipe(deriveGroups('rows', 'things', 'node' as never, () => ({}))));
    expect(error.message).toContain('no index "node"');
  });
});

describe('a row of deriveMany', () => {
  function follow(...lists) {
    const onObjectError = jest.fn();
    const { values } = record(
      from(lists.map((list) => ({ things: snapshotOf<any>(list) }))).pipe(
        deriveMany('rows', 'things', ({ spec }) => spec.rows, { onObjectError }),
      ),
    );
    const errors = onObjectError.mock.calls.map(([error, object]: any) => `${keyOf(object)}: ${error.message}`);
    return { snapshots: values.map(({ rows }) => rows as any), errors };
  }
  const giving = (key, ...rows) => thing(key, { rows });

  it("is in its source's namespace, unless it names another or none", () => {
    const rows = [
      { name: 'p' },
      { name: 'q', namespace: 'other' },
      { name: 'r', namespace: '' },
      undefined,
      { metadata: { name: 's', labels: { app: 'web' } } },
      { name: 't', metadata: { labels: { app: 'web' } } },
    ];
    const [snapshot] = follow([giving('shop/a', ...rows), thing('shop/b')]).snapshots;
    expect(keysOf(snapshot)).toEqual(['other/q', 'r', 'shop/p', 'shop/s', 'shop/t']);
    expect(keysOf(snapshot.list({ labelSelector: 'app=web' }))).toEqual(['shop/s', 'shop/t']);
  });

  it('does not change with the rest of its source, nor when another source takes over', () => {
    const row = { name: 'nginx' };
    const later = thing('a', { rows: [row, row] }, { resourceVersion: '2' });
    const { snapshots, errors } = follow([giving('a', row)], [later], [later, giving('b', row)], [giving('b', row)]);
    expect([new Set(snapshots).size, errors]).toEqual([1, []]);
  });

  it('is that of the first source when two differ, which is reported, and then that of the one that is left', () => {
    const [first, second] = [giving('a', { name: 'p', size: 1 }), giving('b', { name: 'p', size: 2 })];
    const { snapshots, errors } = follow([second], [second, first], [second]);
    expect(snapshots.map((rows) => rows.get({ name: 'p' }).size)).toEqual([2, 1, 2]);
    expect(errors).toEqual([expect.stringContaining('b: a gives another row named p')]);
  });

  it.each([
    [{ name: 'p' }, 'must return a list'],
    [[{ size: 1 }], 'needs a name'],
    [[null], 'needs a name'],
    [[{ name: 'p', namespace: 1 }], 'must be a string'],
    [[{ name: 'p' }, { name: 'p', size: 1 }], 'two different rows'],
  ])('is refused, with the cause, for %j', (rows, message) => {
    const { snapshots, errors } = follow([giving('a', { name: 'good' })], [thing('a', { rows })]);
    expect([keysOf(snapshots[1]), errors]).toEqual([['good'], [expect.stringContaining(message)]]);
  });
});
