import { loadAll, Schema, Type, YAMLException, type EventType, type State } from 'js-yaml';
import { sourceOf } from './dialect.js';
import type { Document } from './documents.js';
import { Flaw } from './flaw.js';
import { LIMITS, type Usage } from './limits.js';
import { nodeListener, Parsed } from './nodeListener.js';
import { flawOf, type Node } from './nodes.js';
import { follow, syntaxFlawOf, type Trail } from './syntaxFlaw.js';

/** Takes every tag, and resolves nothing. */
const SCHEMA = new Schema(
  (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
);

/** Parses a document, and adds what it holds to `usage`. It expands no alias. An empty document has no node. */
export function parseDocument(document: Document, usage: Usage): Node | undefined {
  const source = sourceOf(document);
  const makeNodes = nodeListener(document, source, usage);
  const trail: Trail = { lastStart: 0 };
  function listener(event: EventType, state: State): void {
    follow(trail, source, event, state.position);
    makeNodes(event, state);
  }
  // js-yaml counts a scalar as a level, and some values twice. The listener holds the exact limit.
  const options = { schema: SCHEMA, json: true, listener, maxDepth: LIMITS.depth + 3 };
  let roots: unknown[];
  try {
    roots = loadAll(source, null, options);
  } catch (error) {
    // js-yaml's pattern for tags runs out of stack on one of some megabytes.
    if (error instanceof RangeError) throw new Flaw(0, 'the document has a YAML tag that is too long to read');
    throw error instanceof YAMLException ? syntaxFlawOf(error, source, trail) : error;
  }
  if (!roots.every((root) => root === null || root instanceof Parsed)) {
    throw new Error('parseManifests does not work with the installed version of js-yaml: install version 4.3');
  }
  const second = roots.slice(1).find((root) => root !== null);
  if (second) throw flawOf(second.node, 'kubectl would ignore this, since it follows "...": put a line "---" above it');
  if (document.syntax === 'broken JSON') throw flawOf({ source, start: 0 }, 'only JSON may follow two JSON objects');
  return roots[0]?.node;
}
