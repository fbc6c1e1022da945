import type { YAMLException } from 'js-yaml';
import { Flaw, lineAt, skipBlanks } from './flaw.js';
import { EXCESS } from './limits.js';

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
  [/end of .* quoted scalar/, 'a quote is not closed'],
];

/** Finds the line and the cause of js-yaml's error. `lastStart` is where it last began to read a key or a value. */
export function syntaxFlawOf({ reason, mark }: YAMLException, source: string, lastStart: number): Flaw {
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
  const [, cause] = CAUSES.find(([pattern]) => near.some((text) => pattern.test(text))) ?? [];
  // Some reasons end in the name of an alias or a tag, which may be a password that starts with `*` or `!`.
  const words = runaway ?? reason.replace(/(?: "|: | !<).*/s, '');
  return new Flaw(line, `not valid YAML or JSON: ${words}${cause ? ` (${cause})` : ''}`);
}
