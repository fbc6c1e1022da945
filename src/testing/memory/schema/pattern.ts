import { getField } from '../../../model/json.js';

const MODES = /^\(\?([ims]+)\)/;
const TOKENS = /\\Q[^]*?(?:\\E|$)|\\[xpP]\{[^}]*\}|\\[pP]\w|\\[^]|\[:\^?[a-z]+:\]|(?<!(?<!\\)\[[^\]]*)\[\^?\]|\(\?P</g;
const CLASSES: Readonly<Record<string, string>> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\x00-\\x7f',
  blank: '\\t ',
  cntrl: '\\x00-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-\\/:-@\\[-`\\{-~',
  space: '\\t-\\r ',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};

/** Whether `value` matches a pattern in the server's syntax, RE2. One that cannot be put in JavaScript's matches all. */
export function matchesPattern(value: string, pattern: string): boolean {
  return regExpOf(pattern)?.test(value) ?? true;
}

/** A pattern of RE2 in JavaScript's syntax, if it can be put in that. */
export function regExpOf(pattern: string, flags = ''): RegExp | undefined {
  const [prefix = '', modes = ''] = MODES.exec(pattern) ?? [];
  const body = pattern.slice(prefix.length);
  // A brace that stands for itself compiles only without the flag u, which the escapes with braces need.
  for (const unicode of /\\([pP]|x\{)/.test(body) ? ['u'] : ['u', '']) {
    try {
      return new RegExp(body.replace(TOKENS, translate), flags + modes + unicode);
    } catch {
      continue;
    }
  }
  return undefined;
}

function translate(token: string): string {
  const letter = token[1]!;
  if (token === '(?P<') return '(?<';
  // A bracket that comes first in a class is a member of it.
  if (token === '[]' || token === '[^]') return token.replace(']', '\\]');
  if (token.startsWith('[')) {
    const members = getField(CLASSES, token.slice(2, -2));
    if (!members) throw new SyntaxError(`JavaScript has no ${token}`);
    return members;
  }
  if (letter === 'Q') return token.replace(/^\\Q|\\E$/g, '').replace(/[^A-Za-z0-9]/g, codeOf);
  if (letter === 'A') return '(?<![^])';
  if (letter === 'z') return '(?![^])';
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  if (letter === 'p' || letter === 'P') {
    const name = token.slice(2).replace(/[{}]/g, '');
    return `\\${letter}{${name.length > 2 ? 'Script=' : ''}${name}}`;
  }
  // With the flag u, most punctuation may not be escaped.
  return /[^A-Za-z0-9]/.test(letter) ? codeOf(letter) : token;
}

function codeOf(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
