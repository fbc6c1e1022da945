import type { EventType, YAMLException } from 'js-yaml';
import { Flaw, lineAt, skipBlanks } from './flaw.js';
import { EXCESS } from './limits.js';

const INVALID = 'not valid YAML or JSON';
const UNCLOSED_QUOTE = 'a quote is not closed';

/** Common mistakes, which js-yaml's own words would not point to. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^```/, 'there is a Markdown fence'],
  [/^\s*\/[/*]/, 'a comment must start with #'],
  [/(?:^ *|[:-])\u00A0/, 'there is a no-break space'],
  [/\{\{/, 'is this a template that was not filled in?'],
  [/^[^"'#]*[:-] +[@%`]/, 'a string that starts with @, % or ` needs quotes'],
  [/^[^:#]*: [^"'[{#:]+: /, 'a string that holds ": " needs quotes'],
];

/** js-yaml notices these only where the key or the string ends, which may be many lines on. */
const RUNAWAYS: readonly (readonly [RegExp, string])[] = [
  [/multiline key|colon is missed/, 'a key has no ": " after it'],
  [/end of .* quoted scalar/, UNCLOSED_QUOTE],
];

/** Where js-yaml has been, as far as the cause of its error depends on it. */
export interface Trail {
  /** Where it last began to read a key or a value. */
  lastStart: number;
  /** Where the first string starts that ran on over a line's end, up to the opening quote of another. */
  unclosedQuote?: number;
}

/** Adds one of js-yaml's events to `trail`. */
export function follow(trail: Trail, source: string, event: EventType, position: number): void {
  if (event === 'open') trail.lastStart = position;
  else if (trail.unclosedQuote === undefined && /^["'][^\s,:\]}#]/.test(source.slice(position - 1, position + 1))) {
    const start = skipBlanks(source, trail.lastStart);
    if (source.slice(start, position).includes('\n')) trail.unclosedQuote = start;
  }
}

/** Finds the line and the cause of js-yaml's error. */
export function syntaxFlawOf({ reason, mark }: YAMLException, source: string, trail: Trail): Flaw {
  const { lastStart, unclosedQuote } = trail;
  if (unclosedQuote !== undefined) return new Flaw(lineAt(source, unclosedQuote), `${INVALID}: ${UNCLOSED_QUOTE}`);
  const [, runaway] = RUNAWAYS.find(([pattern]) => pattern.test(reason)) ?? [];
  // An unclosed bracket is noticed after the last line.
  const line = lineAt(
    source,
    runaway ? skipBlanks(source, lastStart) : Math.min(mark.position, source.trimEnd().length),
  );
  if (reason.includes('maxDepth')) return new Flaw(line, EXCESS.depth);
  if (reason.startsWith('directives')) return new Flaw(line, 'kubectl takes no directives, such as %YAML');
  // The parser often stumbles one line after the cause.
  const near = source.split('\n', line + 1).slice(-2);
  const cause = /^(?:unidentified|name of an) alias/.test(reason)
    ? 'a string that starts with * needs quotes'
    : CAUSES.find(([pattern]) => near.some((text) => pattern.test(text)))?.[1];
  // Some reasons end in the name of an alias or a tag, which may be a password that starts with `*` or `!`.
  const words = runaway ?? reason.replace(/(?: "|: | !<).*/s, '');
  return new Flaw(line, `${INVALID}: ${words}${cause ? ` (${cause})` : ''}`);
}
