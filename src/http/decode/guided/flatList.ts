import { CLOSE_LIST, CLOSE_OBJECT, COMMA, NEWLINE, OPEN_LIST, OPEN_OBJECT, QUOTE, type Cursor } from './cursor.js';

/**
 * Moves past a list that holds no other, as `managedFields` do, by searching for its bracket. Those are often half of an
 * object's bytes. In valid JSON it finds the true end or returns false. Damage between the brackets goes unnoticed.
 */
export function takeFlatList(cursor: Cursor): boolean {
  const { bytes, at: start } = cursor;
  if (cursor.peek() !== OPEN_LIST) return false;
  const end = bytes.indexOf(CLOSE_LIST, start) + 1;
  if (end === 0 || bytes.lastIndexOf(OPEN_LIST, end - 1) !== start || !isOutsideStrings(cursor, end)) return false;
  cursor.at = end;
  return true;
}

/** No string holds a line feed, and the quote that ends one is never followed by a letter. */
function isOutsideStrings(cursor: Cursor, at: number): boolean {
  let byte = cursor.peek(at);
  while (byte === CLOSE_OBJECT || byte === CLOSE_LIST || byte === COMMA || byte === OPEN_OBJECT)
    byte = cursor.peek(++at);
  const next = cursor.peek(at + 1);
  return byte === NEWLINE || (byte === QUOTE && next >= 0x61 && next <= 0x7a);
}
