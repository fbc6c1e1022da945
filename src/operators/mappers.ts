import { checkKind, groupKindOf, type Kind } from '../model/kind.js';
import { markedOwnerOf } from '../model/markKeys.js';
import type { KubeObject } from '../model/object.js';
import { aBoolean, checkOptions } from '../model/options.js';
import { distinctRefs, refOf, type Ref } from '../model/ref.js';

/**
 * Maps an object to its own `Ref`.
 *
 * ```ts
 * things$.pipe(changes(), mapOldAndNew(toSelf));
 * ```
 */
export function toSelf(object: KubeObject): Ref {
  return refOf(object);
}

/** The options of {@link toOwner}. */
export interface ToOwnerOptions {
  /** Leaves out the owner references that do not have `controller: true`. Default: false. */
  readonly controllerOnly?: boolean;
}

/**
 * Makes a mapper, or an index function, that maps an object to its owners of `kind`, each once. It matches API group
 * and kind, whatever the version.
 *
 * ```ts
 * deployments$.pipe(changes(), mapOldAndNew(toOwner(WebApp)));
 * ```
 *
 * It follows owner references, and the marks that `applyResources` puts on a child, which also reach an owner in
 * another namespace or cluster. The `Ref` of a cluster-scoped owner has no namespace.
 */
export function toOwner(kind: Kind, options?: ToOwnerOptions): (object: KubeObject) => readonly Ref[] {
  checkKind('toOwner', kind);
  checkOptions('toOwner', options, { controllerOnly: aBoolean });
  const groupKind = groupKindOf(kind);
  const controllerOnly = options?.controllerOnly ?? false;

  return (object) => {
    const { namespace, ownerReferences } = object.metadata;
    const owners: Ref[] = (ownerReferences ?? [])
      .filter((owner) => groupKindOf(owner) === groupKind && (owner.controller || !controllerOnly))
      .map(({ name }) => ({ namespace, name }));
    const marked = markedOwnerOf(object);
    if (marked?.groupKind === groupKind) owners.push(marked);

    // An owner reference from a cluster-scoped object to a namespaced kind is invalid: it names no object.
    return distinctRefs(
      kind.namespaced ? owners.filter((owner) => owner.namespace).map(refOf) : owners.map(({ name }) => ({ name })),
    );
  };
}
