import { getField, isPlain } from '../../../model/json.js';
import { compactRecord, type Fields } from './compactRecord.js';
import { CLOSE_LIST, CLOSE_OBJECT, OPEN_LIST, OPEN_OBJECT, QUOTE, type Cursor } from './cursor.js';
import { Fingerprint } from './fingerprint.js';
import { takeFlatList } from './flatList.js';

/** Recursion is fastest, but the server takes more levels than the stack does. */
const DEEPEST = 200;
/** The depth inside an entry of `metadata.managedFields`. */
const MANAGER_DEPTH = 3;

/**
 * Parses one Kubernetes object beside a value that it is probably `like`, such as its previous version. Each part that
 * equals the one at the same place in `like` is that very part, and any other is new and frozen. So parsing, comparing,
 * sharing and freezing are one pass, which allocates only what has changed.
 *
 * `like` is only a hint: whatever it is, the value is the one that `JSON.parse` gives. Its lists and plain objects must
 * be deeply frozen. The order of keys plays no part in equality, so a shared part has the order of `like`. The parser
 * throws at white space and past 200 levels, as it does at what is not JSON.
 */
export class GuidedParser {
  /** The items, or the keys and values, that have been read of each list and object that is open. */
  private readonly parts: unknown[] = [];
  private top = 0;
  private depth = 0;
  private lastString = '';
  private stringBefore = '';

  constructor(
    private readonly cursor: Cursor,
    private readonly dropManagedFields: boolean,
  ) {}

  /**
   * The object at the cursor. Only its own top level is always new, and not frozen. `sibling` stands in for `like` in the
   * fields of the top two levels that `like` lacks, as after a `transform`.
   */
  object(like: Fields | undefined, sibling: Fields | undefined): Fields {
    const { cursor } = this;
    for (let more = cursor.enter(OPEN_OBJECT, CLOSE_OBJECT); more; more = cursor.hasMore(CLOSE_OBJECT)) {
      const key = cursor.key();
      const spare = getField(sibling, key);
      const other = getField(like, key) ?? spare;
      if (cursor.peek() !== OPEN_OBJECT) this.pushField(key, this.value(other));
      else if (key === 'spec') this.pushField(key, this.stableFields(other, spare));
      else this.pushField(key, frozen(this.fields(other, spare, key === 'metadata' && this.dropManagedFields), other));
    }
    return compactRecord(this.parts, 0, this.top);
  }

  private value(like: unknown): unknown {
    const { cursor } = this;
    switch (cursor.peek()) {
      case QUOTE:
        return typeof like === 'string' && cursor.takeString(like) ? like : this.otherString(like);
      case OPEN_OBJECT:
        return frozen(this.fields(like), like);
      case OPEN_LIST:
        return frozen(this.items(like), like);
      default:
        return cursor.literal();
    }
  }

  /** Changes repeat themselves, as when two conditions turn `False` at the same time. One copy of each string will do. */
  private otherString(like: unknown): unknown {
    const { cursor, lastString, stringBefore } = this;
    let text = lastString;
    if (cursor.takeString(stringBefore)) text = stringBefore;
    else if (!cursor.takeString(lastString)) text = cursor.string();
    this.stringBefore = lastString;
    this.lastString = text;
    return text === like ? like : text;
  }

  /** An object that is large and seldom changes. Hashing its text costs far less than comparing it. */
  private stableFields(like: unknown, sibling?: unknown): object {
    const read = (): Fields => this.fields(like, sibling);
    return frozen(Fingerprint.spare(this.cursor, like, read), like);
  }

  private items(hint: unknown): readonly unknown[] {
    const { cursor } = this;
    const like = Array.isArray(hint) ? (hint as unknown[]) : undefined;
    const length = like?.length ?? -1;
    const start = this.open();
    let isEqual = true;
    for (let more = cursor.enter(OPEN_LIST, CLOSE_LIST); more; more = cursor.hasMore(CLOSE_LIST)) {
      const index = this.top - start;
      const other = index < length ? like![index] : undefined;
      const item = this.value(other);
      if (!Object.is(item, other)) isEqual = false;
      this.parts[this.top++] = item;
    }
    const end = this.close(start);
    return isEqual && end - start === length ? like! : this.parts.slice(start, end);
  }

  private fields(hint: unknown, sibling?: unknown, isDropping = false): Fields {
    const { cursor } = this;
    const like = isPlain(hint) ? hint : undefined;
    const start = this.open();
    let more = cursor.enter(OPEN_OBJECT, CLOSE_OBJECT);
    let isEqual = like !== undefined;

    // First the keys that come in the order of `like`. V8 reads fields fastest in a `for…in` with exactly this
    // `hasOwnProperty` call.
    for (const key in like) {
      if (!Object.prototype.hasOwnProperty.call(like, key)) continue;
      while (isDropping && more && cursor.takeKey('managedFields')) more = this.skipManagedFields();
      if (!more || !cursor.takeKey(key)) {
        isEqual = false;
        break;
      }
      const other = like[key];
      if (!Object.is(this.field(key, other), other)) isEqual = false;
      more = cursor.hasMore(CLOSE_OBJECT);
    }

    const endOfOrdered = this.top;
    while (more) {
      const key = cursor.key();
      if (isDropping && key === 'managedFields') {
        more = this.skipManagedFields();
      } else {
        this.field(key, getField(like, key) ?? (isPlain(sibling) ? getField(sibling, key) : undefined));
        more = cursor.hasMore(CLOSE_OBJECT);
      }
    }

    const end = this.close(start);
    if (end === endOfOrdered) return isEqual ? like! : compactRecord(this.parts, start, end);
    const fields = compactRecord(this.parts, start, end);
    return like && haveSameFields(fields, like) ? like : fields;
  }

  private field(key: string, like: unknown): unknown {
    const isStable = this.depth === MANAGER_DEPTH && key === 'fieldsV1' && this.cursor.peek() === OPEN_OBJECT;
    const value = isStable ? this.stableFields(like) : this.value(like);
    this.pushField(key, value);
    return value;
  }

  /** Moves past the value of `managedFields`, and says whether another field follows. */
  private skipManagedFields(): boolean {
    if (!takeFlatList(this.cursor)) this.value(undefined);
    return this.cursor.hasMore(CLOSE_OBJECT);
  }

  private pushField(key: string, value: unknown): void {
    this.parts[this.top++] = key;
    this.parts[this.top++] = value;
  }

  /** Gives the place in `parts` at which those of a list or an object start. */
  private open(): number {
    if (++this.depth > DEEPEST) throw this.cursor.unexpected();
    return this.top;
  }

  /** Gives the place at which they end. They stay there until the next part is read. */
  private close(start: number): number {
    const end = this.top;
    this.top = start;
    this.depth--;
    return end;
  }
}

function frozen(value: object, like: unknown): object {
  return value === like ? value : Object.freeze(value);
}

function haveSameFields(fields: Fields, like: Fields): boolean {
  const keys = Object.keys(fields);
  return keys.every((key) => Object.is(fields[key], getField(like, key))) && keys.length === Object.keys(like).length;
}
