import { checkKind, type Kind } from '../../model/kind.js';
import { aPathSegment } from '../../model/paths.js';
import type { ResourceRequest } from '../../model/request.js';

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
  const { verb, kind, name, namespace, subresource, patchType } = request;
  checkKind(verb, kind);
  const isAction = subresource !== undefined && subresource !== 'status';
  const where = `${patchType === 'apply' ? 'apply' : verb} ${kind.kind}${isAction ? `/${subresource}` : ''}`;
  const byName = subresource !== undefined || (verb !== 'list' && verb !== 'create');
  if (byName) aPathSegment(name, `${where}: the name`);
  else if (name !== undefined) throw new TypeError(`${where}: the path of a ${verb} has no name`);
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
