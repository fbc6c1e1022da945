import { getField } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { dataOf, isSecret } from '../children/secretData.js';
import type { ChildBody } from '../resources.js';
import { hasCopiedStatus, hasIgnoredStatus, withoutStatus } from './copiedStatus.js';
import { ownsAllFields } from './fieldOwnership.js';
import { withoutFieldsLeftToOthers } from './leftToOthers.js';
import { hasSameHash, withManifestHash } from './manifestHash.js';

/** What an apply of `manifest` over `current` sends, with its hash. */
export function bodyToApply(
  manifest: ChildBody,
  fieldManager: string,
  current: KubeObject | undefined,
  isAdoption: boolean,
): ChildBody {
  if (!current) return withManifestHash(manifest);
  const hashed = withManifestHash(hasCopiedStatus(manifest, current) ? withoutStatus(manifest) : manifest);
  return withoutFieldsLeftToOthers(hashed, current, fieldManager, isAdoption || !hasSameHash(current, hashed));
}

/** Whether `manifest` was applied to `object` last, and nobody has changed its fields. */
export function isUpToDate(object: KubeObject, fieldManager: string, manifest: ChildBody): boolean {
  const isLastApplied = (body: ChildBody) => {
    const wanted = withManifestHash(body);
    return hasSameHash(object, wanted) && isIntact(object, fieldManager, wanted);
  };
  // Either hash will do: a status that the server ignores is no reason to write.
  return isLastApplied(manifest) || (hasIgnoredStatus(manifest, object) && isLastApplied(withoutStatus(manifest)));
}

function isIntact(object: KubeObject, fieldManager: string, wanted: ChildBody): boolean {
  return (
    (!isSecret(wanted) ||
      Object.entries(dataOf(wanted)).every(([key, text]) => getField(dataOf(object), key) === text)) &&
    // The first check spares a child at rest the copy of its manifest.
    (ownsAllFields(object, fieldManager, wanted) ||
      ownsAllFields(object, fieldManager, withoutFieldsLeftToOthers(wanted, object, fieldManager, false)))
  );
}
