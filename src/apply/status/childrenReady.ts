import type { KubeObject } from '../../model/object.js';
import { aName, checkOptions } from '../../model/options.js';
import { checkStage, slotStatesOf, type Applied, type Resources, type Slots } from '../resources.js';
import { messageListing } from './conditions.js';

/** Options of {@link childrenReady}. */
export interface ChildrenReadyOptions<Type extends string = string> {
  /** The type of the condition. Default: `Ready`. */
  readonly type?: Type;
}

/** The condition that {@link childrenReady} gives. */
export interface ChildrenCondition<Type extends string = 'Ready'> {
  readonly type: Type;
  readonly status: 'True' | 'False';
  readonly reason: 'ChildrenReady' | 'ChildrenNotReady' | 'ChildFailed';
  readonly message: string;
}

/**
 * A condition that is `True` when no slot waits and every child is ready, by its slot's `ready` or else `readinessOf`.
 * Otherwise its message names the children that have failed, then those that are not ready and the slots that wait.
 *
 * ```ts
 * await setStatus(applied, () => ({ conditions: [childrenReady(applied)] }));
 * ```
 */
export function childrenReady<O extends KubeObject, S extends Slots, Type extends string = 'Ready'>(
  applied: Resources<O, S, Applied>,
  options?: ChildrenReadyOptions<Type>,
): ChildrenCondition<NoInfer<Type>> {
  checkStage('childrenReady', applied, 'applied');
  checkOptions('childrenReady', options, { type: aName });
  const type = options?.type ?? ('Ready' as Type);
  const hindrances = slotStatesOf(applied)
    .flatMap((slot) => slot.hindrances())
    .sort((a, b) => Number(b.isFailure) - Number(a.isFailure));
  const [first] = hindrances;
  if (!first) return { type, status: 'True', reason: 'ChildrenReady', message: 'All children are ready' };
  const message = messageListing(hindrances.map((hindrance) => hindrance.message));
  return { type, status: 'False', reason: first.isFailure ? 'ChildFailed' : 'ChildrenNotReady', message };
}
