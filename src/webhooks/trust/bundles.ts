import type {
  CustomResourceDefinition,
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from '../../kinds/index.js';
import type { ManagedFieldsEntry } from '../../model/object.js';
import { distinct, newest, pemOf, readCertificates, type Certificate } from './certificates.js';
import { INJECTOR_MANAGER, SERVER_MANAGER } from './marks.js';

export type StoredConfiguration = MutatingWebhookConfiguration | ValidatingWebhookConfiguration;

/** An object that tells the API server which CAs to trust. */
export type Holder = StoredConfiguration | CustomResourceDefinition;

/** Annotations that ask cert-manager's cainjector or OpenShift's service CA to write an object's bundles. */
const INJECTOR_ANNOTATIONS = [
  'cert-manager.io/inject-ca-from',
  'cert-manager.io/inject-ca-from-secret',
  'cert-manager.io/inject-apiserver-ca',
  'service.beta.openshift.io/inject-cabundle',
];

/** How many CAs a bundle keeps beside those that are wanted. It is more than a Secret holds. */
const MOST_OTHERS = 16;

/** The parts of `holder`, or of a draft of it, that have a `caBundle`. A CRD with no conversion webhook has none. */
export function clientConfigsIn(holder: Holder): { caBundle?: string }[] {
  if (holder.kind !== 'CustomResourceDefinition') return (holder.webhooks ?? []).map((entry) => entry.clientConfig);
  const { strategy, webhook } = holder.spec.conversion ?? {};
  return strategy === 'Webhook' && webhook?.clientConfig ? [webhook.clientConfig] : [];
}

/** The different values of `caBundle` in `holder`. A missing one is `''`. */
export function bundlesIn(holder: Holder): string[] {
  return [...new Set(clientConfigsIn(holder).map(({ caBundle = '' }) => caBundle))];
}

export function authoritiesIn(bundle: string): Certificate[] {
  return readCertificates(Buffer.from(bundle, 'base64').toString());
}

/**
 * `bundle` with the `wanted` CAs in it. It is `bundle` itself if it has them, since a write to a CRD ends its watches.
 *
 * The other CAs stay until they have expired. So a replica with a stale view, another Secret or an older mount never
 * removes the CA that another replica depends on, and no two replicas undo each other's writes.
 */
export function bundleWith(bundle: string, wanted: readonly Certificate[], now: number): string {
  const present = authoritiesIn(bundle);
  const isIn = (list: readonly Certificate[], { pem }: Certificate) => list.some((each) => each.pem === pem);
  if (wanted.every((each) => isIn(present, each))) return bundle;
  const others = distinct(present).filter((each) => now < each.notAfter && !isIn(wanted, each));
  return Buffer.from(pemOf([...newest(others, MOST_OTHERS), ...wanted])).toString('base64');
}

/** The annotation by which `holder` asks another controller for its bundles, if it has one. */
export function injectorAnnotationOf({ metadata: { annotations = {} } }: Holder): string | undefined {
  return INJECTOR_ANNOTATIONS.find((key) => (annotations[key] ?? 'false') !== 'false');
}

/** Whether another field manager has put a CA in `holder`. A placeholder such as `Cg==` does not count. */
export function hasForeignBundle(holder: Holder): boolean {
  return (
    otherManagersOf(holder, 'caBundle').length > 0 &&
    bundlesIn(holder).some((bundle) => authoritiesIn(bundle).length > 0)
  );
}

/** The entries of `managedFields`, but for rxkube's own, that have a field of this name at any depth. */
export function otherManagersOf({ metadata: { managedFields = [] } }: Holder, field: string): ManagedFieldsEntry[] {
  return managedFields.filter(
    ({ manager, fieldsV1 = {} }) =>
      manager !== SERVER_MANAGER && manager !== INJECTOR_MANAGER && JSON.stringify(fieldsV1).includes(`"f:${field}"`),
  );
}
