import { getField } from '../../model/json.js';
import { requirementsText } from '../../model/selectors/labelSelector.js';
import type { Requirement } from '../../model/selectors/labelSyntax.js';
import { byKey } from '../bucket.js';
import { NO_VALUES, type IndexValues } from '../indexer.js';
import type { Version } from './differences.js';

/**
 * One way to look objects up, such as by key or by an index. Every read asks for one value of one aspect, and a version
 * of an object touches the reads of the values that it has.
 */
export interface Aspect {
  /** Two aspects with one name are the same. */
  readonly name: string;
  /** For a label selector: only an object that meets these has a value. */
  readonly requirements?: readonly Requirement[];
  /** With `requirements`: only an object of this namespace has a value. */
  readonly namespace?: string;
  valuesOf(version: Version): IndexValues;
}

/** What a read depends on. */
export interface Topic {
  readonly aspect: Aspect;
  readonly value: string;
}

export const BY_KEY: Aspect = { name: 'key', valuesOf: ({ key }) => key };

const BY_NAMESPACE: Aspect = { name: 'namespace', valuesOf: ({ object }) => object.metadata.namespace ?? NO_VALUES };

/** Every object of a store. */
export const EVERYTHING: Topic = { aspect: { name: 'everything', valuesOf: () => '' }, value: '' };

/** Which namespaces a store has listed, or a value that is no snapshot. No object touches it. */
export const NO_OBJECT: Topic = { aspect: { name: 'no object', valuesOf: () => NO_VALUES }, value: '' };

export function byIndex(index: string): Aspect {
  return { name: `index ${index}`, valuesOf: (version) => version.valuesIn(index) };
}

/**
 * The topic of a `list`. Selectors that differ only in the values of their equalities share an aspect. So `app=web` and
 * `app=db` are two values of one aspect, and a thousand such selectors cost a changed object one lookup.
 */
export function topicOfList(namespace: string | undefined, requirements: readonly Requirement[]): Topic {
  if (requirements.length === 0)
    return namespace === undefined ? EVERYTHING : { aspect: BY_NAMESPACE, value: namespace };
  const equalities = requirements.filter(isEquality).sort(byKey);
  const keys = equalities.map(({ key }) => key);
  const others = requirements.filter((requirement) => !isEquality(requirement));
  const isNamespaced = namespace !== undefined;
  // The others may differ for each reader, and would all be tried on the objects of every namespace.
  const onlyIn = others.length > 0 ? namespace : undefined;
  const aspect: Aspect = {
    name: `labels ${isNamespaced} ${keys.join()} ${requirementsText(others)} /${onlyIn ?? ''}`,
    namespace: onlyIn,
    requirements: [...keys.map((key): Requirement => ({ key, operator: 'Exists', values: [] })), ...others],
    valuesOf: ({ object: { metadata } }) =>
      [isNamespaced ? metadata.namespace : '', ...keys.map((key) => getField(metadata.labels, key))].join(),
  };
  return { aspect, value: [namespace, ...equalities.map(({ values }) => values[0])].join() };
}

function isEquality({ operator, values }: Requirement): boolean {
  return operator === 'In' && values.length === 1;
}
