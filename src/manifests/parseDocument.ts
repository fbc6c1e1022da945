import { loadAll, Schema, Type, YAMLException } from 'js-yaml';
import { sourceOf } from './dialect.js';
import type { Document } from './documents.js';
import { Flaw, lineAt } from './flaw.js';
import { EXCESS, LIMITS, type Usage } from './limits.js';
import { nodeListener, type Parsed } from './nodeListener.js';
import { flawOf, type Node } from './nodes.js';

/** Takes every tag, and resolves nothing. */
const SCHEMA = new Schema(
  (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
);

/** What pasted text often holds, and js-yaml's own words would not point to. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^```/, 'there is a Markdown fence'],
  [/^\s*\/[/*]/, 'a comment must start with #'],
  [/(?:^ *|[:-])\u00A0/, 'there is a no-break space'],
  [/\{\{/, 'is this a template that was not filled in?'],
];

/** Parses a document, and adds what it holds to `usage`. It expands no alias. An empty document has no node. */
export function parseDocument(document: Document, usage: Usage): Node | undefined {
  const source = sourceOf(document);
  const listener = nodeListener(document, source, usage);
  // js-yaml counts a scalar as a level, and some values twice. The listener holds the exact limit.
  const options = { schema: SCHEMA, json: true, listener, maxDepth: LIMITS.depth + 3 };
  let roots: (Parsed | null)[];
  try {
    roots = loadAll(source, null, options) as typeof roots;
  } catch (error) {
    // js-yaml's pattern for tags runs out of stack on one of some megabytes.
    if (error instanceof RangeError) throw new Flaw(0, 'the document has a YAML tag that is too long to read');
    throw error instanceof YAMLException ? syntaxFlawOf(error, source) : error;
  }
  const second = roots.slice(1).find((root) => root !== null);
  if (second) throw flawOf(second.node, 'kubectl would ignore this, since it follows "...": put a line "---" above it');
  if (document.syntax === 'broken JSON') throw flawOf({ source, start: 0 }, 'only JSON may follow two JSON objects');
  return roots[0]?.node;
}

function syntaxFlawOf({ reason, mark }: YAMLException, source: string): Flaw {
  // An unclosed bracket is noticed after the last line.
  const line = lineAt(source, Math.min(mark.position, source.trimEnd().length));
  if (reason.includes('maxDepth')) return new Flaw(line, EXCESS.depth);
  if (reason.startsWith('directives')) return new Flaw(line, 'kubectl takes no directives, such as %YAML');
  // The parser often stumbles one line after the cause.
  const near = source.split('\n', line + 1).slice(-2);
  const [, cause] = CAUSES.find(([pattern]) => near.some((text) => pattern.test(text))) ?? [];
  // Some reasons end in the name of an alias or a tag, which may be a password that starts with `*` or `!`.
  const words = reason.replace(/(?: "|: | !<).*/s, '');
  return new Flaw(line, `not valid YAML or JSON: ${words}${cause ? ` (${cause})` : ''}`);
}
