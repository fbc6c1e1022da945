import { deepEqual } from '../../model/json.js';
import type { KubeObject, OwnerReference } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { writeChildTo, type ObjectAddress } from '../objectRequests.js';
import { isRetained, marked, marksOf, referenceOf, withRetention } from './marks.js';

/**
 * Whether the child's mark of retention and its owner reference are as `retained` requires. The reference must name the
 * owner's present version: by one that is no longer served, the garbage collector cannot find the owner.
 */
export function hasFittingReference(applier: Applier, object: KubeObject, retained: boolean): boolean {
  const wanted = referenceOf(applier, withRetention(object, retained));
  const found = ownReferenceIn(applier, object);
  if (isRetained(object) !== retained) return false;
  return retained ? !found : !wanted || wanted.apiVersion === found?.apiVersion;
}

/** Gives `object` all its marks and its owner reference, and touches nothing else. It conflicts if that has changed. */
export function writeMarks(
  applier: Applier,
  address: ObjectAddress,
  object: KubeObject,
  retained: boolean,
): Promise<KubeObject> {
  const wanted = withRetention(object, retained);
  const { labels, annotations } = marksOf(applier, wanted);
  const { resourceVersion, ownerReferences } = marked(applier, wanted).metadata;
  const metadata = {
    resourceVersion,
    labels,
    annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, value ?? null])),
    ...(!deepEqual(ownerReferences, object.metadata.ownerReferences) && { ownerReferences: ownerReferences ?? null }),
  };
  const query = { fieldManager: applier.fieldManager };
  return writeChildTo(address, { verb: 'patch', patchType: 'merge', query, body: { metadata } });
}

/** The reference that `object` has to the applier's owner. */
export function ownReferenceIn({ owner }: Applier, { metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ uid }) => uid === owner.metadata.uid);
}
