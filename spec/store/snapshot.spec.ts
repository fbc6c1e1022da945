import { describe, expect, it, jest } from '@jest/globals';
import { isDeepStrictEqual, inspect } from 'node:util';
import { snapshotOf } from '../../src/store/index.js';
import { keysOf, thing } from './things.js';

const web = thing('shop/web', { node: 'n1' }, { labels: { tier: 'front' } });
const db = thing('shop/db', { node: 'n1' }, { labels: { tier: 'back' } });
const blog = thing('shop-2/web', { node: 'n2' }, { labels: { tier: 'front' } });
const global = thing('web');
const snapshot = snapshotOf([web, global, db, blog], { indexes: { node: (object) => object.spec.node } });

const indexedBy = (index) => snapshotOf([web], { indexes: { index } });

describe('get and has', () => {
  it('find an object by namespace and name', () => {
    expect(snapshot.get({ namespace: 'shop', name: 'web' })).toBe(web);
    expect(snapshot.get({ name: 'web' })).toBe(global);
    expect(snapshot.get({ namespace: 'other', name: 'web' })).toBeUndefined();
    expect([snapshot.has({ name: 'web' }), snapshot.has({ name: 'db' })]).toEqual([true, false]);
  });

  it('take an object in place of a Ref', () => {
    expect(snapshot.get(thing('shop/web'))).toBe(web);
  });

  it('ignore the cluster of a Ref', () => {
    expect(snapshot.get({ cluster: 'east', namespace: 'shop', name: 'web' })).toBe(web);
  });

  it('find nothing for a name with a slash', () => {
    expect(snapshot.get({ name: 'shop/web' })).toBeUndefined();
  });

  it('refuse what is no Ref', () => {
    expect(() => snapshot.get('shop/web' as any)).toThrow('Expected a Ref or an object');
  });
});

describe('list', () => {
  it('is sorted by key, and so is iteration', () => {
    expect(keysOf(snapshot.list())).toEqual(['shop-2/web', 'shop/db', 'shop/web', 'web']);
    expect([...snapshot]).toEqual(snapshot.list());
    expect(snapshot.size).toBe(4);
  });

  it('selects by namespace, by labels, or by both', () => {
    expect(snapshot.list({ namespace: 'shop' })).toEqual([db, web]);
    expect(snapshot.list({ namespace: 'none' })).toEqual([]);
    expect(snapshot.list({ labelSelector: 'tier=front' })).toEqual([blog, web]);
    expect(snapshot.list({ namespace: 'shop', labelSelector: { matchLabels: { tier: 'front' } } })).toEqual([web]);
  });

  it('does not visit the objects of other namespaces', () => {
    const { proxy, revoke } = Proxy.revocable(blog, {});
    const guarded = snapshotOf([web, proxy]);
    revoke();
    expect(guarded.list({ namespace: 'shop', labelSelector: 'tier' })).toEqual([web]);
  });

  it('names a bad option, even when there is nothing to list', () => {
    const empty = snapshotOf([]);
    expect(() => empty.list({ labelSelector: 'a in b' })).toThrow('list: option "labelSelector": Cannot read');
    expect(() => empty.list({ namespace: '' })).toThrow('list: option "namespace"');
    expect(() => empty.list({ labels: {} } as any)).toThrow('list: option "labels" is unknown');
  });
});

describe('an index', () => {
  it('finds and counts the objects of each value, and leaves out those with none', () => {
    expect(snapshot.byIndex('node', 'n1')).toEqual([db, web]);
    expect(snapshot.byIndex('node', 'n3')).toEqual([]);
    expect([...snapshot.countByIndex('node')]).toEqual([
      ['n1', 2],
      ['n2', 1],
    ]);
  });

  it.each([
    ['a string', 'a', ['a']],
    ['an empty string', '', ['']],
    ['a Ref', { namespace: 'shop', name: 'db' }, ['shop/db']],
    ['a Ref in a cluster', { cluster: 'east', name: 'db' }, ['db']],
    ['an object', db, ['shop/db']],
    ['a list, with repeats and gaps', ['b', undefined, { name: 'a' }, null, 'b'], ['a', 'b']],
    ['an empty list', [], []],
    ['undefined', undefined, []],
    ['null', null, []],
  ])('takes %s from its function', (_, result, values) => {
    expect([...indexedBy(() => result).countByIndex('index')]).toEqual(values.map((value) => [value, 1]));
  });

  it('is searched by a Ref in any cluster, an object or a key alike', () => {
    const indexed = indexedBy(() => ({ cluster: 'east', namespace: 'shop', name: 'db' }));
    for (const value of [{ cluster: 'west', namespace: 'shop', name: 'db' }, db, 'shop/db']) {
      expect(indexed.byIndex('index', value)).toEqual([web]);
    }
    expect(indexed.byIndex('index', { name: 'shop/db' })).toEqual([]);
  });

  it('counts without visiting an object', () => {
    const { proxy, revoke } = Proxy.revocable(web, {});
    const guarded = snapshotOf([proxy], { indexes: { node: (object) => object.spec.node } });
    revoke();
    expect(guarded.countByIndex('node').get('n1')).toBe(1);
  });

  it('must exist: the error names it, and those that do', () => {
    const message = 'The snapshot has no index "toString"; it has "node"';
    expect(() => snapshot.byIndex('toString' as any, 'n1')).toThrow(message);
    expect(() => snapshot.countByIndex('toString' as any)).toThrow(message);
  });

  it('refuses to search for what is no index value', () => {
    expect(() => snapshot.byIndex('node', undefined as any)).toThrow(
      'must be a string, a Ref or an object, not undefined',
    );
  });

  it('treats __proto__ as any other index name, value, namespace or name', () => {
    const odd = thing('__proto__/__proto__');
    const indexed = snapshotOf([odd], { indexes: { ['__proto__']: () => '__proto__' } });
    expect(indexed.byIndex('__proto__', '__proto__')).toEqual([odd]);
    expect(indexed.byIndex('__proto__', 'constructor')).toEqual([]);
    expect(indexed.list({ namespace: '__proto__' })).toEqual([odd]);
    expect(indexed.get(odd)).toBe(odd);
  });
});

describe('a snapshot', () => {
  it('cannot be changed through itself or what it returns', () => {
    const lists = [snapshot.list(), snapshot.list({ labelSelector: 'tier' }), snapshot.byIndex('node', 'n1')];
    expect([snapshot, ...lists, snapshot.byIndex('node', 'none')].every(Object.isFrozen)).toBe(true);
    (snapshot.countByIndex('node') as Map<string, number>).clear();
    expect(snapshot.countByIndex('node').size).toBe(2);
  });

  it('equals one with equal objects, whatever their order and its indexes', () => {
    const same = snapshotOf([db, blog, global, web].map((object) => JSON.parse(JSON.stringify(object))));
    expect(snapshot).toEqual(same);
    expect(snapshot).toStrictEqual(same);
    expect(isDeepStrictEqual(snapshot, same)).toBe(true);
  });

  it('differs from one with other objects, for Jest and for node:assert', () => {
    const other = snapshotOf([db, blog, global, thing('shop/web')]);
    expect(snapshot).not.toEqual(other);
    expect(isDeepStrictEqual(snapshot, other)).toBe(false);
  });

  it('shows its objects in a failed comparison, on the console and as JSON', () => {
    expect(() => expect(snapshotOf([web])).toEqual(snapshotOf([db]))).toThrow(/"name": .*db[^]*"name": .*web/);
    expect(inspect(snapshotOf([web]), { depth: 2 })).toMatch(/^Snapshot\(1\) \[[^]*name: 'web'/);
    expect(JSON.parse(JSON.stringify(snapshotOf([web])))).toEqual({ size: 1, objects: [web] });
  });

  it("shows its objects to Vitest and Chai, which call Node's hook without its third argument", () => {
    expect(snapshotOf([web])[inspect.custom](2, {})).toEqual([web]);
  });

  it('equals one made by another copy of rxkube', async () => {
    jest.resetModules();
    const other = await import('../../src/store/index.js');
    expect(other.snapshotOf).not.toBe(snapshotOf);
    expect(other.snapshotOf([web, db])).toEqual(snapshotOf([db, web]));
    expect(other.snapshotOf([web])).not.toEqual(snapshotOf([db]));
  });
});

describe('snapshotOf', () => {
  it('keeps the later of two objects with one key', () => {
    const moved = thing('shop/web', { node: 'n2' });
    const made = snapshotOf([web, db, moved], { indexes: { node: (object) => object.spec.node } });
    expect(made.list()).toEqual([db, moved]);
    expect(made.byIndex('node', 'n1')).toEqual([db]);
  });

  it('leaves the list that it is given alone', () => {
    const objects = [web, db];
    const made = snapshotOf(objects);
    expect(objects.splice(0)).toEqual([web, db]);
    expect(made.list()).toEqual([db, web]);
  });

  it('names what is wrong with its arguments', () => {
    expect(() => snapshotOf(web)).toThrow('snapshotOf: objects must be a list, not an object');
    expect(() => snapshotOf([{ name: 'web' } as any])).toThrow('An object in a store needs metadata.name');
    expect(() => indexedBy('spec.node')).toThrow('snapshotOf: option "indexes.index" must be a function');
  });
});
