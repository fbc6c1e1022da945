import { checkKind, type Kind } from '../../model/kind.js';
import { aString, type Rule } from '../../model/options.js';
import type { ResourceRequest } from '../../model/transport.js';

/** The rule for a name or a namespace. These values would address something else, so no object can have them. */
export const aPathSegment: Rule = (value, label) => {
  aString(value, label);
  const text = value as string;
  if (text === '') throw new RangeError(`${label} must not be empty`);
  if (text === '.' || text === '..') throw new RangeError(`${label} must not be "${text}"`);
  const [character] = /[/%]|\p{Surrogate}/u.exec(text) ?? [];
  if (character) {
    throw new RangeError(`${label} must not hold ${JSON.stringify(character)}, as ${JSON.stringify(text)} does`);
  }
};

/** Throws when a cluster-scoped kind is given a namespace to list or to create in. */
export function checkNoNamespace(where: string, kind: Kind, namespace: unknown): void {
  if (!kind.namespaced && namespace) {
    throw new TypeError(`${where}: ${kind.kind} is cluster-scoped, so it takes no namespace`);
  }
}

/**
 * Checks the name and namespace of `request`. Where it names an existing object of a cluster-scoped kind its namespace
 * is dropped, as kubectl does: a `Ref` that is made from a namespaced object's field often has one.
 */
export function addressed(request: ResourceRequest): ResourceRequest {
  const { verb, kind, name, namespace, patchType } = request;
  checkKind(verb, kind);
  const where = `${patchType === 'apply' ? 'apply' : verb} ${kind.kind}`;
  const byName = verb !== 'list' && verb !== 'create';
  if (byName) aPathSegment(name, `${where}: the name`);
  if (!kind.namespaced) {
    if (!byName) checkNoNamespace(where, kind, namespace);
    return { ...request, namespace: undefined };
  }
  if (verb !== 'list' && !namespace) {
    throw new TypeError(`${where}: ${byName ? JSON.stringify(name) : 'the object'} needs a namespace`);
  }
  if (namespace !== undefined) aPathSegment(namespace, `${where}: the namespace`);
  return request;
}
