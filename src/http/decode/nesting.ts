import { BACKSLASH, CLOSE_LIST, CLOSE_OBJECT, OPEN_LIST, OPEN_OBJECT, QUOTE } from './guided/cursor.js';

/** Follows how deep a JSON text is nested, over any number of chunks. It checks no syntax. */
export class Nesting {
  depth = 0;
  private place: 'outside' | 'string' | 'escape' = 'outside';

  /** Moves to the next bracket that is not in a string, and gives the offset after it; -1 at the end of `chunk`. */
  pastBracket(chunk: Buffer, from: number): number {
    let { place } = this;
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at];
      if (place === 'string') {
        if (byte === QUOTE) place = 'outside';
        else if (byte === BACKSLASH) place = 'escape';
      } else if (place === 'escape' || byte === QUOTE) {
        place = 'string';
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST || byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        this.depth += byte === OPEN_OBJECT || byte === OPEN_LIST ? 1 : -1;
        this.place = place;
        return at + 1;
      }
    }
    this.place = place;
    return -1;
  }
}
