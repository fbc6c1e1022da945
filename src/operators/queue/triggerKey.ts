import type { KubeObject } from '../../model/object.js';
import { isKubeObject, keyOf, type Ref } from '../../model/ref.js';

/** The values that have a key of their own: `keyOf` for a `Ref` or an object, itself for a string or a number. */
export type Keyed = Ref | KubeObject | string | number;

/** Says which values stand for the same work. */
export type KeyFunction<T> = (value: T) => string | number;

export function defaultKey(value: unknown): string | number {
  if (typeof value === 'string' || typeof value === 'number') return value;
  try {
    return keyOf(value as Ref);
  } catch (cause) {
    throw new TypeError('A value that is no Ref, object, string or number needs the option "key"', { cause });
  }
}

export function isLowPriority(trigger: unknown): boolean {
  return (trigger as { priority?: unknown } | null | undefined)?.priority === 'low';
}

/** One trigger that stands for two of one key: the later one, and `low` only if both are. */
export function mergeTriggers<T>(earlier: T, later: T): T {
  return isLowPriority(earlier) ? later : asLive(later);
}

/** `trigger`, without low priority. */
export function asLive<T>(trigger: T): T {
  if (!isLowPriority(trigger)) return trigger;
  const { priority, ...live } = trigger as T & { priority: 'low' };
  return live as T;
}

/** The trigger's tenant in the `ReadyQueue`, where tenants take turns: its namespace, with its cluster if it has one. */
export function tenantOf(trigger: unknown): string {
  const { namespace = '', cluster } = (isKubeObject(trigger) ? trigger.metadata : (trigger ?? {})) as Partial<Ref>;
  return cluster ? `${cluster}/${namespace}` : namespace;
}
