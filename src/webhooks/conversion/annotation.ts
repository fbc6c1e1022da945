import { isRecord } from '../../model/json.js';
import { jsonIn, writeJson } from '../../model/jsonText.js';
import type { Document } from './runConverter.js';

/** Holds, by version, the fields that the object's own version cannot. docs/stored-format.md has its form. */
export const KEPT_ANNOTATION = 'rxkube/kept-fields';

/** The server's limit for the keys and values of all annotations together. */
const MOST_BYTES = 256 * 1024;

/** The entries of the annotation, unchecked. One that is damaged has none. */
export function keptIn({ metadata }: Document): Record<string, unknown> {
  const text = metadata?.annotations?.[KEPT_ANNOTATION];
  if (text === undefined) return {};
  const kept = jsonIn(text);
  return isRecord(kept) ? kept : {};
}

/** `object` with these entries in the annotation, or without the annotation. It throws when they do not fit. */
export function withKept(object: Document, kept: Readonly<Record<string, unknown>>): Document {
  const { annotations: given, ...metadata } = object.metadata ?? {};
  const { [KEPT_ANNOTATION]: _old, ...annotations }: Record<string, string> = given ?? {};
  if (Object.keys(kept).length > 0) {
    // Equal fields must give equal text, or a write that changes nothing would be stored.
    annotations[KEPT_ANNOTATION] = writeJson(kept, { sortKeys: true });
    const bytes = Buffer.byteLength(Object.entries(annotations).flat().join(''));
    if (bytes > MOST_BYTES) {
      throw new RangeError(
        `the fields of ${Object.keys(kept).join(' and ')} that ${object.apiVersion} cannot hold are too large to keep: ` +
          `the annotations would have ${bytes} bytes, and the server allows ${MOST_BYTES}`,
      );
    }
  }
  return { ...object, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}
