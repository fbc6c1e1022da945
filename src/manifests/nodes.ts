import { Flaw, lineAt, skipBlanks } from './flaw.js';

/** A YAML value as it is written. An alias is the very node that it names. */
export type Node = Scalar | Sequence | Mapping;

interface Written {
  /** The document, and where in it the node or the blanks before it start. */
  readonly source: string;
  readonly start: number;
  /** How many levels of lists and mappings it has. */
  readonly depth: number;
}

export interface Scalar extends Written {
  readonly kind: 'scalar';
  readonly text: string;
  /** `?` for a scalar with no quotes and no tag, whose type depends on its text. */
  readonly tag: string;
}

export interface Sequence extends Written {
  readonly kind: 'sequence';
  readonly items: readonly Node[];
}

export interface Mapping extends Written {
  readonly kind: 'mapping';
  /** In order, with repeated keys and merge keys. */
  readonly pairs: readonly (readonly [key: Node, value: Node])[];
}

/** What is wrong with `node`, at its first line. */
export function flawOf({ source, start }: Pick<Node, 'source' | 'start'>, reason: string): Flaw {
  return new Flaw(lineAt(source, skipBlanks(source, start)), reason);
}
