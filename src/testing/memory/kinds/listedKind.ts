import type { Kind } from '../../../model/kind.js';
import type { Document } from '../document.js';
import { BUILT_IN_DISCOVERY } from '../schema/builtIns.generated.js';
import { BUILT_INS } from './makeResource.js';
import type { Resource } from './resource.js';

/** What discovery says of a kind in one version. */
export interface ListedKind {
  readonly kind: Kind;
  readonly singular: string;
  readonly verbs: readonly string[];
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  readonly subresources: readonly ListedSubresource[];
}

interface ListedSubresource {
  readonly name: string;
  /** The type of its replies. It has a group and a version only where those are not its parent's. */
  readonly type: { readonly group?: string; readonly version?: string; readonly kind: string };
  readonly verbs: readonly string[];
}

const BUILT_IN_VERBS = 'create delete deletecollection get list patch update watch';
const CUSTOM_VERBS = 'delete deletecollection get list patch create update watch';

/** Every built-in kind, in the server's order of preference. */
export const LISTED_BUILT_INS: readonly ListedKind[] = Object.entries(BUILT_IN_DISCOVERY).map(([type, entry]) => {
  const kind = BUILT_INS.find((each) => `${each.apiVersion} ${each.kind}` === type)!;
  return {
    kind,
    singular: kind.kind.toLowerCase(),
    verbs: (entry.verbs ?? BUILT_IN_VERBS).split(' '),
    shortNames: entry.shortNames?.split(' '),
    categories: entry.categories?.split(' '),
    subresources: Object.entries(entry.subresources ?? {}).map(([name, text]) => subresourceOf(name, text)),
  };
});

/** Custom kinds in the server's order: by group, then the most stable and latest version first, then by plural. */
export function listedCustomKinds(
  resources: readonly Resource[],
  namesOf: (resource: Resource) => Document,
): ListedKind[] {
  const ordered = resources.toSorted(
    (a, b) =>
      compareText(a.group, b.group) || compareVersions(versionIn(a), versionIn(b)) || compareText(a.plural, b.plural),
  );
  return ordered.map((resource) => {
    const { singular = resource.kind.toLowerCase(), shortNames, categories } = namesOf(resource);
    const subresources = [
      ...(resource.hasStatus ? [subresourceOf('status', `${resource.kind} get patch update`)] : []),
      ...(resource.version?.subresources?.scale
        ? [subresourceOf('scale', 'autoscaling/v1/Scale get patch update')]
        : []),
    ];
    return { kind: resource, singular, verbs: CUSTOM_VERBS.split(' '), shortNames, categories, subresources };
  });
}

export function versionIn({ apiVersion }: Pick<Kind, 'apiVersion'>): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** Reads the notation of `BUILT_IN_DISCOVERY`. */
function subresourceOf(name: string, text: string): ListedSubresource {
  const [type, ...verbs] = text.split(' ') as [string, ...string[]];
  const [kind, version, group] = type.split('/').reverse() as [string, string?, string?];
  return { name, type: { ...(version && { group, version }), kind }, verbs };
}

/** As in `v2`, `v1`, `v2beta1`, `v1beta2`, `v1alpha1`, and then any others by name. */
function compareVersions(a: string, b: string): number {
  const [left, right] = [rankOf(a), rankOf(b)];
  return left.map((part, index) => right[index]! - part).find(Boolean) ?? compareText(a, b);
}

function rankOf(version: string): number[] {
  const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return major ? [['alpha', 'beta', undefined].indexOf(stage), Number(major), Number(minor)] : [-1, 0, 0];
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
