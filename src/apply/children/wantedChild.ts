import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { isCreateOnce, type CreateOnce } from '../declare/createOnce.js';
import type { PathStep } from '../declare/fieldPath.js';
import { handedOverPathsOf } from '../declare/handOver.js';
import { isKept } from '../declare/keep.js';
import { policyOf, type AnySet, type SlotPolicy } from '../declare/slotPolicy.js';
import type { ChildBody } from '../resources.js';
import { withRetention } from './marks.js';

/** A prepared child: a body, and the policy by which it is written. */
export type WantedChild = {
  readonly slot: string;
  readonly kind: Kind;
  readonly policy: SlotPolicy;
  /** It has the mark of a retained child if its slot retains, and no other mark yet. */
  readonly body: ChildBody;
} & (
  | { readonly mode: 'apply'; readonly handedOver: readonly (readonly PathStep[])[] }
  | { readonly mode: 'create once'; readonly generate: CreateOnce<KubeObject>['generate'] }
  | { readonly mode: 'keep' }
);

/** A {@link WantedChild} that was given as a manifest. */
export type ManifestChild = Extract<WantedChild, { readonly mode: 'apply' }>;

/** The children of all slots, in the order in which they were given. */
export function wantedChildrenOf(set: AnySet, prepared: Readonly<Record<string, readonly object[]>>): WantedChild[] {
  return Object.entries(set.slots).flatMap(([slot, kind]) => {
    const policy = policyOf(set, slot);
    return prepared[slot]!.map((item): WantedChild => {
      const body = withRetention((isCreateOnce(item) ? item.manifest : item) as ChildBody, policy.retain);
      if (isCreateOnce(item)) return { slot, kind, policy, body, mode: 'create once', generate: item.generate };
      if (isKept(item)) return { slot, kind, policy, body, mode: 'keep' };
      return { slot, kind, policy, body, mode: 'apply', handedOver: handedOverPathsOf(item) };
    });
  });
}
