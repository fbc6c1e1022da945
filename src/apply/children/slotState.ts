import { describeObject, type KubeObject } from '../../model/object.js';
import type { SlotPolicy } from '../declare/slotPolicy.js';
import { withoutManagedFields } from '../objectRequests.js';
import type { Hindrance, SlotState } from '../resources.js';
import { messageListing } from '../status/conditions.js';
import { readinessBy } from '../status/readinessOf.js';
import type { WantedChild } from './wantedChild.js';
import type { ChildResult } from './writeChild.js';

type Results = readonly (readonly [WantedChild, ChildResult])[];

/** The state of a slot that is skipped, because its kind is not served. It counts as ready. */
export function skippedSlot(slot: string): SlotState {
  return { slot, children: undefined, hindrances: () => [] };
}

/** The state of a slot whose children had these `results`. `shutGates` are those of its `after` that are not ready. */
export function slotStateOf(
  slot: string,
  policy: SlotPolicy,
  results: Results,
  shutGates: readonly SlotState[],
): SlotState {
  if (results.some(([, { type }]) => type !== 'settled')) return waitingSlot(slot, results, shutGates);
  const objects = results.map(([, { object }]) => object && withoutManagedFields(object));
  let hindrances: readonly Hindrance[] | undefined;
  return {
    slot,
    children: objects.filter((object) => object !== undefined),
    hindrances: () => (hindrances ??= results.flatMap(([child], index) => hindrancesOf(policy, child, objects[index]))),
  };
}

function waitingSlot(slot: string, results: Results, shutGates: readonly SlotState[]): SlotState {
  const waitingFor = (waitsFor: readonly string[], causes: readonly Hindrance[], own: readonly Hindrance[]) => {
    const waiting = { slot, waitsFor, message: messageListing(causes.map(({ message }) => message)) };
    return { slot, children: undefined, waiting, hindrances: () => own };
  };
  if (results.some(([, { type }]) => type === 'held')) {
    const gates = shutGates.map((gate) => gate.slot);
    const causes = shutGates.flatMap((gate) => gate.hindrances());
    return waitingFor(gates, causes, [{ isFailure: false, message: `${slot} waits for ${gates.join(' and ')}` }]);
  }
  const replacing = results.flatMap(([child, result]): Hindrance[] =>
    result.type === 'replacing' ? [{ isFailure: false, message: result.waitsBecause, child: child.body }] : [],
  );
  return waitingFor([slot], replacing, replacing);
}

function hindrancesOf({ ready }: SlotPolicy, child: WantedChild, object: KubeObject | undefined): Hindrance[] {
  const { state, message } = object
    ? readinessBy(ready, object, `"ready.${child.slot}"`)
    : { state: 'waiting', message: 'it was to be kept, but does not exist' };
  if (state === 'ready') return [];
  return [{ isFailure: state === 'failed', message: `${describeObject(child.body)}: ${message}`, child: child.body }];
}
