import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { markedPartial } from '../../model/partialObjects.js';
import type { RawObject } from '../client/replies.js';

/** What the objects of one request are to look like. */
export interface ObjectForm {
  readonly kind: Kind;
  readonly metadataOnly?: boolean;
  readonly dropManagedFields?: boolean;
}

/**
 * Gives `raw` the form that users see, short of freezing it: the kind's own `apiVersion` and `kind`, which list items
 * lack and `metadataOnly` replaces, and no `managedFields` unless they were asked for.
 */
export function normalized(raw: RawObject, { kind, metadataOnly, dropManagedFields }: ObjectForm): KubeObject {
  const object = raw.kind === undefined ? { apiVersion: kind.apiVersion, kind: kind.kind, ...raw } : raw;
  object.apiVersion = kind.apiVersion;
  object.kind = kind.kind;
  if (dropManagedFields && object.metadata.managedFields !== undefined) {
    // `delete` would turn the metadata into a dictionary, which is larger and slower.
    const { managedFields, ...metadata } = object.metadata;
    object.metadata = metadata;
  }
  return (metadataOnly ? markedPartial(object, 'metadata') : object) as KubeObject;
}
