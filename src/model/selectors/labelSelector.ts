import { getField, isRecord } from '../json.js';
import type { Labels } from '../object.js';
import { anObject, type Rule } from '../options.js';
import { parseSelector, requirement, type Requirement } from './labelSyntax.js';

/** A selector as Kubernetes objects hold it. All its parts must match. */
export interface LabelSelector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly {
    readonly key: string;
    /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
    readonly operator: string;
    readonly values?: readonly string[];
  }[];
}

/** A label selector: a string as kubectl takes it, a {@link LabelSelector}, or a plain map of labels. */
export type Selector = string | LabelSelector | Labels;

/** Whether `labels` satisfy `selector`. An empty selector matches everything; a malformed one throws. */
export function matches(selector: Selector, labels: Labels | undefined): boolean {
  return matcherOf(selector)(labels);
}

/** {@link matches}, with the selector read once. */
export function matcherOf(selector: Selector): (labels: Labels | undefined) => boolean {
  const requirements = requirementsOf(selector);
  return (labels) => firstUnmet(requirements, labels) === undefined;
}

/** The first of `requirements` that `labels` do not meet. */
export function firstUnmet(requirements: readonly Requirement[], labels: Labels | undefined): Requirement | undefined {
  return requirements.find((each) => !satisfies(each, getField(labels, each.key)));
}

/** The selector as the server takes it in a query. Selectors that differ only in order give the same text. */
export function selectorText(selector: Selector): string {
  return requirementsText(requirementsOf(selector));
}

/** {@link selectorText}, for a selector that has been read. */
export function requirementsText(requirements: readonly Requirement[]): string {
  return [...new Set(requirements.map(requirementText))].sort().join(',');
}

/** The rule for an option that takes a {@link Selector}. */
export const aSelector: Rule = (value, label) => {
  try {
    requirementsOf(value as Selector);
  } catch (error) {
    throw new TypeError(`${label}: ${(error as Error).message}`, { cause: error });
  }
};

/** Reads a selector. It throws when that is malformed. */
export function requirementsOf(selector: Selector): Requirement[] {
  if (typeof selector === 'string') return parseSelector(selector);
  if (!isRecord(selector)) throw new TypeError('A label selector must be a string, a LabelSelector or a map of labels');
  const { matchLabels, matchExpressions, ...rest } = selector as LabelSelector;
  const structured = (['matchLabels', 'matchExpressions'] as const).some(
    (field) => field in selector && typeof selector[field] !== 'string',
  );
  if (!structured) return labelEqualities(selector as Labels);

  const [stray] = Object.keys(rest);
  if (stray !== undefined) throw new TypeError(`A LabelSelector has matchLabels and matchExpressions, not "${stray}"`);
  if (!isRecord(matchLabels ?? {})) throw new TypeError('matchLabels must be a map of labels');
  if (!Array.isArray(matchExpressions ?? [])) throw new TypeError('matchExpressions must be an array');
  const expressions = (matchExpressions ?? []).map((expression) => {
    const { key, operator, values } = expression ?? {};
    if (operator !== 'In' && operator !== 'NotIn' && operator !== 'Exists' && operator !== 'DoesNotExist') {
      throw new TypeError(
        `The operator for label "${key}" must be In, NotIn, Exists or DoesNotExist, not "${operator}"`,
      );
    }
    return requirement(key, operator, values ?? []);
  });
  return [...labelEqualities(matchLabels ?? {}), ...expressions];
}

function labelEqualities(labels: Labels): Requirement[] {
  anObject(labels, 'A map of labels');
  return Object.entries(labels).map(([key, value]) => requirement(key, 'In', [value]));
}

/** Whether a label's value, or its absence, meets a requirement. */
export function satisfies({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && isAmong(values, value);
    case 'NotIn':
      return value === undefined || !isAmong(values, value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return /^\d+$/.test(value ?? '') && BigInt(value!) > BigInt(values[0]!);
    case 'Lt':
      return /^\d+$/.test(value ?? '') && BigInt(value!) < BigInt(values[0]!);
  }
}

// A requirement's values are sorted, and may be thousands.
function isAmong(values: readonly string[], value: string): boolean {
  let low = 0;
  for (let high = values.length - 1; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return values[low] === value;
}

/** One requirement, in kubectl's syntax. */
export function requirementText({ key, operator, values }: Requirement): string {
  switch (operator) {
    case 'In':
      return values.length === 1 ? `${key}=${values[0]}` : `${key} in (${values.join(',')})`;
    case 'NotIn':
      return values.length === 1 ? `${key}!=${values[0]}` : `${key} notin (${values.join(',')})`;
    case 'Exists':
      return key;
    case 'DoesNotExist':
      return `!${key}`;
    case 'Gt':
      return `${key}>${values[0]}`;
    case 'Lt':
      return `${key}<${values[0]}`;
  }
}
