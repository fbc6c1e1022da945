import type { KubeObject, WatchEvent } from '../model/object.js';
import { localKeyOf } from '../model/ref.js';
import { byKey, hashOfKey } from './bucket.js';
import { indexedObjectOf, type Contents, type IndexedObject } from './contents.js';
import { ContentsEditor } from './contentsEditor.js';
import { find, forEachItem, replaceItem, sizeOf } from './trie.js';

/** `contents` after `event`: the very same value when the event changes nothing. */
export function applyEvent<T extends KubeObject>(contents: Contents<T>, event: WatchEvent<T>): Contents<T> {
  switch (event?.type) {
    case 'SYNC':
      return applyList(contents, event.objects);
    case 'ADDED':
    case 'MODIFIED':
      return applyOne(contents, keyOfObject(event.object), event.object);
    case 'DELETED':
      return applyOne(contents, keyOfObject(event.object), undefined);
    default:
      throw new TypeError('A store takes watch events, whose type is SYNC, ADDED, MODIFIED or DELETED');
  }
}

function applyOne<T extends KubeObject>(contents: Contents<T>, key: string, object: T | undefined): Contents<T> {
  const hash = hashOfKey(key);
  const before = find(contents.objects, key, hash);
  if (before?.object === object) return contents;
  const after = object && indexedObjectOf(contents, key, object, before);
  if (after && after.values === before?.values) {
    // Most events leave every index as it is.
    const { indexers, objects, namespaces, indexes, era } = contents;
    return { indexers, objects: replaceItem(objects, after, hash), namespaces, indexes, era };
  }
  const editor = new ContentsEditor(contents);
  editor.put(key, before, after);
  return editor.finish();
}

// Only what differs is edited, so the new contents share the rest with the old.
function applyList<T extends KubeObject>(contents: Contents<T>, objects: readonly T[]): Contents<T> {
  // Sorting puts repeated keys side by side, and the last one is kept. The API server lists in key order, so the sort
  // usually takes linear time, and far less than filling a Map would.
  const listed = objects
    .map((object) => ({ key: keyOfObject(object), object }))
    .sort(byKey)
    .filter(({ key }, position, all) => key !== all[position + 1]?.key);

  const editor = new ContentsEditor(contents);
  const stillListed: IndexedObject<T>[] = [];
  const held = sizeOf(contents.objects);
  for (const { key, object } of listed) {
    const indexed = held > 0 ? find(contents.objects, key) : undefined;
    if (indexed) stillListed.push(indexed);
    editor.replace(key, indexed, object);
  }
  if (stillListed.length < held) {
    const kept = new Set(stillListed);
    forEachItem(contents.objects, (indexed) => kept.has(indexed) || editor.replace(indexed.key, indexed, undefined));
  }

  const edited = editor.finish();
  return edited === contents ? contents : { ...edited, era: {}, sorted: listed.map(({ object }) => object) };
}

function keyOfObject(object: KubeObject): string {
  if (!object?.metadata?.name) throw new TypeError('An object in a store needs metadata.name');
  return localKeyOf(object);
}
