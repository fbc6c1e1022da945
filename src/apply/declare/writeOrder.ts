import { policyOf, type AnySet } from './slotPolicy.js';

/** A slot is written in `tier`, and there after the slots with a lower `step`. */
interface Place {
  readonly tier: number;
  readonly step: number;
}

const orders = new WeakMap<AnySet, ReadonlyMap<string, number>>();

/**
 * Numbers the slots in the order of writes. Slots with one number are written together. A slot whose tier would put it
 * before, or beside, one of its `after` moves to just behind that one. It throws a `TypeError` for a cycle.
 */
export function writeOrderOf(set: AnySet): ReadonlyMap<string, number> {
  if (!orders.has(set)) orders.set(set, numberedSlotsOf(set));
  return orders.get(set)!;
}

function numberedSlotsOf(set: AnySet): ReadonlyMap<string, number> {
  const places = new Map<string, Place>();
  function placeOf(slot: string, dependents: readonly string[]): Place {
    if (dependents.includes(slot)) {
      const cycle = [...dependents.slice(dependents.indexOf(slot)), slot].join(' after ');
      throw new TypeError(`defineResources: option "after" has a cycle: ${cycle}`);
    }
    const known = places.get(slot);
    if (known) return known;
    const gates = policyOf(set, slot).after.map((gate) => placeOf(gate, [...dependents, slot]));
    const earliest = [
      { tier: set.tiers[slot]!, step: 0 },
      ...gates.map(({ tier, step }) => ({ tier, step: step + 1 })),
    ];
    const place = earliest.sort(compare).at(-1)!;
    places.set(slot, place);
    return place;
  }

  const all = Object.keys(set.slots).map((slot) => [slot, placeOf(slot, [])] as const);
  return new Map(all.map(([slot, place]) => [slot, all.filter(([, other]) => compare(other, place) < 0).length]));
}

function compare(a: Place, b: Place): number {
  return a.tier - b.tier || a.step - b.step;
}
