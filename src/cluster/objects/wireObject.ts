import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import type { RawObject } from '../client/replies.js';

// A registered symbol, so that the ES module and the CommonJS build read each other's marks.
const PARTIAL = Symbol.for('rxkube.partial');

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

/** What a partial object still has exactly as the server does. */
type Intact = 'metadata' | 'nothing';

/** Marks `object` as less than, or other than, what the server holds. JSON and comparisons do not see the mark. */
export function markedPartial<T extends object>(object: T, intact: Intact): T {
  return Object.defineProperty(object, PARTIAL, { value: intact });
}

/** Whether `metadataOnly` or a `transform` may have left something out of the top-level `field` of `object`. */
export function mayBeTrimmed(object: object, field: string): boolean {
  const intact = (object as { [PARTIAL]?: Intact })[PARTIAL];
  return intact !== undefined && !(intact === 'metadata' && field === 'metadata');
}
