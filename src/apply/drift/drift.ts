import { getField } from '../../model/json.js';
import { MANIFEST_HASH_ANNOTATION } from '../../model/markKeys.js';
import type { KubeObject } from '../../model/object.js';
import { dataOf, isSecret } from '../children/secretData.js';
import { digestOf } from '../digest.js';
import type { ChildBody } from '../resources.js';
import { ownsAllFields } from './fieldOwnership.js';

/** `body` with a hash of itself in an annotation, from which a later process can tell what was applied. */
export function withManifestHash(body: ChildBody): ChildBody {
  // Annotations are shown where data is not, and a password can be guessed from its hash. So only the keys count.
  const hash = digestOf(isSecret(body) ? { ...body, data: Object.keys(dataOf(body)).sort() } : body);
  const annotations = { ...body.metadata.annotations, [MANIFEST_HASH_ANNOTATION]: hash };
  return { ...body, metadata: { ...body.metadata, annotations } };
}

/** Whether `wanted`, from {@link withManifestHash}, was applied to `object` last, and nobody has changed its fields. */
export function isUpToDate(object: KubeObject, fieldManager: string, wanted: ChildBody): boolean {
  return (
    hashOf(object) === hashOf(wanted) &&
    (!isSecret(wanted) ||
      Object.entries(dataOf(wanted)).every(([key, text]) => getField(dataOf(object), key) === text)) &&
    ownsAllFields(object, fieldManager, wanted)
  );
}

function hashOf({ metadata }: Pick<ChildBody, 'metadata'>): string | undefined {
  return getField(metadata.annotations, MANIFEST_HASH_ANNOTATION);
}
