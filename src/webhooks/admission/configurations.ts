import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../kinds/index.js';
import { cloneJson } from '../../model/json.js';
import { groupKindOf, groupOf } from '../../model/kind.js';
import { manifest, type Manifest } from '../../model/manifest.js';
import { requirementsOf, type LabelSelector, type Selector } from '../../model/selectors/labelSelector.js';
import { clientConfigOf, type WebhookAddress } from '../../model/webhookAddress.js';
import type { AdmissionHook, NamedHook } from '../hooks.js';
import type { Operation } from './options.js';

/** A webhook configuration of either kind, without a `caBundle`. */
export type Configuration = Manifest<MutatingWebhookConfiguration> | Manifest<ValidatingWebhookConfiguration>;

/** Whose configurations they are. */
interface Operator {
  /** The name of each configuration. */
  readonly name: string;
  /** Where the operator runs, if it runs anywhere. */
  readonly namespace?: string;
}

/**
 * The operator's pod, its token and certificate, its Lease and the route to it are made of these. A hook that fails closed
 * for them in its own namespace would keep a stopped operator from ever starting, and in `kube-system` the cluster too.
 */
const NEEDED_TO_START = new Set([
  ...['Namespace', 'Pod', 'ServiceAccount', 'Secret', 'ConfigMap', 'Service', 'Endpoints', 'PersistentVolumeClaim'],
  ...['Deployment.apps', 'ReplicaSet.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ControllerRevision.apps'],
  ...['EndpointSlice.discovery.k8s.io', 'Lease.coordination.k8s.io'],
  ...['Role.rbac.authorization.k8s.io', 'RoleBinding.rbac.authorization.k8s.io'],
]);

const CONNECTIONS = ['exec', 'attach', 'portforward', 'proxy'];

/** The configurations that have the API server call these hooks. There is none for a type of which there is no hook. */
export function configurationsOf(
  hooks: readonly NamedHook[],
  operator: Operator,
  address: WebhookAddress,
): Configuration[] {
  const entriesOf = (type: AdmissionHook['type']) =>
    hooks
      .filter(({ hook }) => hook.type === type)
      .map(({ name, hook }) => ({
        // The server wants three parts.
        name: `${name}.${operator.name}.rxkube`,
        clientConfig: clientConfigOf(address, `/${name}`),
        ...termsOf(hook, operator.namespace),
      }));
  const metadata = { name: operator.name };
  const both = [
    manifest(MutatingWebhookConfiguration, { metadata, webhooks: entriesOf('mutating') }),
    manifest(ValidatingWebhookConfiguration, { metadata, webhooks: entriesOf('validating') }),
  ];
  return cloneJson(both.filter(({ webhooks }) => webhooks!.length > 0));
}

/** When the API server calls a hook, and what it expects: the fields of its entry but for the name and the address. */
export interface Terms {
  readonly admissionReviewVersions: readonly string[];
  readonly rules: readonly {
    readonly apiGroups: readonly string[];
    readonly apiVersions: readonly string[];
    readonly resources: readonly string[];
    readonly operations: readonly Operation[];
  }[];
  readonly namespaceSelector: LabelSelector | undefined;
  readonly objectSelector: LabelSelector | undefined;
  readonly failurePolicy: 'Fail' | 'Ignore';
  readonly timeoutSeconds: number;
  readonly sideEffects: string;
  readonly reinvocationPolicy: string | undefined;
}

/** The {@link Terms} of a hook whose operator runs in `ownNamespace`. */
export function termsOf({ type, kind, options }: AdmissionHook, ownNamespace: string | undefined): Terms {
  const { subresources = [''], failurePolicy = 'Fail', timeout = 10_000, sideEffects = 'None' } = options;
  const connects = type === 'validating' && subresources.some((name) => CONNECTIONS.includes(name));
  const { operations = connects ? ['CREATE', 'UPDATE', 'CONNECT'] : ['CREATE', 'UPDATE'] } = options;
  const { spare = NEEDED_TO_START.has(groupKindOf(kind)) ? ['kube-system', ownNamespace ?? 'kube-system'] : [] } =
    options;
  const sparing = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [...new Set(spare)] };
  const rule = {
    apiGroups: [groupOf(kind.apiVersion)],
    apiVersions: [kind.apiVersion.split('/').at(-1)!],
    resources: [...new Set(subresources)].map((name) => (name ? `${kind.plural}/${name}` : kind.plural)),
    operations: [...new Set(operations)],
  };
  return {
    admissionReviewVersions: ['v1'],
    rules: [rule],
    namespaceSelector: labelSelectorOf(options.namespaceSelector, spare.length > 0 ? [sparing] : []),
    objectSelector: labelSelectorOf(options.objectSelector, []),
    failurePolicy,
    timeoutSeconds: timeout / 1000,
    sideEffects,
    reinvocationPolicy: options.reinvocationPolicy,
  };
}

function labelSelectorOf(selector: Selector = {}, more: NonNullable<LabelSelector['matchExpressions']>) {
  const own = requirementsOf(selector).map(({ key, operator, values }) => ({
    key,
    operator,
    ...(values.length > 0 && { values }),
  }));
  return own.length + more.length > 0 ? { matchExpressions: [...own, ...more] } : undefined;
}
