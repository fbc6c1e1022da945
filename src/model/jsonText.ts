/** The server takes 10,000 levels, so a value that is twice as deep is taken to contain itself. */
const DEEPEST = 20_000;

/** How {@link writeJson} spells a value. */
export interface JsonStyle {
  readonly sortKeys?: boolean;
  /** The text of a key, a string, a number, a boolean or null. Default: `JSON.stringify`. */
  readonly textOf?: (value: unknown, isKey: boolean) => string;
}

/** A list or an object whose opening bracket is written. */
interface Open {
  readonly value: Readonly<Record<string | number, unknown>>;
  readonly keys: Iterator<string | number>;
  readonly end: ']' | '}';
  separator: '' | ',';
}

/** Throws for a `depth` that only a circular value reaches. A walk that does not recurse would otherwise never end. */
export function checkDepth(depth: number): void {
  if (depth > DEEPEST) throw new RangeError(`A value contains itself, or is nested over ${DEEPEST} levels deep`);
}

/** The value in `text`, or `undefined` when it is not JSON. The parser's own error quotes the text, which may be secret. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify` for any depth. That recurses, and runs out of stack well before the server's limit. */
export function jsonTextOf(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof RangeError) return writeJson(value);
    throw error;
  }
}

/** The JSON text of `value` in a given style, without recursion. */
export function writeJson(value: unknown, style: JsonStyle = {}): string {
  const { sortKeys, textOf = (each) => JSON.stringify(each) } = style;
  const open: Open[] = [];

  function start(part: unknown, prefix = ''): string {
    if (typeof part !== 'object' || part === null) return prefix + textOf(part ?? null, false);
    const isList = Array.isArray(part);
    const keys = isList ? part.keys() : (sortKeys ? Object.keys(part).sort() : Object.keys(part)).values();
    checkDepth(open.push({ value: part as Open['value'], keys, end: isList ? ']' : '}', separator: '' }));
    return prefix + (isList ? '[' : '{');
  }

  let text = start(jsonFormOf(value, ''));
  for (let parent; (parent = open.at(-1));) {
    const { done, value: key } = parent.keys.next() as IteratorResult<string | number, undefined>;
    if (done) {
      text += open.pop()!.end;
      continue;
    }
    const part = jsonFormOf(parent.value[key], key);
    if (typeof key === 'number') text += start(part, parent.separator);
    else if (part === undefined) continue;
    else text += start(part, `${parent.separator}${textOf(key, true)}:`);
    parent.separator = ',';
  }
  return text;
}

function jsonFormOf(value: unknown, key: string | number): unknown {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  const form: unknown = typeof toJSON === 'function' ? toJSON.call(value, String(key)) : value;
  return typeof form === 'function' || typeof form === 'symbol' ? undefined : form;
}
