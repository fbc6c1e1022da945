/** What is wrong at a line of a document, counted from 0. It never quotes the text, which may be a Secret. */
export class Flaw extends Error {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** The line of `text` that `position` is on, counted from 0. */
export function lineAt(text: string, position: number): number {
  let line = 0;
  for (let at = 0; at < position; at++) if (text[at] === '\n') line++;
  return line;
}

/** Where the next character is, from `start` on, that is neither white space nor in a YAML comment. */
export function skipBlanks(text: string, start: number): number {
  const blank = /[ \t\n]+|#.*/y;
  let at = (blank.lastIndex = start);
  while (blank.test(text)) at = blank.lastIndex;
  return at;
}
