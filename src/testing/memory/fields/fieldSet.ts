import { isRecord } from '../../../model/json.js';

/**
 * A set of paths, in the server's own `FieldsV1` form. A key is one step: `f:name` into an object, `k:{"name":"a"}`
 * into a list merged by key, `v:"a"` into a set. A node is itself in the set when it has no keys, or has `.`.
 * `undefined` is the empty set.
 */
export type OwnedFields = FieldNode | undefined;

export interface FieldNode {
  readonly [step: string]: FieldNode;
}

/** The set of the current path alone. */
export const SELF: FieldNode = Object.freeze({});

/** Whether a value that a client sent is a set. */
export function isFieldSet(value: unknown): boolean {
  return (
    isRecord(value) && Object.entries(value).every(([step, below]) => /^(\.$|[fkv]:)/.test(step) && isFieldSet(below))
  );
}

/** Whether the current path is in the set. */
export function hasSelf(set: OwnedFields): boolean {
  return set === SELF || (set !== undefined && ('.' in set || Object.keys(set).length === 0));
}

/** The steps that lead further into the set. */
export function stepsOf(set: OwnedFields): string[] {
  return set ? Object.keys(set).filter((step) => step !== '.') : [];
}

/** Builds a set from the current path, if `self`, and what `below` gives for each step. */
export function fieldSet(self: boolean, steps: Iterable<string>, below: (step: string) => OwnedFields): OwnedFields {
  let node: Record<string, FieldNode> | undefined;
  for (const step of steps) {
    const child = below(step);
    if (child) (node ??= self ? { '.': SELF } : {})[step] = child;
  }
  return node ?? (self ? SELF : undefined);
}

export function union(a: OwnedFields, b: OwnedFields): OwnedFields {
  if (!a || !b || a === b) return a ?? b;
  const steps = new Set([...stepsOf(a), ...stepsOf(b)]);
  return fieldSet(hasSelf(a) || hasSelf(b), steps, (step) => union(a[step], b[step]));
}

export function intersection(a: OwnedFields, b: OwnedFields): OwnedFields {
  if (!a || !b) return undefined;
  return fieldSet(hasSelf(a) && hasSelf(b), stepsOf(a), (step) => intersection(a[step], b[step]));
}

export function difference(a: OwnedFields, b: OwnedFields): OwnedFields {
  if (!a || !b) return a;
  return fieldSet(hasSelf(a) && !hasSelf(b), stepsOf(a), (step) => difference(a[step], b[step]));
}

/** `a` without the paths of `b` and all that lies below them. */
export function withoutSubtrees(a: OwnedFields, b: OwnedFields): OwnedFields {
  if (!a || !b) return a;
  return hasSelf(b) ? undefined : fieldSet(hasSelf(a), stepsOf(a), (step) => withoutSubtrees(a[step], b[step]));
}

/** The set of paths such as `metadata.labels`. */
export function setOfPaths(paths: readonly string[]): OwnedFields {
  const sets = paths.map((path) => path.split('.').reduceRight((below, name) => ({ [`f:${name}`]: below }), SELF));
  return sets.reduce<OwnedFields>(union, undefined);
}

/** The paths as the server's messages give them, and in its order: `.spec.containers[name="a"].image`. */
export function pathsOf(set: OwnedFields, prefix = ''): string[] {
  const steps = stepsOf(set).sort();
  return [
    ...steps.filter((step) => hasSelf(set![step])).map((step) => prefix + stepText(step)),
    ...steps.flatMap((step) => pathsOf(set![step], prefix + stepText(step))),
  ];
}

/** One step as the server's messages give it. */
export function stepText(step: string): string {
  const text = step.slice(2);
  if (step.startsWith('f:')) return `.${text}`;
  if (step.startsWith('v:')) return `[=${text}]`;
  const keys = Object.entries(JSON.parse(text) as object).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return `[${keys.join()}]`;
}
