import type { Ref } from '../../../model/ref.js';
import type { Decoding, ReadObject } from '../../../model/transport.js';
import type { Fields } from './compactRecord.js';
import { CLOSE_OBJECT, COMMA, Cursor, OPEN_OBJECT } from './cursor.js';
import { takeFlatList } from './flatList.js';
import { GuidedParser } from './guidedParser.js';

/** Reads the objects of one reply, each beside the version that the caller holds, or else beside the one before it. */
export class ObjectReader {
  /** Neighbours are often alike: lists are sorted by name, and replicas are created together. */
  private sibling: Fields | undefined;

  constructor(private readonly decoding: Decoding) {}

  /**
   * The object at the cursor, which moves past it. It is `undefined` when the bytes end too soon, are not JSON, or are not
   * written as an API server writes them. `JSON.parse` must then decide.
   */
  read(cursor: Cursor): ReadObject | undefined {
    const { held, dropManagedFields = false } = this.decoding;
    try {
      const ref = held && skimRef(new Cursor(cursor.bytes, cursor.at));
      const like = ref && (held(ref) as Fields | undefined);
      this.sibling = new GuidedParser(cursor, dropManagedFields).object(like, this.sibling);
      return { object: this.sibling, like };
    } catch {
      return undefined;
    }
  }
}

/** Skims the object at the cursor for its name and namespace. */
function skimRef(cursor: Cursor): Ref | undefined {
  cursor.expect(OPEN_OBJECT);
  while (!cursor.takeKey('metadata')) {
    cursor.skipValue();
    if (!cursor.take(COMMA)) return undefined;
  }
  let name: string | undefined;
  let namespace: string | undefined;
  for (let more = cursor.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = cursor.hasMore(CLOSE_OBJECT)) {
    if (cursor.takeKey('name')) name = cursor.string();
    else if (cursor.takeKey('namespace')) namespace = cursor.string();
    else if (!cursor.takeKey('managedFields') || !takeFlatList(cursor)) cursor.skipValue();
    if (name !== undefined && namespace !== undefined) break;
  }
  return name === undefined ? undefined : { name, namespace };
}
