import type { KubeObject } from '../model/object.js';
import { RecentMap } from '../model/recentMap.js';
import type { Group } from './keyIndex.js';

// A list that has not changed is given as the same array, whichever snapshot is asked. Each is remembered on something
// that lasts as long as the list can, and goes with it. So no store has to follow its lists, or to forget them.

/** Selectors are made by users, and could be without number. */
const MOST_SELECTORS = 32;

/** A list that has not changed still begins with the same object. */
const byFirstObject = new WeakMap<KubeObject, RecentMap<readonly KubeObject[]>>();

/** `objects`, which are those of `group`, or an earlier list of the very same objects. */
export function knownListOfGroup<T>(group: Group, objects: readonly T[]): readonly T[] {
  return (group.lastList = unlessSame(objects, group.lastList));
}

/** `objects`, which a selector has found, or an earlier list of the very same objects for that `query`. */
export function knownListOfSelector<T extends KubeObject>(query: string, objects: readonly T[]): readonly T[] {
  const lists = byFirstObject.get(objects[0]!) ?? new RecentMap(MOST_SELECTORS);
  const list = unlessSame(objects, lists.get(query));
  lists.set(query, list);
  byFirstObject.set(objects[0]!, lists);
  return list;
}

function unlessSame<T>(objects: readonly T[], known: readonly unknown[] | undefined): readonly T[] {
  const isSame = known?.length === objects.length && objects.every((object, i) => object === known[i]);
  return isSame ? (known as readonly T[]) : objects;
}
