import type { Decoding } from '../../model/transport.js';
import { parseJson, type ObjectsIn } from './parseJson.js';
import { parseWithoutManagedFields } from './parseWithoutManagedFields.js';
import { parseWithSpecReader } from './parseWithSpecReader.js';

/** What a request allows its reply's parser to skip. */
export type Shortcuts = Pick<Decoding, 'dropManagedFields' | 'readSpec'>;

/** {@link parseJson} for a list or an event, with each shortcut that is allowed. */
export function parseObjects(text: string, objectsIn: ObjectsIn, { dropManagedFields, readSpec }: Shortcuts): unknown {
  const parse = readSpec ? (rest: string) => parseWithSpecReader(rest, objectsIn, readSpec) : parseJson;
  return dropManagedFields ? parseWithoutManagedFields(text, objectsIn, parse) : parse(text);
}
