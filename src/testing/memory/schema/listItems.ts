import { isRecord } from '../../../model/json.js';
import { jsonTextOf } from '../../../model/jsonText.js';
import type { Document } from '../document.js';

/** What tells an item of a custom resource's list from the others: its keys in a list map, or else all of it. */
export function identityOf(item: unknown, list: Document): string {
  const keys: string[] | undefined = list['x-kubernetes-list-map-keys'];
  return jsonTextOf(keys && isRecord(item) ? Object.fromEntries(keys.map((key) => [key, item[key]])) : item);
}

/** Finds what an item was before an update. Only the items of a list map have a past. */
export function counterpartsIn(old: unknown, list: Document): (item: unknown) => unknown {
  if (!list['x-kubernetes-list-map-keys'] || !Array.isArray(old)) return () => undefined;
  const olds = new Map(old.map((item) => [identityOf(item, list), item]));
  return (item) => olds.get(identityOf(item, list));
}
