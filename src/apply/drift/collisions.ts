import { getField, isRecord, valueAt } from '../../model/json.js';

/** The fields that tell the items of a list apart, whichever of them is the list's key. */
const IDENTIFYING_FIELDS = ['name', 'port', 'nodePort', 'hostPort'];

/** An item of a manifest's list, and the live item with the same key, if there is one. */
export interface ItemPair {
  readonly wanted: unknown;
  readonly live: unknown;
}

/**
 * Finds the fields in which a live item has a name or a port that the manifest is about to give to another item. After a
 * Service's port was changed from 80 to 81, the edited copy still has the `name` and the `nodePort` of the manifest's port.
 */
export function collisionFinder(pairs: readonly ItemPair[]): (item: unknown) => string[] {
  const claims = pairs.flatMap(({ wanted, live }) =>
    IDENTIFYING_FIELDS.flatMap((field) => {
      const claim = claimOf(wanted, field);
      return claim && claim !== claimOf(live, field) ? [claim] : [];
    }),
  );
  const claimed = new Set<string | undefined>(claims);
  return (item) => IDENTIFYING_FIELDS.filter((field) => claimed.has(claimOf(item, field)));
}

/** Each protocol has its own port numbers, so 53 for UDP does not collide with 53 for TCP. */
function claimOf(item: unknown, field: string): string | undefined {
  const value = valueAt(item, [field]);
  if (!isRecord(item) || (typeof value !== 'string' && typeof value !== 'number')) return undefined;
  const protocol = getField(item, 'protocol');
  return JSON.stringify([field, value, field !== 'name' && typeof protocol === 'string' ? protocol : 'TCP']);
}
