// `scanStore` and `changes` alone. Unlike `reflect`, they take a `SYNC` in one stall of the event loop.
import { Subject } from 'rxjs';
import { changes, scanStore, type Namespaced, type Snapshot, type WatchEvent } from 'rxkube/operators';
import { heapUsed, millisecondsOf, report } from './measure.js';

type Item = Namespaced<'Item', { spec: { group: string } }>;
/** The index value of object number `i` at its `version`. */
type Grouping = (i: number, version: number) => string;

const LARGE = 100_000;
const UPDATES = 20_000;
const ROUNDS = 5;

const inTens: Grouping = (i) => `app-${Math.floor(i / 10)}`;
const alone: Grouping = (i) => `app-${i}`;
const betweenTwo: Grouping = (_, version) => (version % 2 === 0 ? 'running' : 'pending');

// Through JSON, so that the strings are flat, as those from a server are.
function item(i: number, version: number, grouping: Grouping): Item {
  const name = `application-7d9f8b6c5d-${String(i).padStart(6, '0')}`;
  const namespace = `team-${String(Math.floor(i / 2000)).padStart(2, '0')}`;
  const metadata = { namespace, name, uid: `uid-${i}`, resourceVersion: `${version}` };
  return JSON.parse(
    JSON.stringify({ apiVersion: 'v1', kind: 'Item', metadata, spec: { group: grouping(i, version) } }),
  );
}

/** In key order, as a server lists them. */
function items(count: number, grouping: Grouping): Item[] {
  return Array.from({ length: count }, (_, i) => item(i, 0, grouping));
}

/** A store with one index, and `changes` on it. */
function openStore() {
  const events = new Subject<WatchEvent<Item>>();
  const snapshots$ = events.pipe(scanStore({ indexes: { group: (object) => object.spec.group } }));
  const store = { events, changed: 0, latest: undefined as Snapshot<Item, 'group'> | undefined };
  snapshots$.subscribe((snapshot) => (store.latest = snapshot));
  snapshots$.pipe(changes()).subscribe(() => store.changed++);
  return store;
}

function medianOf(measure: (round: number) => number): number {
  return Array.from({ length: ROUNDS }, (_, round) => measure(round)).sort((a, b) => a - b)[ROUNDS >> 1]!;
}

function expectChanges(store: { changed: number }, count: number): void {
  if (store.changed !== count) throw new Error(`Expected ${count} changes, but saw ${store.changed}`);
}

function microsecondsPerUpdate(size: number, grouping: Grouping): number {
  const store = openStore();
  store.events.next({ type: 'SYNC', objects: items(size, grouping) });
  const versions = new Uint32Array(size);
  const time = medianOf((round) => {
    const updates = Array.from({ length: UPDATES }, (_, n): WatchEvent<Item> => {
      const i = ((round * UPDATES + n) * 7907) % size;
      return { type: 'MODIFIED', object: item(i, ++versions[i]!, grouping) };
    });
    return millisecondsOf(() => updates.forEach((update) => store.events.next(update)));
  });
  expectChanges(store, size + ROUNDS * UPDATES);
  return (time * 1000) / UPDATES;
}

function reportUpdates(label: string, grouping: Grouping): void {
  const small = microsecondsPerUpdate(1000, grouping);
  const large = microsecondsPerUpdate(LARGE, grouping);
  report(`${label}, at 1,000 objects`, small, 'µs');
  report(`${label}, at 100,000 objects`, large, 'µs');
  report('  the second over the first', large / small, 'times', { atMost: 5 });
}

function shuffled(objects: Item[]): Item[] {
  return objects.map((_, i) => objects[(i * 7907) % objects.length]!);
}

async function reportSync(label: string, objects: Item[]): Promise<void> {
  const sync = (store = openStore()) => millisecondsOf(() => store.events.next({ type: 'SYNC', objects }));
  const before = await heapUsed();
  const store = openStore();
  sync(store);
  const held = (await heapUsed()) - before;
  expectChanges(store, LARGE);
  report(
    `SYNC of 100,000 and its changes, ${label}`,
    medianOf(() => sync()),
    'ms',
    { atMost: 500 },
  );
  report('  heap per object, beside the object itself', held / LARGE, 'bytes');
}

function reportLaterUse(): void {
  const objects = items(LARGE, inTens);
  const store = openStore();
  const sync = () => millisecondsOf(() => store.events.next({ type: 'SYNC', objects }));
  let version = 0;
  const afterChanges = (count: number, measure: () => number) =>
    medianOf(() => {
      version++;
      for (let i = 0; i < count; i++) objects[i] = item(i, version, inTens);
      return measure();
    });
  sync();
  report('new list of 100,000, none changed', afterChanges(0, sync), 'ms', { atMost: 500 });
  report('new list of 100,000, 100 changed', afterChanges(100, sync), 'ms', { atMost: 500 });
  report('new list of 100,000, all changed', afterChanges(LARGE, sync), 'ms', { atMost: 500 });
  expectChanges(store, LARGE + ROUNDS * (100 + LARGE));

  const read = (use: (snapshot: Snapshot<Item, 'group'>) => unknown) =>
    afterChanges(1, () => {
      store.events.next({ type: 'MODIFIED', object: objects[0]! });
      return millisecondsOf(() => use(store.latest!));
    });
  report(
    'list of 100,000, on a new snapshot',
    read((all) => all.list()),
    'ms',
  );
  report(
    'list of one namespace of 2,000, on a new snapshot',
    read((all) => all.list({ namespace: 'team-00' })),
    'ms',
  );
}

reportUpdates('update and changes, one index', inTens);
reportUpdates('update that moves between two index values', betweenTwo);
await reportSync('10 per index value', items(LARGE, inTens));
await reportSync('1 per index value', items(LARGE, alone));
await reportSync('one index value', items(LARGE, betweenTwo));
await reportSync('out of order', shuffled(items(LARGE, inTens)));
reportLaterUse();
