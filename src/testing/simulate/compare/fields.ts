import { isSecret } from '../../../apply/children/secretData.js';
import { isRecord, setField } from '../../../model/json.js';
import { groupKindOf } from '../../../model/kind.js';
import type { KubeObject } from '../../../model/object.js';
import type { FieldPattern } from '../simulationOptions.js';

export type Path = readonly (string | number)[];

/** They differ from run to run by design: Events are best effort, and a Lease names the life that holds it. */
const ALWAYS_IGNORED = ['Event', 'Event.events.k8s.io', 'Lease.coordination.k8s.io'];

/** The paths that `patterns` name in `object`. An empty path is the whole object. */
export function pathsIn(object: KubeObject, patterns: readonly FieldPattern[]): (readonly string[])[] {
  const { name, generateName, namespace } = object.metadata;
  return patterns
    .filter(({ kind }) => kind.kind === object.kind && groupKindOf(kind) === groupKindOf(object))
    .filter((pattern) => [undefined, namespace].includes(pattern.namespace))
    .filter((pattern) => [undefined, name, generateName].includes(pattern.name))
    .map(({ path = [] }) => (typeof path === 'string' ? path.split('.') : path))
    .map((path) => (path[0] === 'stringData' && isSecret(object) ? ['data', ...path.slice(1)] : path));
}

/**
 * `value`, with each string, number and boolean at or beneath `path` replaced. `undefined` removes one, and a list or
 * map on the path goes when it is left empty.
 */
export function rewrite(
  value: unknown,
  path: readonly string[],
  replace: (leaf: unknown, at: Path) => unknown,
  at: Path = [],
): unknown {
  if (typeof value !== 'object' || value === null) return at.length < path.length ? value : replace(value, at);
  const step = path[at.length] ?? '*';
  const next = (key: string | number, item: unknown): unknown =>
    step === '*' || step === `${key}` ? rewrite(item, path, replace, [...at, key]) : item;
  if (Array.isArray(value)) {
    const items = value.map((item, index) => next(index, item)).filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }
  let fields: Record<string, unknown> | undefined;
  for (const key of Object.keys(value)) {
    const item = next(key, (value as Record<string, unknown>)[key]);
    if (item !== undefined) setField((fields ??= {}), key, item);
  }
  return fields;
}

/** `object` without what the server changes at any write, and without what is ignored; or nothing, if all of it is. */
export function contentOf(object: KubeObject, ignore: readonly FieldPattern[]): KubeObject | undefined {
  const paths = pathsIn(object, ignore);
  if (ALWAYS_IGNORED.includes(groupKindOf(object)) || paths.some((path) => path.length === 0)) return undefined;
  const { resourceVersion, generation, managedFields, ...metadata } = object.metadata;
  const content: unknown = { ...object, metadata };
  return paths.reduce((rest, path) => rewrite(rest, path, () => undefined), content) as KubeObject | undefined;
}

/** `spec.ports[0].name`, or `metadata.labels["example.com/tier"]`. */
export function describePath(path: Path): string {
  const step = (key: string | number): string =>
    typeof key === 'string' && /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(step).join('').replace(/^\./, '');
}

/** One place at which two JSON values differ. */
export interface FieldMismatch {
  readonly path: Path;
  readonly a: unknown;
  readonly b: unknown;
}

/** Where `a` and `b` differ. Lists of different lengths differ as a whole. */
export function* differencesOf(a: unknown, b: unknown, path: Path = []): Generator<FieldMismatch> {
  if (a === b) return;
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const index of a.keys()) yield* differencesOf(a[index], b[index], [...path, index]);
  } else if (isRecord(a) && isRecord(b)) {
    const [left, right] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
    for (const key of [...new Set([...left.keys(), ...right.keys()])].sort()) {
      yield* differencesOf(left.get(key), right.get(key), [...path, key]);
    }
  } else {
    yield { path, a, b };
  }
}
