import { CORE_SCHEMA, loadAll, Type, type EventType, type State } from 'js-yaml';

/** Why a text was not read, in words that follow its name. It never quotes the text, which holds credentials. */
class YamlError extends Error {}

export const MIB = 2 ** 20;
/** A `%TAG` line can name a long prefix, which the parser then copies for each short use. */
const LONGEST_TAG = 256;

// YAML's merge key `<<` but no timestamps, so a context named `2024-01-01` stays a string.
const SCHEMA = CORE_SCHEMA.extend({
  implicit: [new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (key) => key === '<<' })],
  explicit: [
    // Python writes bytes as `!!binary`, and may give values tags of its own, which kubectl ignores.
    new Type('tag:yaml.org,2002:binary', {
      kind: 'scalar',
      construct: (text: string | null) => Buffer.from(text ?? '', 'base64').toString(),
    }),
    ...(['scalar', 'sequence', 'mapping'] as const).map(
      (kind) => new Type('tag:yaml.org,2002:', { kind, multi: true }),
    ),
  ],
});

/**
 * Reads YAML or JSON as kubectl does: the first document counts, and the last of a repeated key. Throws
 * when the text is malformed, or longer than `limit` characters with its aliases expanded.
 */
export function parseYaml(text: string, limit: number): unknown {
  const tooLarge = () => new YamlError(`is larger than ${limit / MIB} MiB, counted with its YAML aliases expanded`);
  if (text.length > limit) throw tooLarge();
  const listener = sizeListener((size) => {
    if (size > limit) throw tooLarge();
  });
  // The parser's own limit on merges is lower than kubectl's, and ours counts them.
  const options = { schema: SCHEMA, json: true, listener, maxTotalMergeKeys: -1 };
  try {
    return loadAll(text, null, options)[0];
  } catch (error) {
    if (error instanceof YamlError) throw error;
    const { mark } = error as { mark?: { line: number; column: number } };
    const where = mark ? `: see line ${mark.line + 1}, column ${mark.column + 1}` : '';
    throw new YamlError(`is not valid YAML or JSON${where}`);
  }
}

/**
 * Adds up the expanded size while the parser runs, and tells `check` after each node. Afterwards would be too late: the
 * parser itself copies an alias that is merged, or used as a key.
 */
function sizeListener(check: (size: number) => void): (event: EventType, state: State) => void {
  const sizes = new Map<object, number>();
  const starts: number[] = [];
  let total = 0;
  return (event, { kind, result, tag }: { kind: string | null; result: unknown; tag?: string | null }) => {
    if (event === 'open') return void starts.push(total);
    if (tag && tag.length > LONGEST_TAG) throw new YamlError(`has a YAML tag longer than ${LONGEST_TAG} characters`);
    const start = starts.pop()!;
    // The parser may close one node twice, and a node that has grown the total is then counted already.
    const isCounted = total > start;
    if (typeof result !== 'object' || result === null) {
      if (!isCounted) total += typeof result === 'string' ? result.length + 1 : 1;
    } else if (kind === null) {
      // An alias. One whose size is not yet known stands inside what it names, and so has no end.
      if (!isCounted) total += sizes.get(result) ?? Infinity;
    } else if (!sizes.has(result)) {
      sizes.set(result, ++total - start);
    }
    check(total);
  };
}
