import type { Document } from '../document.js';

/** Counts the changes of a DaemonSet's template. */
export const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';
const RBAC_GROUP = 'rbac.authorization.k8s.io';

/**
 * By built-in type, what the server sets as it decodes, beyond the constant defaults in the schema. Each function
 * changes a fresh struct whose fields are already decoded from `given`.
 */
export const CONDITIONAL_DEFAULTS: Readonly<Record<string, (struct: Document, given: Document) => void>> = {
  'apiextensions.CustomResourceDefinitionSpec': (spec) => {
    spec.conversion ??= { strategy: 'None' };
    spec.names.singular ??= spec.names.kind.toLowerCase();
    spec.names.listKind ??= `${spec.names.kind}List`;
  },
  'apps.DaemonSet': ({ metadata }) => {
    metadata.annotations = { [TEMPLATE_GENERATION]: '0', ...metadata.annotations };
  },
  'apps.DaemonSetUpdateStrategy': (strategy) => {
    if (strategy.type === 'RollingUpdate') strategy.rollingUpdate ??= { maxSurge: 0, maxUnavailable: 1 };
  },
  'apps.DeploymentStrategy': (strategy) => {
    if (strategy.type === 'RollingUpdate') strategy.rollingUpdate ??= { maxSurge: '25%', maxUnavailable: '25%' };
  },
  'apps.StatefulSetSpec': (spec) => {
    spec.persistentVolumeClaimRetentionPolicy ??= { whenDeleted: 'Retain', whenScaled: 'Retain' };
    for (const claim of spec.volumeClaimTemplates ?? []) {
      Object.assign(claim, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
    }
  },
  'apps.StatefulSetUpdateStrategy': (strategy, given) => {
    if (!given.type) strategy.rollingUpdate ??= { partition: 0 };
  },
  'autoscaling.v2.HorizontalPodAutoscalerBehavior': (behavior) => {
    const policy = (type: string, value: number): Document => ({ type, value, periodSeconds: 15 });
    const up = { stabilizationWindowSeconds: 0, policies: [policy('Pods', 4), policy('Percent', 100)] };
    behavior.scaleUp = { selectPolicy: 'Max', ...up, ...behavior.scaleUp };
    behavior.scaleDown = { selectPolicy: 'Max', policies: [policy('Percent', 100)], ...behavior.scaleDown };
  },
  'autoscaling.v2.HorizontalPodAutoscalerSpec': (spec) => {
    spec.metrics ??= [
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
    ];
  },
  'batch.Job': ({ spec, metadata }, given) => {
    if (spec.parallelism === undefined) spec.completions ??= 1;
    spec.parallelism ??= 1;
    spec.backoffLimit ??= spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1;
    spec.completionMode ??= 'NonIndexed';
    spec.suspend ??= false;
    spec.manualSelector ??= false;
    spec.podReplacementPolicy ??= spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed';
    // The Job and its template then share one map, and go on sharing it when they are decoded again.
    const inherits = !metadata.labels || given.metadata.labels === given.spec?.template?.metadata?.labels;
    if (inherits && spec.template.metadata.labels) metadata.labels = spec.template.metadata.labels;
  },
  'core.Container': setPullPolicy,
  'core.EphemeralContainer': setPullPolicy,
  'core.Namespace': ({ metadata }) => {
    if (metadata.name) metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
  },
  'core.NodeStatus': (status) => {
    if (status.capacity) status.allocatable ??= status.capacity;
  },
  'core.PersistentVolume': ({ spec }) => {
    spec.persistentVolumeReclaimPolicy ??= 'Retain';
    spec.volumeMode ??= 'Filesystem';
  },
  'core.Pod': ({ spec }) => {
    spec.enableServiceLinks ??= true;
    for (const { resources } of [...(spec.containers ?? []), ...(spec.initContainers ?? [])]) {
      if (resources.limits) resources.requests = { ...resources.limits, ...resources.requests };
    }
  },
  'core.PodSpec': (spec) => {
    spec.securityContext ??= {};
    const account = spec.serviceAccountName ?? spec.serviceAccount;
    if (account) spec.serviceAccountName = spec.serviceAccount = account;
  },
  'core.PodStatus': (status) => {
    if (status.podIP && status.podIP !== status.podIPs?.[0].ip) status.podIPs = [{ ip: status.podIP }];
    else if (status.podIPs) status.podIP = status.podIPs[0].ip;
  },
  'core.Secret': (secret) => {
    for (const [key, text] of Object.entries<string>(secret.stringData ?? {})) {
      const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
      secret.data = { ...secret.data, [key]: btoa(bytes.join('')) };
    }
    delete secret.stringData;
  },
  'core.ServicePort': (port) => {
    port.targetPort ||= port.port;
  },
  'core.ServiceSpec': (spec) => {
    if (spec.sessionAffinity === 'None') delete spec.sessionAffinityConfig;
    else if (spec.sessionAffinityConfig?.clientIP?.timeoutSeconds === undefined)
      spec.sessionAffinityConfig = { clientIP: { timeoutSeconds: 10_800 } };
    if (spec.type !== 'ExternalName') spec.internalTrafficPolicy ??= 'Cluster';
    const external = spec.type === 'ClusterIP' ? spec.externalIPs : spec.type !== 'ExternalName';
    if (external) spec.externalTrafficPolicy ??= 'Cluster';
    if (spec.type === 'LoadBalancer') spec.allocateLoadBalancerNodePorts ??= true;
  },
  'core.TypedLocalObjectReference': keepGroupUnset,
  'core.TypedObjectReference': keepGroupUnset,
  'core.Volume': (volume) => {
    if (Object.keys(volume).length === 1) volume.emptyDir = {};
  },
  'networking.NetworkPolicySpec': (spec) => {
    spec.policyTypes ??= spec.egress ? ['Ingress', 'Egress'] : ['Ingress'];
  },
  'rbac.Subject': (subject) => {
    if (subject.kind === 'User' || subject.kind === 'Group') subject.apiGroup ??= RBAC_GROUP;
  },
};

function keepGroupUnset(reference: Document, given: Document): void {
  reference.apiGroup = given.apiGroup ?? null;
}

function setPullPolicy(container: Document): void {
  const { image } = container;
  const latest = image && (/:latest(@|$)/.test(image) || !/[:@][^/]*$/.test(image));
  container.imagePullPolicy ??= latest ? 'Always' : 'IfNotPresent';
}
