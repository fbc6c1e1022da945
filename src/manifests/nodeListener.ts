import type { EventType, State } from 'js-yaml';
import { unpadded } from './dialect.js';
import type { Document } from './documents.js';
import { EXCESS, LIMITS, type Usage } from './limits.js';
import { flawOf, type Node, type Scalar } from './nodes.js';

/** The fields of js-yaml's state that the listener reads and sets. js-yaml does not document them. */
interface ParserState {
  readonly position: number;
  /** Null for an alias, and for an empty value. */
  readonly kind: string | null;
  readonly anchor: string | null;
  readonly anchorMap: Record<string, unknown>;
  tag: string | null;
  result: unknown;
}

/** A value that js-yaml is reading, and the usage before it. */
interface Open extends Pick<Usage, 'characters' | 'nodes'> {
  readonly start: number;
  /** The keys of its pairs so far. */
  readonly keys: Node[];
  /** js-yaml forgets these when a `|` or `>` follows on the next line. */
  properties?: Pick<ParserState, 'tag' | 'anchor'>;
}

/** A node while js-yaml holds it, with the characters and the nodes that an alias of it would add. */
export class Parsed {
  constructor(
    readonly node: Node,
    readonly characters: number,
    readonly nodes: number,
    private readonly opened: readonly Open[],
  ) {}

  /** js-yaml makes a string of each key. This one gives its place in the mapping, so no pair is moved or lost. */
  toString(): string {
    return String(this.opened.at(-1)!.keys.push(this.node) - 1);
  }

  /** js-yaml would not call the `toString` of a plain object. */
  get [Symbol.toStringTag](): string {
    return 'Parsed';
  }
}

const NOT_UTF8 =
  'a value holds U+FFFD, the sign of a file that was read in the wrong encoding: save it as UTF-8, or write "\\uFFFD"';

/**
 * A listener that replaces each value that js-yaml has read by a {@link Parsed}, and stops it at a limit. js-yaml's own
 * values would not do: they have no lines, and its rules for keys and merges are not kubectl's.
 */
export function nodeListener(
  document: Document,
  source: string,
  usage: Usage,
): (event: EventType, state: State) => void {
  const opened: Open[] = [];
  const anchors = new Map<string, { start: number; parsed: Parsed }>();
  let previous: Parsed | undefined;

  function open({ position, tag, anchor }: ParserState): void {
    const parent = opened.at(-1);
    if (parent) parent.properties ??= { tag, anchor };
    opened.push({ start: position, keys: [], characters: usage.characters, nodes: usage.nodes });
  }

  function close(state: ParserState): void {
    const closed = opened.pop()!;
    const { start, characters, nodes, properties } = closed;
    const { kind, result, position } = state;
    const [tag, anchor] = [state.tag ?? properties?.tag, state.anchor ?? properties?.anchor];
    if (result === null && !tag && !anchor) return;
    // After `a: &b`, js-yaml would take the tag of the next line's key for this value's.
    if (result === null && tag && anchor && /\n *[&!]/.test(source.slice(start, position))) {
      throw flawOf({ source, start }, 'an empty value has an anchor or a tag: write null or "" after it');
    }

    // js-yaml closes a value twice when it has first tried it as a key.
    const isCounted = result === previous && usage.nodes > nodes;
    if (!isCounted && kind === null && result !== null) useAlias(result, start);
    else if (!isCounted) use('nodes', 1, start);

    const node = typeof result === 'string' ? scalarFrom(result, start, position, tag) : nodeFrom(result, closed, tag);
    if (node.depth > LIMITS.depth) throw flawOf(node, EXCESS.depth);
    const parsed = new Parsed(node, position - start + usage.characters - characters, usage.nodes - nodes, opened);
    state.result = previous = parsed;
    // js-yaml would merge at a key with the tag `!!merge`.
    state.tag &&= '!';
    if (anchor) state.anchorMap[anchor] = remember(anchor, start, parsed);
  }

  /** Gives what an alias of `anchor` stands for from now on. */
  function remember(anchor: string, start: number, parsed: Parsed): Parsed {
    // js-yaml takes any name, and so would read the password `&a$b` as null.
    if (/[^\w-]/.test(anchor)) throw flawOf(parsed.node, 'a string that starts with & needs quotes');
    // Of two anchors of one name, the one that starts later counts, even inside the other.
    if (start >= (anchors.get(anchor)?.start ?? 0)) anchors.set(anchor, { start, parsed });
    return anchors.get(anchor)!.parsed;
  }

  function use(what: keyof Usage, amount: number, start: number): void {
    if ((usage[what] += amount) > LIMITS[what]) throw flawOf({ source, start }, EXCESS[what]);
  }

  function useAlias(target: unknown, start: number): void {
    if (!(target instanceof Parsed)) throw flawOf({ source, start }, 'an alias is inside the value that it names');
    use('aliases', 1, start);
    use('nodes', target.nodes, start);
    use('characters', target.characters, start);
  }

  function scalarFrom(read: string, start: number, end: number, tag?: string | null): Scalar {
    const written = source.slice(start, end);
    const text = unpadded(read, written, document);
    const scalar: Scalar = { kind: 'scalar', source, start, depth: 0, text, tag: tag ?? '!' };
    if (text.includes('\uFFFD') && written.includes('\uFFFD')) throw flawOf(scalar, NOT_UTF8);
    // YAML would take a JSON number such as 1e999 for a string.
    const overflows = document.syntax === 'JSON' && tag === '?' && Math.abs(Number(text)) === Infinity;
    if (overflows) throw flawOf(scalar, 'a number is too large');
    return scalar;
  }

  function nodeFrom(value: unknown, within: Open, tag?: string | null): Node {
    const { start, keys } = within;
    if (value instanceof Parsed) return tag && value.node.kind === 'scalar' ? { ...value.node, tag } : value.node;
    if (value === null) return scalarFrom('', start, start, tag ?? '?');
    let depth = 1;
    const childFrom = (child: unknown): Node => {
      // The listener has not seen an empty value, nor the pair in `[a: b]`.
      if (!(child instanceof Parsed)) use('nodes', 1, start);
      const node = nodeFrom(child, within);
      depth = Math.max(depth, node.depth + 1);
      return node;
    };
    if (Array.isArray(value)) return { kind: 'sequence', items: value.map(childFrom), source, start, depth };
    const pairs = Object.entries(value as object).map(
      ([key, child]) => [keys[Number(key)] ?? childFrom(null), childFrom(child)] as const,
    );
    return { kind: 'mapping', pairs, source, start, depth };
  }

  return (event, state) => (event === 'open' ? open : close)(state as unknown as ParserState);
}
