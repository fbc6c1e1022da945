/** The API server has no pattern that means what this one does. */
export class UnsupportedPattern extends Error {}

const MOST_REPEATS = 1000;

const ESCAPE =
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\c[A-Za-z]|\\[upP]\{[^}]*\}|\\[^]/;
const CLASS = /\[(?:\\[^]|[^\]\\])*\]/;
const GROUP = /\(\?(?:<?[=!]|<[^>]*>)/;
const REPEAT = /\{\d+(?:,\d*)?\}/;
const TOKENS = new RegExp([ESCAPE, CLASS, GROUP, REPEAT].map(({ source }) => source).join('|'), 'g');
const CLASS_TOKENS = new RegExp(`${ESCAPE.source}|\\[`, 'g');

/**
 * Rewrites a JavaScript regular expression in RE2, the syntax of the API server's patterns. Throws
 * {@link UnsupportedPattern} for what RE2 lacks, or would read as something else.
 */
export function toRe2({ source, flags, unicode }: RegExp): string {
  const [flag] = /[vy]/.exec(flags) ?? [];
  if (flag) throw new UnsupportedPattern(`the flag ${flag}`);
  const modes = flags.replace(/[^ims]/g, '');
  const body = source.replace(TOKENS, (token) => {
    if (token.startsWith('\\')) return escapeOf(token, unicode);
    if (token.startsWith('[')) return classOf(token, unicode);
    return token.startsWith('(') ? groupOpeningOf(token) : repeatOf(token);
  });
  return modes ? `(?${modes})${body}` : body;
}

function groupOpeningOf(token: string): string {
  if (token.endsWith('>')) return '(';
  throw new UnsupportedPattern(token.includes('<') ? 'look-behind' : 'look-ahead');
}

function repeatOf(token: string): string {
  const counts = token.slice(1, -1).split(',');
  if (counts.every((count) => Number(count) <= MOST_REPEATS)) return token;
  throw new UnsupportedPattern(`more than ${MOST_REPEATS} repeats`);
}

function classOf(token: string, unicode: boolean): string {
  if (token === '[^]') return '[\\s\\S]';
  if (token === '[]') throw new UnsupportedPattern('an empty class');
  const members = token.slice(1).replace(CLASS_TOKENS, (member) => {
    // To RE2, "[:alpha:]" inside a class is a name, not its characters.
    if (member === '[') return '\\[';
    if (member === '\\B') throw new UnsupportedPattern('the escape \\B in a class');
    return member === '\\b' ? codePoint(8) : escapeOf(member, unicode);
  });
  return `[${members}`;
}

function escapeOf(token: string, unicode: boolean): string {
  const letter = token[1]!;
  if (/[1-9k]/.test(letter)) throw new UnsupportedPattern('a back-reference');
  if (/[dDwWsSbBtnvfr]/.test(letter)) return token;
  if (/[^A-Za-z0-9]/.test(letter)) return letter < '\x80' ? token : letter;
  if (token.endsWith('}')) {
    if (!unicode) throw new UnsupportedPattern(`${token} without the flag u`);
    return letter === 'u' ? `\\x${token.slice(2)}` : propertyOf(token);
  }
  if (token.length === 2) throw new UnsupportedPattern(`the escape ${token}`);
  if (letter === 'c') return codePoint(token.charCodeAt(2) % 32);
  if (letter === 'x') return token;
  const code = (JSON.parse(`"${token}"`) as string).codePointAt(0)!;
  if (code >= 0xd800 && code <= 0xdfff) throw new UnsupportedPattern(`half a character, ${token}`);
  return codePoint(code);
}

// RE2 knows scripts and the short names of general categories.
function propertyOf(token: string): string {
  const [, category, script] = /\{(?:(?:gc=|General_Category=)?([A-Z][a-z]?)|(?:sc|Script)=(\w+))\}/.exec(token) ?? [];
  if (!category && !script) throw new UnsupportedPattern(`the property ${token}`);
  return `\\${token[1]}{${category ?? script}}`;
}

function codePoint(code: number): string {
  return `\\x{${code.toString(16)}}`;
}
