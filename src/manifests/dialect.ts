import type { Document } from './documents.js';
import { Flaw, lineAt, skipBlanks } from './flaw.js';
import { EXCESS, LIMITS } from './limits.js';

// js-yaml reads the syntax of YAML 1.2, and kubectl a dialect of 1.1. Where the two would read a text differently, it is
// refused, or gets padding that steers js-yaml. Padding ends in a Unicode noncharacter, and is taken out of each scalar
// afterwards, so it does no harm where it was not needed, as inside a block of text.

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^---(?![^\S\n]*(?:[#\n]|$))/, 'only a comment may follow "---" on its line'],
  [
    /[^\P{Cc}\t\n]|[\uFDD0\uFDD1\uFFFE\uFFFF]/u,
    'there is a control character: check the encoding that the file was read in, or escape it in double quotes',
  ],
  // To kubectl these two end a line, so it would drop the blanks around them.
  [/\s[\u2028\u2029]|[\u2028\u2029]\s/, 'there is a Unicode line separator: write "\\u2028" or "\\u2029"'],
];

/** kubectl takes `\'` as an escape, and keeps the empty lines after an escaped line break. */
const ODD_ESCAPE = /\\(?='|\n[ \t]*\n)/g;
/** In `[a:, -]` kubectl reads the strings `a:` and `-`. */
const ODD_ENDING = /[-:](?=[,\]}])(?<!["'\]}] *:)/g;
/** js-yaml fails at yq's `!!merge <<:` on the line after an anchor. Padded, it is a plain key, which `isMergeKey` knows. */
const TAGGED_MERGE = /\n +(?=!!merge <<:)/g;
/** A line that ends with the dash of a list item. */
const BARE_DASH = /^[-?: ]*(?<!\S)-(?=[ \t]*$|[ \t]+#)/gm;
/** What {@link unpadded} takes out. In double quotes, js-yaml makes U+00A0 of an `_` that follows a backslash. */
const PADDING = /[_\u00A0]\uFDD0| ?\uFDD1/g;

/** A text with the lines of `document`, which js-yaml reads as kubectl would. Its scalars need {@link unpadded}. */
export function sourceOf({ text, syntax }: Document): string {
  // JSON may have a line break before a colon, and YAML may not.
  if (syntax === 'JSON') return text.replace(/"([ \t]*\n\s*):/g, '":$1');
  for (const [pattern, reason] of REFUSED) {
    const at = text.search(pattern);
    if (at >= 0) throw new Flaw(lineAt(text, at), reason);
  }
  checkOddities(text);
  return text
    .replace(/^---.*/, '')
    .replace(ODD_ESCAPE, '$&_\uFDD0')
    .replace(ODD_ENDING, '$&_\uFDD0')
    .replace(TAGGED_MERGE, '$&_\uFDD0')
    .replace(BARE_DASH, padEmptyItem);
}

/** The other paddings come at most once in a line, so the limit on lines bounds them. */
function checkOddities(text: string): void {
  let count = 0;
  for (const pattern of [ODD_ESCAPE, ODD_ENDING]) {
    for (const { index } of text.matchAll(pattern)) {
      if (++count > LIMITS.oddities) throw new Flaw(lineAt(text, index), EXCESS.oddities);
    }
  }
}

/** After a list whose last item is empty, js-yaml would put the next item of the outer list in the inner one. */
function padEmptyItem(dashes: string, at: number, text: string): string {
  const next = skipBlanks(text, at + dashes.length);
  if (text[next] !== '-') return dashes;
  const indent = next - text.lastIndexOf('\n', next) - 1;
  return indent < dashes.length - 1 ? `${dashes} \uFDD1` : dashes;
}

/** A scalar of {@link sourceOf} as the document has it. `written` is its part of the source. */
export function unpadded(scalar: string, written: string, { syntax }: Document): string {
  return syntax !== 'JSON' && /[\uFDD0\uFDD1]/.test(written) ? scalar.replace(PADDING, '') : scalar;
}
