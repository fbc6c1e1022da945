import type { ApiError } from '../../model/errors/apiError.js';
import { getField } from '../../model/json.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import type { Slots } from '../resources.js';
import type { Readiness } from '../status/readinessOf.js';

/** How a child of type `T` is deleted and created again, when the server refuses to change it. */
export interface Replacement<T> {
  /**
   * What becomes of the objects that the child owns, such as its pods. `Foreground` deletes them before the new child is
   * created, `Background` meanwhile, and `Orphan` leaves them. Default: `Background`.
   */
  readonly propagation?: 'Foreground' | 'Background' | 'Orphan';
  /**
   * Whether `live` may be deleted now, given the server's refusal to change it. While it may not, its slot waits. It is
   * required for claims, volumes, Namespaces and CRDs. Default: always.
   */
  readonly when?: (live: T, refusal: ApiError) => boolean | undefined;
}

/** What the options of `defineResources` say about one slot. */
export interface SlotPolicy {
  /** The slots that must be ready before this one is written. */
  readonly after: readonly string[];
  /** Whether another slot comes after this one. */
  readonly isGate: boolean;
  readonly ready?: (child: KubeObject) => boolean | Readiness | undefined;
  readonly replace?: Replacement<KubeObject>;
  readonly retain: boolean;
  readonly optional: boolean;
  readonly adopt: boolean;
}

/** A resource set, of any owner. */
export interface AnySet {
  readonly slots: Slots;
  readonly tiers: Readonly<Record<string, number>>;
}

/** A registered symbol, so that the ES module and the CommonJS build read each other's sets. */
export const POLICIES = Symbol.for('rxkube.slotPolicies');

const PLAIN: SlotPolicy = { after: [], isGate: false, retain: false, optional: false, adopt: true };

/** The policy of one slot of `set`. */
export function policyOf(set: Pick<AnySet, 'slots'>, slot: string): SlotPolicy {
  return getField((set as { [POLICIES]?: Record<string, SlotPolicy> })[POLICIES], slot) ?? PLAIN;
}

/** The slots of `set` that hold `kind`. A child's marks do not name its slot, so one that is not wanted may be of any. */
export function slotsOfKind({ slots }: Pick<AnySet, 'slots'>, kind: Kind): string[] {
  return Object.keys(slots).filter((slot) => groupKindOf(slots[slot]!) === groupKindOf(kind));
}

/** Whether a slot of `set` that holds `kind` is `optional`. */
export function isOptionalKind(set: Pick<AnySet, 'slots'>, kind: Kind): boolean {
  return slotsOfKind(set, kind).some((slot) => policyOf(set, slot).optional);
}

/** Whether `set` retains every child of `kind`, whichever slot it came from. */
export function isRetainedKind(set: Pick<AnySet, 'slots'>, kind: Kind): boolean {
  return slotsOfKind(set, kind).every((slot) => policyOf(set, slot).retain);
}
