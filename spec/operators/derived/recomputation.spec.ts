import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isDeepStrictEqual } from 'node:util';
import { combineLatest, filter, identity, map, Subject, switchMap, BehaviorSubject, startWith } from 'rxjs';
import { changes, derive, deriveGroups, deriveMany, keyOf, matches, scanStore } from 'rxkube/operators';
import { aSelector, someLabels } from '../../store/selectors.js';
import { sync, thing } from '../../store/things.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { record } from '../../support/observables.js';

// Each object's spec says what its row reads, so an event changes the reads as well as their results.

const aStore = fc.constantFrom('left', 'right');
const aNamespace = fc.constantFrom('a', 'b', undefined);
const aName = fc.constantFrom('w', 'x', 'y/%', '__proto__');
const aTag = fc.constantFrom('red', 'green', 'a/x', '');
const aRef = fc.record({ namespace: aNamespace, name: aName });
const aRead = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(aStore, fc.constantFrom('get', 'has', 'follow'), aRef) },
  { weight: 3, arbitrary: fc.tuple(aStore, fc.constant('byIndex'), aTag) },
  {
    weight: 4,
    arbitrary: fc.tuple(aStore, fc.constant('list'), fc.record({ namespace: aNamespace, labelSelector: aSelector })),
  },
  { weight: 1, arbitrary: fc.tuple(aStore, fc.constantFrom('size', 'countByIndex', 'iterate', 'setting')) },
);
const anObject = fc
  .record({
    ref: aRef,
    uid: fc.constantFrom('first', 'first', 'second'),
    labels: someLabels,
    n: fc.nat(5),
    tags: fc.array(aTag, { maxLength: 2 }),
    reads: fc.array(aRead, { maxLength: 3 }),
  })
  .map(({ ref, uid, labels, ...spec }) => thing('any', spec, JSON.parse(JSON.stringify({ ...ref, uid, labels }))));

/** Enough to split the tries, and to pass the sizes at which groups and selectors take another path. */
const crowd = Array.from({ length: 140 }, (_, i) =>
  thing(`a/crowd-${i}`, { n: 1, tags: ['red'], reads: [] }, { labels: { app: `${i % 7}` } }),
);

const aStep = fc.record({
  store: aStore,
  isSkipped: fc.constantFrom(false, false, true),
  action: fc.oneof(
    { weight: 8, arbitrary: fc.record({ type: fc.constantFrom('put', 'put', 'put', 'delete'), object: anObject }) },
    {
      weight: 1,
      arbitrary: fc.record({
        type: fc.constant('relist'),
        objects: fc.array(anObject, { maxLength: 3 }),
        crowd: fc.constantFrom(0, 0, 0, 20, 140),
      }),
    },
    { weight: 1, arbitrary: fc.record({ type: fc.constantFrom('reopen', 'reindex', 'setting') }) },
  ),
});

const brief = (object) => object && `${keyOf(object)} ${object.spec.n}`;

function perform([store, how, argument], world) {
  const snapshot = world[store];
  if (how === 'get') return brief(snapshot.get(argument)) ?? null;
  if (how === 'has') return snapshot.has(argument);
  if (how === 'follow')
    return (
      snapshot
        .get(argument)
        ?.spec.reads.filter((read) => read[1] !== 'follow')
        .map((read) => perform(read, world)) ?? null
    );
  if (how === 'byIndex') return snapshot.byIndex('tag', argument).map(brief);
  if (how === 'list') return snapshot.list(argument).map(brief);
  if (how === 'countByIndex') return [...snapshot.countByIndex('tag')];
  return how === 'size' ? snapshot.size : how === 'setting' ? world.setting : [...snapshot].map(brief);
}

const joined = ({ spec }, world) =>
  spec.n === 0 ? undefined : { seen: spec.reads.map((read) => perform(read, world)), spec };
const shadeOf = (row) => [...row.spec.tags, `${JSON.stringify(row.seen).length % 3}`];
const grouped = (rows, world, value) =>
  rows.length === 3 ? undefined : { rows: rows.map(brief), other: world.right.byIndex('tag', value).length };
const split = ({ spec }, world) =>
  [...new Set<string>(spec.tags)].map((tag) => ({
    name: `tag-${tag}`,
    n: spec.n,
    group: world.groups.get({ name: tag })?.rows ?? null,
  }));
const last = ({ name }, world) => ({ peers: world.many.list().filter((row) => row.name === name).length });

const pipeline = (record$) =>
  record$.pipe(
    derive<any, any, any, any, any>('rows', 'left', joined, { indexes: { shade: shadeOf } }),
    deriveGroups<any, any, any, any>('groups', 'rows', 'shade' as never, grouped),
    deriveMany<any, any, any, any>('many', 'right', split, { onObjectError: () => undefined }),
    derive<any, any, any, any>('last', 'many', last),
  );

/** A `Snapshot` with none of the store's code. It also stands for an application's own implementation. */
function naive(objects, valuesOf = (_) => [] as string[]): any {
  const all = objects.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const get = (ref) => all.find((object) => keyOf(object) === keyOf(ref));
  const byIndex = (_, value) => all.filter((object) => valuesOf(object).includes(value));
  return {
    size: all.length,
    get,
    has: (ref) => !!get(ref),
    list: ({ namespace = undefined, labelSelector = '' } = {}) =>
      all.filter(
        ({ metadata }) =>
          (namespace ?? metadata.namespace) === metadata.namespace && matches(labelSelector, metadata.labels),
      ),
    byIndex,
    countByIndex: () =>
      new Map([...new Set<string>(all.flatMap(valuesOf))].sort().map((value) => [value, byIndex('', value).length])),
    [Symbol.iterator]: () => all.values(),
  };
}

function recomputed(inputs) {
  const world = { ...inputs };
  const rowOf = ({ apiVersion, kind, metadata }, result) => (result ? [{ apiVersion, kind, ...result, metadata }] : []);
  const madeUp = (kind, ref) => ({
    apiVersion: 'rxkube/derived',
    kind,
    metadata: { ...ref, uid: keyOf(ref), resourceVersion: '' },
  });
  world.rows = naive(
    [...world.left].flatMap((object) => rowOf(object, joined(object, world))),
    shadeOf,
  );
  world.groups = naive(
    [...world.rows.countByIndex().keys()].flatMap((name) =>
      rowOf(madeUp('groups', { name }), grouped(world.rows.byIndex('', name), world, name)),
    ),
  );
  const many = [...world.right].flatMap((object) => {
    const { namespace } = object.metadata;
    return split(object, world).flatMap((row) =>
      rowOf(madeUp('many', { ...(namespace && { namespace }), name: row.name }), row),
    );
  });
  world.many = naive(many.filter((row) => many.find((first) => keyOf(first) === keyOf(row)) === row));
  world.last = naive([...world.many].flatMap((row) => rowOf(row, last(row, world))));
  return world;
}

/** A watched store, which can be relisted, and opened again with equal copies or with another index function. */
function source() {
  const model = new Map();
  const events = new Subject<any>();
  const opened = new BehaviorSubject((object) => object.spec.tags);
  const copies = () => JSON.parse(JSON.stringify([...model.values()]));
  const snapshots$ = opened.pipe(
    switchMap((tag) => events.pipe(startWith(sync(...copies())), scanStore({ indexes: { tag } }))),
  );
  let flips = 0;
  function act({ type, object, objects, crowd: size }) {
    if (type === 'reopen') return opened.next(opened.value);
    if (type === 'reindex')
      return opened.next(++flips % 2 ? ({ spec }) => spec.tags.slice(1) : ({ spec }) => spec.tags);
    if (type === 'relist') {
      for (const key of [...model.keys()].filter((key, i) => i % 2 || key.includes('crowd'))) model.delete(key);
      for (const each of [...objects, ...crowd.slice(0, size)]) model.set(keyOf(each), each);
      return events.next(sync(...copies()));
    }
    if (type === 'put') model.set(keyOf(object), object);
    else model.delete(keyOf(object));
    events.next({ type: type === 'put' ? 'MODIFIED' : 'DELETED', object });
  }
  return { snapshots$, act, asNaive: () => naive([...model.values()], opened.value) };
}

const DERIVED = ['rows', 'groups', 'many', 'last'];

// Invariants, for a chain of all three operators, whichever records are left out:
// 1. Each emission equals a computation from scratch, and its rows are deeply frozen.
// 2. An equal row keeps its identity, and so does a snapshot whose rows all do.
// 3. The changes of a derived snapshot add up to it.
it.each([
  ["rxkube's snapshots", 100],
  ["an application's own snapshots", 20],
])('every emission equals a full recomputation, from %s', (which, numRuns) => {
  fc.assert(
    fc.property(fc.array(aStep, { minLength: 10, maxLength: 40, size: 'max' }), (steps) => {
      const sources = { left: source(), right: source() };
      const setting = new BehaviorSubject(0);
      const naiveInputs = () => ({
        left: sources.left.asNaive(),
        right: sources.right.asNaive(),
        setting: setting.value,
      });
      let isSkipping = false;
      const world$ = pipeline(
        combineLatest({ left: sources.left.snapshots$, right: sources.right.snapshots$, setting }).pipe(
          filter(() => !isSkipping),
          which.includes('own') ? map(naiveInputs) : identity,
        ),
      );
      const seen = record<any>(world$);
      const added = new Map();
      world$
        .pipe(
          map(({ groups }) => groups),
          changes(),
        )
        .subscribe(({ before, after }) => (after ? added.set(keyOf(after), after) : added.delete(keyOf(before))));

      for (const { store, action, isSkipped } of steps) {
        const count = seen.values.length;
        isSkipping = isSkipped;
        if (action.type === 'reindex' && which.includes('own')) continue;
        if (action.type === 'setting') setting.next(setting.value + 1);
        else sources[store].act(action as any);
        expect(seen.error).toBeUndefined();
        if (seen.values.length === count) continue;

        const [previous, world, expected] = [...seen.values.slice(-2), recomputed(naiveInputs())];
        for (const name of DERIVED) {
          const rows = world[name].list();
          if (JSON.stringify(rows) !== JSON.stringify(expected[name].list()))
            expect(rows).toEqual(expected[name].list());
          const kept = rows.filter((row) => isDeepStrictEqual(row, previous[name].get(row)));
          expect(isDeeplyFrozen(rows) && kept.every((row) => row === previous[name].get(row))).toBe(true);
          expect(world[name] === previous[name]).toBe(
            kept.length === rows.length && kept.length === previous[name].size,
          );
        }
        expect(naive([...added.values()]).list()).toEqual(world.groups.list());
      }
    }),
    { seed: 20261231, numRuns },
  );
});
