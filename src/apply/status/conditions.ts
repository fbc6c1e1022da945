import { isRecord } from '../../model/json.js';
import { timestampOf } from '../../model/timestamps.js';
import { truncateToBytes } from '../events/eventBody.js';

/** The limit of `metav1.Condition`. Built-in kinds count bytes, and CRDs characters. */
const MESSAGE_BYTES = 32_768;

/**
 * An entry of `status.conditions`, as `metav1.Condition` defines it.
 *
 * ```ts
 * type WebApp = Namespaced<'WebApp', { status?: { observedGeneration?: number; conditions?: Condition[] } }>;
 * ```
 */
export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  /** Why, as one word in CamelCase. */
  readonly reason: string;
  /** For people to read. It is cut at 32,768 bytes. */
  readonly message: string;
  /** When `status` last changed. */
  readonly lastTransitionTime: string;
  /** The generation of the object for which the condition was set. */
  readonly observedGeneration?: number;
}

/** A condition of type `C` as a caller sets it: without the two stamps, which rxkube writes. */
export type UnstampedCondition<C = Condition> = C extends unknown
  ? Omit<C, 'lastTransitionTime' | 'observedGeneration'> & {
      readonly lastTransitionTime?: never;
      readonly observedGeneration?: never;
      readonly remove?: never;
    }
  : never;

/** Sets or removes the condition of one type. */
export type ConditionUpdate<C = Condition> =
  UnstampedCondition<C> | { readonly type: C extends { readonly type: infer T } ? T : string; readonly remove: true };

/** The values for `lastTransitionTime` and `observedGeneration` in one status write. */
export interface Stamps {
  /** Milliseconds since 1970. */
  readonly now: number;
  /** Absent for a kind that has no generations. */
  readonly generation?: number;
}

/** Keeps a message readable, and far below the size that a schema allows. */
const MOST_NAMED = 5;

/** The message of a condition that has these problems. */
export function messageListing(problems: readonly string[]): string {
  const more = problems.length > MOST_NAMED ? [`and ${problems.length - MOST_NAMED} more`] : [];
  return [...problems.slice(0, MOST_NAMED), ...more].join('; ');
}

type AnyCondition = Readonly<Record<string, unknown>>;

/**
 * Merges `updates` into `current` by type. Conditions keep their places, and new ones go last. Of two updates of one
 * type, the later counts.
 */
export function mergeConditions(
  current: unknown,
  updates: unknown,
  { now, generation }: Stamps,
): readonly AnyCondition[] {
  const byType = new Map(checkedUpdates(updates).map((update) => [update.type, update]));
  const existing = Array.isArray(current) ? current.filter(isRecord) : [];
  const stamped = (update: AnyCondition, before?: AnyCondition): AnyCondition[] => {
    const { remove, observedGeneration, ...fields } = update;
    if (remove === true) return [];
    const message = typeof fields.message === 'string' && { message: truncateToBytes(fields.message, MESSAGE_BYTES) };
    const since = before?.status === update.status ? before?.lastTransitionTime : undefined;
    const lastTransitionTime = since ?? timestampOf(now);
    return [
      {
        ...fields,
        ...message,
        lastTransitionTime,
        ...(generation !== undefined && { observedGeneration: generation }),
      },
    ];
  };
  const added = [...byType.values()].filter(({ type }) => !existing.some((condition) => condition.type === type));
  return [
    ...existing.flatMap((before) => (byType.has(before.type) ? stamped(byType.get(before.type)!, before) : [before])),
    ...added.flatMap((update) => stamped(update)),
  ];
}

function checkedUpdates(updates: unknown): readonly AnyCondition[] {
  if (!Array.isArray(updates)) throw new TypeError('conditions must be an array');
  return updates.map((update: unknown, index) => {
    if (!isRecord(update) || typeof update.type !== 'string' || !update.type) {
      throw new TypeError(`conditions[${index}] needs a type`);
    }
    if (update.remove !== true && typeof update.status !== 'string') {
      throw new TypeError(`The condition "${update.type}" needs a status such as "True", or remove: true`);
    }
    return update;
  });
}
