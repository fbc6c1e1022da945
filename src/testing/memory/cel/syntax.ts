import { getField } from '../../../model/json.js';
import type { Cel } from './peer.js';

type Expr = ReturnType<Cel['parse']>['expr'];

/** A string literal, a comment, `.?field`, or a bracket. */
const TOKENS = /\b[rR]("""|'''|["'])[^]*?\1|("""|'''|["'])(?:\\[^]|[^\\])*?\2|\/\/.*|\.\s*\?\s*(\w+)|\[\s*\?|[[\]]/g;

/** The macros that the parser lacks, by name and arity. `T` is the target, and `A`, `B` and `C` are the arguments. */
const MACROS: Readonly<Record<string, string>> = {
  'all 3': '__keys(T).all(A, [T[A]].all(B, C))',
  'exists 3': '__keys(T).exists(A, [T[A]].all(B, C))',
  'existsOne 3': '__keys(T).exists_one(A, [T[A]].all(B, C))',
  'exists_one 3': '__keys(T).exists_one(A, [T[A]].all(B, C))',
  'transformList 3': '__keys(T).map(A, [T[A]].map(B, C)[0])',
  'optMap 2': 'T.hasValue() ? optional.of([T.value()].map(A, B)[0]) : optional.none()',
  'optFlatMap 2': 'T.hasValue() ? [T.value()].map(A, B)[0] : optional.none()',
};

/** Parses Kubernetes' dialect of CEL into a tree that the evaluator can run. It throws for a syntax error. */
export function parseRule(cel: Cel, text: string): Expr {
  const fill = (template: string, parts: Readonly<Record<string, Expr | undefined>>): Expr => {
    const variableOf = (name: string): string => nameOf(getField(parts, name)) ?? name;
    return rewrite(cel.parse(template).expr, (node) => {
      if (node.exprKind.case === 'comprehensionExpr')
        node.exprKind.value.iterVar = variableOf(node.exprKind.value.iterVar);
      return getField(parts, nameOf(node) ?? '') ?? node;
    });
  };
  return rewrite(cel.parse(withOptionalsAsCalls(text)).expr, (node) => {
    const { exprKind: kind } = node;
    // The name of a type, such as google.protobuf.Duration, selects nothing.
    if (kind.case === 'selectExpr' && nameOf(node)?.startsWith('google.') !== true) {
      const { operand: T, field, testOnly } = kind.value;
      return fill(`${testOnly ? '__has' : '__select'}(T, '${field}')`, { T });
    }
    if (kind.case !== 'callExpr') return node;
    const { function: name, target: T, args } = kind.value;
    const [A, B, C] = args;
    const template = name === '_[_]' ? '__select(A, B)' : T && getField(MACROS, `${name} ${args.length}`);
    return template ? fill(template, { T, A, B, C }) : node;
  });
}

/** Every node of a tree. */
export function nodesOf(tree: Expr): Expr[] {
  const nodes: Expr[] = [];
  rewrite(tree, (node) => (nodes.push(node), node));
  return nodes;
}

/** The name that a node spells, such as `self` or `a.b`. */
export function nameOf(node: Expr | undefined): string | undefined {
  const kind = node?.exprKind;
  if (kind?.case === 'identExpr') return kind.value.name;
  const operand = kind?.case === 'selectExpr' && nameOf(kind.value.operand);
  return operand ? `${operand}.${kind.value.field}` : undefined;
}

/** Replaces each node of a tree, from the leaves up. */
function rewrite<T>(part: T, replace: (node: Expr) => Expr): T {
  if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return part;
  if (Array.isArray(part)) return part.map((item: unknown) => rewrite(item, replace)) as T;
  const copy = Object.fromEntries(Object.entries(part).map(([key, value]) => [key, rewrite(value, replace)]));
  return ('exprKind' in copy ? replace(copy as Expr) : copy) as T;
}

/** The parser knows neither `a.?b` nor `a[?b]`. */
function withOptionalsAsCalls(text: string): string {
  const closers: string[] = [];
  return text.replace(TOKENS, (token, _raw, _quoted, field: string | undefined) => {
    if (field) return `.__selectOptional('${field}')`;
    if (token === ']') return closers.pop() ?? token;
    if (!token.startsWith('[')) return token;
    closers.push(token === '[' ? ']' : ')');
    return token === '[' ? token : '.__selectOptional(';
  });
}
