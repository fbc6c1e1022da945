import { getField, withoutUndefined } from '../../model/json.js';
import { MANIFEST_HASH_ANNOTATION } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import { dataOf, isSecret } from '../children/secretData.js';
import { digestOf } from '../digest.js';
import type { ChildBody } from '../resources.js';

/** A manifest is hashed for its apply, and again to check the reply. It is never changed. */
const hashes = new WeakMap<ChildBody, string>();

/** `body` with a hash of itself in an annotation, from which a later process can tell what was applied. */
export function withManifestHash(body: ChildBody): ChildBody {
  // Annotations are shown where data is not, and a password can be guessed from its hash. So only the keys count.
  const hash =
    hashes.get(body) ?? digestOf(isSecret(body) ? { ...body, data: Object.keys(dataOf(body)).sort() } : body);
  hashes.set(body, hash);
  const annotations: Record<string, string> = withoutUndefined(body.metadata.annotations ?? {});
  annotations[MANIFEST_HASH_ANNOTATION] = hash;
  return { ...body, metadata: { ...body.metadata, annotations } };
}

/** Whether `object` has the hash that `wanted` carries, so that the manifest has not changed since its last apply. */
export function hasSameHash(object: KubeObject, wanted: ChildBody): boolean {
  return hashOf(object) === hashOf(wanted);
}

function hashOf({ metadata }: Pick<ChildBody, 'metadata'>): string | undefined {
  return getField(metadata.annotations, MANIFEST_HASH_ANNOTATION);
}
