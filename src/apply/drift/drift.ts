import { getField } from '../../model/json.js';
import { MANIFEST_HASH_ANNOTATION } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import { dataOf, isSecret } from '../children/secretData.js';
import { digestOf } from '../digest.js';
import type { ChildBody } from '../resources.js';
import { hasCopiedStatus, hasIgnoredStatus, withoutStatus } from './copiedStatus.js';
import { ownsAllFields } from './fieldOwnership.js';
import { withoutFieldsLeftToOthers } from './leftToOthers.js';

/** `body` with a hash of itself in an annotation, from which a later process can tell what was applied. */
function withManifestHash(body: ChildBody): ChildBody {
  // Annotations are shown where data is not, and a password can be guessed from its hash. So only the keys count.
  const hash = digestOf(isSecret(body) ? { ...body, data: Object.keys(dataOf(body)).sort() } : body);
  const annotations = { ...body.metadata.annotations, [MANIFEST_HASH_ANNOTATION]: hash };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

/** What an apply of `manifest` over `current` sends, with its hash. */
export function bodyToApply(manifest: ChildBody, fieldManager: string, current: KubeObject | undefined): ChildBody {
  if (!current) return withManifestHash(manifest);
  const hashed = withManifestHash(hasCopiedStatus(manifest, current) ? withoutStatus(manifest) : manifest);
  return withoutFieldsLeftToOthers(hashed, current, fieldManager);
}

/** Whether `manifest` was applied to `object` last, and nobody has changed its fields. */
export function isUpToDate(object: KubeObject, fieldManager: string, manifest: ChildBody): boolean {
  const isLastApplied = (body: ChildBody) => {
    const wanted = withManifestHash(body);
    return hashOf(object) === hashOf(wanted) && isIntact(object, fieldManager, wanted);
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
      ownsAllFields(object, fieldManager, withoutFieldsLeftToOthers(wanted, object, fieldManager)))
  );
}

function hashOf({ metadata }: Pick<ChildBody, 'metadata'>): string | undefined {
  return getField(metadata.annotations, MANIFEST_HASH_ANNOTATION);
}
