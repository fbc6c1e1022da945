import { getField } from '../model/json.js';
import { checkKind, groupKindOf, type Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import { aName, anObject, aNumber, checkOptions, recordOf, satisfying } from '../model/options.js';
import { defaultTierOf } from './children/tiers.js';
import { prepare } from './prepare.js';
import type { ResourceSet, Slots } from './resources.js';

/** Options of {@link defineResources}. */
export interface ResourceSetOptions<S extends Slots = Slots> {
  /**
   * Tells this set's children from those of another set with the same owner and field manager. Without different
   * names, two such sets prune each other's children. It is stored on each child. Default: `default`.
   */
  readonly name?: string;
  /**
   * Moves slots in the order of writes; lower numbers go first. The defaults are 10 for Namespaces and CRDs, 20 for
   * ServiceAccounts and roles, 30 for role bindings, 40 for Secrets, ConfigMaps and volumes, 50 for Services and other
   * kinds, and 60 for workloads.
   */
  readonly tiers?: { readonly [Slot in keyof S]?: number };
}

/**
 * Declares the kinds of children that objects of `ownerKind` have, in named slots.
 *
 * ```ts
 * const resources = defineResources(WebApp, { configMaps: ConfigMap, deployments: Deployment });
 * const prepared = resources.prepare(app, { configMaps: [config], deployments: [deployment] });
 * ```
 *
 * Only declared kinds are pruned, so keep a slot, empty, until no cluster has children of its kind.
 */
export function defineResources<O extends KubeObject, S extends Slots>(
  ownerKind: Kind<O>,
  slots: S,
  options?: NoInfer<ResourceSetOptions<S>>,
): ResourceSet<O, S> {
  checkKind('defineResources', ownerKind);
  checkSlots(slots);
  checkOptions('defineResources', options, {
    name: aName,
    tiers: recordOf(aNumber(Number.isFinite, 'a finite number')),
  });
  const stray = Object.keys(options?.tiers ?? {}).find((slot) => !Object.hasOwn(slots, slot));
  if (stray !== undefined) throw new TypeError(`defineResources: option "tiers.${stray}" is for no declared slot`);
  const tiers = Object.entries(slots).map(([slot, kind]) => [
    slot,
    getField<number | undefined>(options?.tiers, slot) ?? defaultTierOf(kind),
  ]);
  const set: ResourceSet<O, S> = Object.freeze({
    name: options?.name ?? 'default',
    ownerKind,
    slots: Object.freeze({ ...slots }),
    tiers: Object.freeze(Object.fromEntries(tiers)) as ResourceSet<O, S>['tiers'],
    prepare: (owner: O, children: unknown) => prepare(set, owner, children),
  });
  return set;
}

/** The rule for an option that takes a {@link ResourceSet}. */
export const aResourceSet = satisfying(
  (value) => typeof (value as Partial<ResourceSet> | null | undefined)?.prepare === 'function',
  'the result of defineResources',
);

/** The kinds of a set's children, each once however many slots hold it. */
export function childKindsOf({ slots }: { readonly slots: Slots }): readonly Kind[] {
  return [...new Map(Object.values(slots).map((kind) => [groupKindOf(kind), kind])).values()];
}

function checkSlots(slots: Slots): void {
  anObject(slots, 'defineResources: slots');
  const versions = new Map<string, string>();
  for (const [slot, kind] of Object.entries(slots)) {
    checkKind(`defineResources: slot "${slot}"`, kind);
    const version = versions.get(groupKindOf(kind)) ?? kind.apiVersion;
    if (version !== kind.apiVersion) {
      throw new TypeError(`defineResources: ${kind.kind} is declared as both ${version} and ${kind.apiVersion}`);
    }
    versions.set(groupKindOf(kind), version);
  }
}
