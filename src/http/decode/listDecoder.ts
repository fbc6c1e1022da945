import { constants } from 'node:buffer';
import { isRecord } from '../../model/json.js';
import { jsonIn } from '../../model/jsonText.js';
import type { Decoding, ReadObject } from '../../model/transport.js';
import { Cursor, OPEN_LIST, OPEN_OBJECT } from './guided/cursor.js';
import { ObjectReader } from './guided/objectReader.js';
import { Nesting } from './nesting.js';
import { parseJson } from './parseJson.js';
import { tooLong } from './responseBody.js';

/** The depths inside the list of items, and inside one of them. */
const IN_ITEMS = 2;
const IN_ITEM = 3;

/**
 * Decodes a page of a list item by item as its bytes arrive, and so holds those of one item at most. What is left of the
 * page, with `{}` for each item, is its outline. That is parsed at the end.
 */
export class ListDecoder {
  private readonly reader: ObjectReader;
  private readonly nesting = new Nesting();
  /** In Latin-1, since a chunk may end inside a character. */
  private outline = '';
  /** The outline's text since its latest bracket. */
  private sinceBracket = '';
  private isInItems = false;
  private items: unknown[] = [];
  /** The bytes so far of an item that could not be read from one chunk. */
  private unread: { readonly chunks: Buffer[]; size: number } | undefined;
  private isDamaged = false;

  constructor(private readonly decoding: Decoding) {
    this.reader = new ObjectReader(decoding);
  }

  write(chunk: Buffer): this {
    for (let at = 0; at < chunk.length && !this.isDamaged;) {
      at = this.unread ? this.gatherItem(chunk, at, at) : this.followOutline(chunk, at);
    }
    return this;
  }

  /** The page, or `undefined` when it was not JSON. */
  end(): unknown {
    if (this.isDamaged || this.unread) return undefined;
    const page = parseJson(Buffer.from(this.outline + this.sinceBracket, 'latin1').toString());
    if (isRecord(page) && Array.isArray(page.items)) {
      let next = 0;
      page.items = page.items.map((item: unknown) => (isRecord(item) ? this.items[next++] : item));
    }
    return page;
  }

  /** Goes past the next bracket, and past the item that starts there, if any. It gives the offset that it has reached. */
  private followOutline(chunk: Buffer, from: number): number {
    const past = this.nesting.pastBracket(chunk, from);
    const end = past < 0 ? chunk.length : past;
    checkSize(this.outline.length + this.sinceBracket.length + end - from);
    this.sinceBracket += chunk.toString('latin1', from, end);
    if (past < 0) return end;

    const [text, bracket, { depth }] = [this.sinceBracket, chunk[end - 1], this.nesting];
    this.outline += text;
    this.sinceBracket = '';
    if (depth < IN_ITEMS) this.isInItems = false;
    if (depth === IN_ITEMS && bracket === OPEN_LIST && keyBefore(text) === 'items') {
      this.isInItems = true;
      // Of a key that is repeated, the last value counts.
      this.items = [];
    }
    if (!this.isInItems || depth !== IN_ITEM || bracket !== OPEN_OBJECT) return end;
    this.outline += '}';
    return this.readItem(chunk, end - 1);
  }

  private readItem(chunk: Buffer, start: number): number {
    const cursor = new Cursor(chunk, start);
    const read = this.reader.read(cursor);
    if (!read) return this.gatherItem(chunk, start, start + 1);
    this.nesting.depth--;
    this.add(read);
    return cursor.at;
  }

  /** Keeps the item's bytes from `start`, and searches for its end from `from`. */
  private gatherItem(chunk: Buffer, start: number, from: number): number {
    const unread = (this.unread ??= { chunks: [], size: 0 });
    let past = from;
    while (past >= 0 && this.nesting.depth >= IN_ITEM) past = this.nesting.pastBracket(chunk, past);
    const end = past < 0 ? chunk.length : past;
    unread.chunks.push(chunk.subarray(start, end));
    checkSize((unread.size += end - start));
    if (past < 0) return end;

    this.unread = undefined;
    const bytes = Buffer.concat(unread.chunks, unread.size);
    const cursor = new Cursor(bytes, 0);
    const read = this.reader.read(cursor);
    const item = read && cursor.at === bytes.length ? read : { object: parseJson(bytes.toString()) };
    if (item.object === undefined) this.isDamaged = true;
    else this.add(item);
    return end;
  }

  private add(item: ReadObject): void {
    const { takeItem } = this.decoding;
    this.items.push(takeItem ? takeItem(item) : item.object);
  }
}

/** The key whose value starts with the bracket at the end of `text`. */
function keyBefore(text: string): unknown {
  const end = text.lastIndexOf('"');
  const start = text.lastIndexOf('"', end - 1);
  // A quote after a backslash is a part of a longer key.
  return text.includes(':', end) && text[start - 1] !== '\\' ? jsonIn(text.slice(start, end + 1)) : undefined;
}

function checkSize(size: number): void {
  if (size > constants.MAX_STRING_LENGTH) throw tooLong();
}
