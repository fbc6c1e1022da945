import { describe, expect, test } from '@jest/globals';
import { differencesOf, growthIn, unfinishedIn, violationsIn } from './judge.js';
import { FINALIZER } from './site.js';

const SITE = 'sites/sites/blog';
const [SECRET, ENTRY, PAGE] = ['secrets/sites/blog', 'configmaps/directory/blog', 'configmaps/sites/blog-home'];
const THEME = 'configmaps/sites/dark';

const site = (pages = ['home'], metadata = {}) => ({
  metadata: { name: 'blog', uid: 'owner', generation: 1, finalizers: [FINALIZER], ...metadata },
  spec: { theme: 'dark', pages },
  status: { key: 'one', pages: pages.length, observedGeneration: 1 },
});
const child = (data: object, owner = 'owner') => ({
  metadata: { uid: 'child', labels: { 'rxkube/owner-uid': owner } },
  data,
});
const right = {
  [SITE]: site(),
  [THEME]: { metadata: { uid: 'theme' }, data: { colour: 'black' } },
  [SECRET]: child({ key: 'one' }),
  [ENTRY]: child({ colour: 'black' }),
  [PAGE]: child({ colour: 'black' }),
};
const stateWith = (changes: object) => new Map(Object.entries({ ...right, ...changes }).filter(([, object]) => object));

describe('the history', () => {
  const put = (address: string, object: object) => ({ address, object, isDeleted: false });
  const deleted = (address: string) => ({ address, object: right[address], isDeleted: true });
  const violationsAfter = (changes: object[], deletedByUser: string[] = []) => {
    const history = [...Object.entries(right).map(([address, object]) => put(address, object)), ...changes];
    return violationsIn(history.map((change, revision) => ({ ...change, revision })) as any, new Set(deletedByUser));
  };

  test.each([SECRET, ENTRY, PAGE, THEME, SITE])('deleting %s is wrong, unless a user did it', (address) => {
    expect(violationsAfter([deleted(address)])).toEqual([`${address} was wrongly deleted at revision 5`]);
    expect(violationsAfter([deleted(address)], [right[address].metadata.uid])).toEqual([]);
  });

  test('a child may be deleted after its site has dropped it, but not a moment before', () => {
    expect(violationsAfter([put(SITE, site([])), deleted(PAGE)])).toEqual([]);
    expect(violationsAfter([deleted(PAGE), put(SITE, site([]))])).toHaveLength(1);
    expect(violationsAfter([put(SITE, site(['home'], { deletionTimestamp: 'now' })), deleted(SECRET)])).toEqual([]);
  });

  test("a Secret keeps one value for as long as its site lives, and the site's successor gets its own", () => {
    expect(violationsAfter([put(SECRET, child({ key: 'two' }))])).toEqual([
      `${SECRET} got a second value at revision 5`,
    ]);
    const successor = [put(SITE, site([], { uid: 'next' })), put(SECRET, child({ key: 'two' }, 'next'))];
    expect(violationsAfter(successor)).toEqual([]);
  });
});

test.each([
  [{}, []],
  [{ [PAGE]: undefined }, [`${PAGE} is missing`]],
  [{ [PAGE]: child({ colour: 'meddled' }) }, [`${PAGE} is not black`]],
  [{ [ENTRY]: child({ colour: 'black' }, 'earlier') }, [`${ENTRY} has another owner`]],
  [{ [SITE]: site([]) }, [`${PAGE} is left over`]],
  [{ [SECRET]: child({ key: 'two' }) }, [`${SITE} has an old status`]],
  [{ [SITE]: site(['home'], { finalizers: [] }) }, [`${SITE} has no finalizer`]],
])('a cluster has converged only when each site has just what it asks for (%#)', (changes, unfinished) => {
  expect(unfinishedIn(stateWith(changes))).toEqual(unfinished);
});

test('a cache is wrong where it lacks an object, has one too many, or has other content', () => {
  const cache = stateWith({ [PAGE]: undefined, [ENTRY]: child({ colour: 'lost' }), ghost: child({}) });
  expect(differencesOf(cache, stateWith({})).sort()).toEqual([ENTRY, PAGE, 'ghost']);
  expect(differencesOf(stateWith({}), stateWith({}))).toEqual([]);
});

test('growth counts only after the first third of the samples', () => {
  const samples = (...sizes: number[]) =>
    sizes.map((size) => ({ heap: size * 2 ** 20, sockets: size, descriptors: size * 10 }));
  expect(growthIn(samples(10, 14, 14, 15, 14, 14))).toEqual([]);
  expect(growthIn(samples(10, 11, 12, 13, 14, 15))).toEqual([
    'heap grew from 11534336 to 15728640',
    'sockets grew from 11 to 15',
    'descriptors grew from 110 to 150',
  ]);
});
