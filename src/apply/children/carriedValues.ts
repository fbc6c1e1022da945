import { getField, isRecord } from '../../model/json.js';
import { jsonIn } from '../../model/jsonText.js';
import { CARRIED_ANNOTATION_PREFIX } from '../../model/markKeys.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { identityOf } from '../declare/prepare.js';
import { digestOf, digestOfText } from '../digest.js';
import { readLive, retryWhenStale, withPrefix, writeTo } from '../objectRequests.js';
import { handedValuesIn, type HandedValues } from './handedOver.js';
import { isCurrent, ownerAddress } from './liveOwner.js';
import { placementOf } from './marks.js';
import type { ManifestChild, WantedChild } from './wantedChild.js';

// Between the two steps of a replacement no object has the child's handed-over values, and the process may die there.
// So they are noted in an annotation of the owner before the delete, and forgotten once the new child exists.

/** Notes `values` on `owner`, unless it has them. */
export async function noteCarried(
  applier: Applier,
  child: ManifestChild,
  owner: KubeObject,
  values: HandedValues,
): Promise<void> {
  const [key, text] = [keyOf(applier, child), JSON.stringify(values)];
  if (getField(owner.metadata.annotations, key) === text) return;
  // Not guarded by resource version, or the children that are replaced together would conflict. The uid cannot be patched.
  await patchOwner(applier, { uid: owner.metadata.uid, annotations: { [key]: text } }).catch((error: unknown) => {
    throw withPrefix(error, `Could not note the handed-over fields of ${describeObject(child.body)} on its owner`);
  });
}

/** Follows the other writer's changes to `dying`, a child whose values are noted and whose deletion takes a while. */
export async function renewCarried(applier: Applier, child: ManifestChild, dying: KubeObject): Promise<void> {
  const { owner } = applier;
  if (child.handedOver.length === 0 || getField(owner.metadata.annotations, keyOf(applier, child)) === undefined)
    return;
  await noteCarried(applier, child, owner, handedValuesIn(dying, child));
}

/** What {@link noteCarried} noted on `owner`, if anything. */
export function carriedIn(owner: KubeObject, applier: Applier, child: ManifestChild): HandedValues | undefined {
  const key = keyOf(applier, child);
  const text = getField(owner.metadata.annotations, key);
  if (text === undefined) return undefined;
  const values = jsonIn(text);
  if (isRecord(values)) return values;
  throw new Error(`The annotation ${key} of ${describeObject(owner)} is no JSON object: mend or remove it`);
}

/**
 * Removes the applier's notes, but for those of the `unsettled` children. `isSeen` says that a live read has shown one. It
 * removes none if the owner has changed since it was prepared: they may then be a later run's.
 */
export async function forgetCarried(
  applier: Applier,
  unsettled: readonly WantedChild[],
  isSeen: boolean,
): Promise<void> {
  const spentIn = ({ metadata }: KubeObject) =>
    Object.keys(metadata.annotations ?? {}).filter(
      // Every apply comes this way, and the first test spares it a digest for each annotation of its owner.
      (key) =>
        key.startsWith(CARRIED_ANNOTATION_PREFIX) &&
        key.startsWith(prefixOf(applier)) &&
        !unsettled.some((child) => keyOf(applier, child) === key),
    );
  if (!isSeen && spentIn(applier.owner).length === 0) return;
  const address = ownerAddress(applier);
  await retryWhenStale(address, await readLive(address), async (live) => {
    if (!isCurrent(applier, live) || spentIn(live).length === 0) return;
    const annotations = Object.fromEntries(spentIn(live).map((key) => [key, null]));
    await patchOwner(applier, { resourceVersion: live.metadata.resourceVersion, annotations });
  });
}

function patchOwner(applier: Applier, metadata: object): Promise<KubeObject> {
  const { dryRun, fieldManager } = applier;
  const patch = { verb: 'patch', patchType: 'merge', query: { fieldManager }, body: { metadata } } as const;
  return writeTo({ ...ownerAddress(applier), dryRun }, patch);
}

function keyOf(applier: Applier, { body }: WantedChild): string {
  return prefixOf(applier) + digestOfText(identityOf(body)).slice(0, 16);
}

function prefixOf(applier: Applier): string {
  const target = placementOf(applier) === 'target' ? applier.target.name : '';
  return `${CARRIED_ANNOTATION_PREFIX}${digestOf([applier.fieldManager, applier.setName, target]).slice(0, 16)}-`;
}
