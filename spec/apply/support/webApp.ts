import { createOnce, defineResources, type Condition } from '../../../src/apply/index.js';
import { ConfigMap, Deployment, Secret, type CustomResourceDefinition } from '../../../src/kinds/index.js';
import { defineKind, manifest, type ManifestBody, type Namespaced } from '../../../src/model/index.js';

export type WebApp = Namespaced<
  'WebApp',
  { spec?: Record<string, unknown>; status?: { url?: string; phase?: string; conditions?: Condition[] } }
>;

const kindOf = (kind: string, namespaced = true) =>
  defineKind<any>({ apiVersion: 'example.com/v1', kind, plural: `${kind.toLowerCase()}s`, namespaced });

export const WebApp = kindOf('WebApp');
/** A cluster-scoped owner. */
export const Tenant = kindOf('Tenant', false);
/** Its schema has no stamps, and gives `status.phase` a default. */
export const Terse = kindOf('Terse');
/** It has no status subresource. */
export const Bare = kindOf('Bare');
/** No server has its CRD. */
export const Missing = { ...kindOf('Missing'), apiVersion: 'absent.example.com/v1' };

const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const text = { type: 'string' };
const terseStatus = {
  type: 'object',
  properties: {
    url: text,
    phase: { ...text, default: 'New' },
    conditions: { type: 'array', items: { type: 'object', properties: { type: text, status: text } } },
  },
};

const crdOf = ({ kind, plural, namespaced }, status, subresources?) => ({
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: 'example.com',
    names: { kind, plural },
    scope: namespaced ? 'Namespaced' : 'Cluster',
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: open, status } } },
      },
    ],
  },
});

export const crds: ManifestBody<CustomResourceDefinition>[] = [
  crdOf(WebApp, open, { status: {} }),
  crdOf(Tenant, open, { status: {} }),
  crdOf(Terse, terseStatus, { status: {} }),
  crdOf(Bare, open),
];

export const config = (name, data = { colour: 'blue' }, metadata = {}) =>
  manifest(ConfigMap, { metadata: { name, ...metadata }, data });

export const key = (generate = () => ({ stringData: { key: 'first' } }), metadata = {}) =>
  createOnce(Secret, { metadata: { name: 'key', ...metadata } }, generate);

export const deployment = (name, container = {}, pod = {}) =>
  manifest(Deployment, {
    metadata: { name },
    spec: {
      replicas: 1,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image: 'app:1', ...container }], ...pod },
      },
    },
  });

/** Prepares `children` for `owner`. Each key of `slots` that `children` lacks is an empty slot. */
export function prepareFor(owner, children, { slots = {}, ...options } = {}) {
  const all = { configMaps: ConfigMap, secrets: Secret, deployments: Deployment, ...slots };
  const empty = Object.fromEntries(Object.keys(all).map((slot) => [slot, []]));
  const ownerKind = [WebApp, Tenant, Terse, Bare].find(({ kind }) => kind === owner.kind);
  return defineResources(ownerKind, all, options).prepare(owner, { ...empty, ...children });
}
