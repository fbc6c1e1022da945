import { lineAt } from './flaw.js';
import { EXCESS, LIMITS } from './limits.js';

/** One document of a text, not yet parsed. */
export interface Document {
  readonly text: string;
  /** The line of the whole text on which it starts, counted from 0. */
  readonly line: number;
  /** `broken JSON` follows two JSON objects, where kubectl takes nothing but more JSON. */
  readonly syntax: 'YAML' | 'JSON' | 'broken JSON';
}

/**
 * Splits a text as kubectl does, before any YAML parser sees it: JSON objects for as long as there are some, and then
 * YAML at each line that starts with `---`.
 */
export function* documentsIn(given: string): Generator<Document> {
  const text = withPlainLines(given);
  let [start, line] = [0, 0];

  function takeUntil(end: number, syntax: Document['syntax']): Document {
    const document = { text: text.slice(start, end), line, syntax };
    line += lineAt(document.text, document.text.length);
    start = end;
    return document;
  }

  let objects = 0;
  for (let end; (end = endOfJsonObject(text, start)); objects++) yield takeUntil(end, 'JSON');
  if (objects > 1) {
    if (/\S/.test(text.slice(start))) yield takeUntil(text.length, 'broken JSON');
    return;
  }

  // Comments above the first separator are not a document.
  const first = takeUntil(nextSeparator(text, start), 'YAML');
  if (/^[ \t]*[^\s#]/m.test(first.text)) yield first;
  while (start < text.length) yield takeUntil(nextSeparator(text, start + 1), 'YAML');
}

/** Makes each line end `\n`, and drops byte order marks, of which files that were joined have one each. */
function withPlainLines(text: string): string {
  // A second conversion to Windows line ends leaves CR CR LF.
  const lines = text.split(/\r\r\n|\r\n?|\n/, LIMITS.lines + 2);
  if (lines.length - (lines.at(-1) ? 0 : 1) > LIMITS.lines) throw new SyntaxError(`parseManifests: ${EXCESS.lines}`);
  return lines.join('\n').replace(/(?<![^\n])\uFEFF/g, '');
}

function nextSeparator(text: string, from: number): number {
  if (from === 0 && text.startsWith('---')) return 0;
  return text.indexOf('\n---', from) + 1 || text.length;
}

/**
 * Where the JSON object ends that is next after `start`, if a valid one is. One that is past a limit is left for the
 * YAML parser to refuse, since `JSON.parse` cannot be stopped.
 */
function endOfJsonObject(text: string, start: number): number | undefined {
  let [depth, nodes, inString] = [0, 0, false];
  for (let at = start; at < text.length && depth <= LIMITS.depth && nodes <= LIMITS.nodes; at++) {
    const char = text[at]!;
    if (depth === 0 && !'{ \t\n'.includes(char)) break;
    if (char === '"') inString = !inString;
    else if (inString) at += char === '\\' ? 1 : 0;
    else if (char === ',' || char === ':') nodes++;
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0)
      return isJson(text.slice(start, at + 1)) ? at + 1 : undefined;
  }
  return undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
