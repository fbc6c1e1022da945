import type { KubeObject } from '../model/object.js';
import { RecentMap } from '../model/recentMap.js';
import type { Group } from './keyIndex.js';

// A list that has not changed is given as the same array, whichever snapshot is asked. Each is remembered on something
// that lasts as long as the list can, so no store has to follow its lists. And each is held weakly, since it may have
// objects that are gone: once the application has let go of an array, it cannot tell a new one from it.

type WeakList = WeakRef<readonly unknown[]>;

/** Selectors are made by users, and could be without number. */
const MOST_SELECTORS = 32;

/** A list that has not changed still begins with the same object. */
const byFirstObject = new WeakMap<KubeObject, RecentMap<WeakList>>();

/** `objects`, which are those of `group`, or an earlier list of the very same objects. */
export function knownListOfGroup<T>(group: Group, objects: readonly T[]): readonly T[] {
  group.lastList = unlessSame(objects, group.lastList);
  return group.lastList.deref() as readonly T[];
}

/** `objects`, which a selector has found, or an earlier list of the very same objects for that `query`. */
export function knownListOfSelector<T extends KubeObject>(query: string, objects: readonly T[]): readonly T[] {
  const lists = byFirstObject.get(objects[0]!) ?? new RecentMap(MOST_SELECTORS);
  const list = unlessSame(objects, lists.get(query));
  lists.set(query, list);
  byFirstObject.set(objects[0]!, lists);
  return list.deref() as readonly T[];
}

function unlessSame(objects: readonly unknown[], known: WeakList | undefined): WeakList {
  const list = known?.deref();
  const isSame = list?.length === objects.length && objects.every((object, i) => object === list[i]);
  return isSame ? known! : new WeakRef(objects);
}
