import { describeObject, type KubeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { isApplied } from '../drift/applyManifest.js';
import { checkedManifestOf } from './handedOver.js';
import { isRetained } from './marks.js';
import { isOwnChild, OwnershipError, standingOf, type Standing } from './ownership.js';
import type { WantedChild } from './wantedChild.js';

/** What it takes to make an object the wanted child. */
export type Step =
  | 'leave'
  | 'create'
  /** Write it as one's own, if the owner is still there. */
  | 'adopt'
  | 'update'
  /** Take the mark of a retained child off, and give it an owner reference. */
  | 'release'
  /** Enter the field manager in the `managedFields` of a child that was restored in a target. */
  | 'sign'
  /** It is being deleted, and a new one is due when it has gone. */
  | 'await deletion';

type Found = Exclude<Standing['type'], 'foreign'> | 'missing';

/** The step for each mode and each state of the object. One that is `ours` may need another step after all. */
const STEPS: Readonly<Record<WantedChild['mode'], Readonly<Record<Found, Step>>>> = {
  apply: { missing: 'create', unowned: 'adopt', stray: 'adopt', ours: 'leave' },
  'create once': { missing: 'create', unowned: 'leave', stray: 'adopt', ours: 'leave' },
  keep: { missing: 'leave', unowned: 'leave', stray: 'leave', ours: 'leave' },
};

/** Decides what to do about `current`, the object that has the child's name. It throws if that is someone else's. */
export function planChild(applier: Applier, child: WantedChild, current: KubeObject | undefined): Step {
  if (!current) return STEPS[child.mode].missing;
  const found = standingUnlessForeign(applier, child, current);
  if (child.mode === 'apply' && child.policy.replace && current.metadata.deletionTimestamp) return 'await deletion';
  if (found !== 'ours' || child.mode === 'keep') return STEPS[child.mode][found];
  if (child.mode === 'apply' && !isApplied(applier, checkedManifestOf(applier, child), current)) return 'update';
  if (child.mode === 'create once' && !isOwnChild(applier, current)) return 'sign';
  return isRetained(current) && !child.policy.retain ? 'release' : 'leave';
}

function standingUnlessForeign(applier: Applier, { slot, policy }: WantedChild, object: KubeObject): Found {
  const { owner, target } = applier;
  if (object.metadata.uid === owner.metadata.uid) {
    throw new OwnershipError(`${describeObject(object)} cannot be a child of itself`);
  }
  const refusal = (reason: string) =>
    new OwnershipError(
      `${describeObject(object)} on cluster "${target.name}" ${reason}, so ${describeObject(owner)} cannot have it`,
    );
  const standing = standingOf(applier, object);
  if (standing.type === 'foreign') throw refusal(`belongs to ${standing.holder}`);
  if (standing.type === 'unowned' && !policy.adopt) throw refusal(`exists already and slot "${slot}" adopts nothing`);
  return standing.type;
}
