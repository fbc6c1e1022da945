import { deepEqual, getField, isRecord, withoutUndefined } from '../../model/json.js';

/** A step into an object: a field's name, or the fields that pick an item of a list, such as `{ name: 'app' }`. */
export type PathStep = string | Readonly<Record<string, string | number | boolean>>;

/**
 * Where a field is: `'spec.replicas'`, or its steps, for an item of a list:
 * `['spec', 'template', 'spec', 'containers', { name: 'app' }, 'resources']`.
 */
export type FieldPath = string | readonly PathStep[];

/**
 * The steps of `path` in `manifest`. A key may have dots itself, so the rest of the text is one key where the manifest has
 * such a key, and in the maps that hold nothing but text.
 */
export function stepsOf(path: FieldPath, manifest: { readonly kind: string }): readonly PathStep[] {
  if (typeof path !== 'string') return path.map((step) => (typeof step === 'string' ? step : { ...step }));
  const names = path.split('.');
  const holdsText = (steps: readonly string[]) =>
    /(^|\.)metadata\.(labels|annotations)$/.test(steps.join('.')) ||
    (steps.length === 1 &&
      ['ConfigMap', 'Secret'].includes(manifest.kind) &&
      /^(d|stringD|binaryD)ata$/.test(steps[0]!));
  const splits = names.map((_, depth) => [...names.slice(0, depth), names.slice(depth).join('.')]);
  return splits.find((steps) => holdsText(steps.slice(0, -1)) || valueAtSteps(manifest, steps) !== undefined) ?? names;
}

/** The value that `steps` lead to, if there is one. */
export function valueAtSteps(value: unknown, steps: readonly PathStep[]): unknown {
  return steps.reduce(stepInto, value);
}

/**
 * A copy of `holder` in which `steps` lead to `value`, or to nothing if that is `undefined`. It makes the maps on the
 * way that are missing, and drops those that it has emptied. It adds no item to a list.
 */
export function withValueAt(holder: unknown, [step, ...rest]: readonly PathStep[], value: unknown): unknown {
  if (step === undefined) return value;
  const before = stepInto(holder, step);
  const after = withValueAt(before, rest, value);
  if (after === before) return holder;
  if (typeof step !== 'string') {
    return before === undefined ? holder : (holder as unknown[]).map((item) => (item === before ? after : item));
  }
  const fields = withoutUndefined({ ...(holder as object), [step]: after });
  return Object.keys(fields).length > 0 ? fields : undefined;
}

function stepInto(value: unknown, step: PathStep): unknown {
  if (typeof step === 'string') return isRecord(value) ? getField(value, step) : undefined;
  const isPicked = (item: unknown) =>
    Object.entries(step).every(([key, field]) => deepEqual(stepInto(item, key), field));
  return Array.isArray(value) ? value.find(isPicked) : undefined;
}
