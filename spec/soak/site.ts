import type { Widget } from '../integration/support/widgets.js';
import { widgetKind } from '../integration/support/widgets.js';

/** The primary of the soak's operator. Its `spec` names a `theme`, which is a ConfigMap, and lists `pages`. */
export type Site = Widget;
export const { kind: Site, crd: siteCrd } = widgetKind('sites');

/** The namespace of the sites, their themes and most children. */
export const HOME = 'sites';
/** Each site has one child here. It can have no owner reference, so only the finalizer deletes it. */
export const DIRECTORY = 'directory';
export const FINALIZER = 'sites.example.com/directory';
export const LEASE = { namespace: HOME, name: 'site-operator' };

/** An object's plural, namespace and name, as in `secrets/sites/blog`. */
export type Address = string;

export const addressOf = (plural: string, { metadata }: any): Address =>
  `${plural}/${metadata.namespace}/${metadata.name}`;

/** The addresses of the children that `site` should have. */
export function childrenOf({ metadata: { name, deletionTimestamp }, spec }: Site) {
  if (deletionTimestamp) return undefined;
  return {
    secret: `secrets/${HOME}/${name}`,
    entry: `configmaps/${DIRECTORY}/${name}`,
    pages: (spec!.pages as string[]).map((page) => `configmaps/${HOME}/${name}-${page}`),
  };
}
