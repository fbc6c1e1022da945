// Generated from Kubernetes 1.34 by spec/schemas/generate.ts. Do not edit.

import * as z from 'zod';
import { atomic, listMap, listSet } from '../crd/markers.js';
import type {
  Affinity,
  ConfigMapKeySelector,
  Container,
  ContainerPort,
  EnvFromSource,
  EnvVar,
  JobSpec,
  JobTemplateSpec,
  LabelSelector,
  Lifecycle,
  LocalObjectReference,
  PersistentVolumeClaimSpec,
  PersistentVolumeClaimTemplate,
  PodSecurityContext,
  PodSpec,
  PodTemplateSpec,
  Probe,
  ResourceRequirements,
  SecretKeySelector,
  SecurityContext,
  ServicePort,
  Toleration,
  TopologySpreadConstraint,
  Volume,
  VolumeMount,
} from '../kinds/parts.js';
import { intOrString, quantity } from './scalars.js';

const [string, boolean, int32, int64] = [z.string(), z.boolean(), z.int32(), z.int()];
const time = z.iso.datetime({ offset: true });
// Go programs and older servers print null for the creationTimestamp of a template. The kinds' types hide that too.
const timeOrNull = time.nullable() as z.ZodType<string, string>;

const nodeSelectorRequirement = z.object({
  key: string,
  operator: z.enum(['DoesNotExist', 'Exists', 'Gt', 'In', 'Lt', 'NotIn']),
  values: z.array(string).optional(),
});
const nodeSelectorTerm = z
  .object({
    matchExpressions: z.array(nodeSelectorRequirement).optional(),
    matchFields: z.array(nodeSelectorRequirement).optional(),
  })
  .check(atomic());
const preferredSchedulingTerm = z.object({ preference: nodeSelectorTerm, weight: int32 });
const nodeSelector = z.object({ nodeSelectorTerms: z.array(nodeSelectorTerm) }).check(atomic());
const nodeAffinity = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(preferredSchedulingTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: nodeSelector.optional(),
});
const labelSelectorRequirement = z.object({ key: string, operator: string, values: z.array(string).optional() });

/** A choice of objects by their labels. */
export const labelSelector: z.ZodType<LabelSelector, LabelSelector> = z
  .object({
    matchExpressions: z.array(labelSelectorRequirement).optional(),
    matchLabels: z.record(string, string).optional(),
  })
  .check(atomic());

const podAffinityTerm = z.object({
  labelSelector: labelSelector.optional(),
  matchLabelKeys: z.array(string).optional(),
  mismatchLabelKeys: z.array(string).optional(),
  namespaceSelector: labelSelector.optional(),
  namespaces: z.array(string).optional(),
  topologyKey: string,
});
const weightedPodAffinityTerm = z.object({ podAffinityTerm: podAffinityTerm, weight: int32 });
const podAffinity = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(weightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
});
const podAntiAffinity = z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(weightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
});

/** The nodes and the other pods that a pod wants to be near, or away from. */
export const affinity: z.ZodType<Affinity, Affinity> = z.object({
  nodeAffinity: nodeAffinity.optional(),
  podAffinity: podAffinity.optional(),
  podAntiAffinity: podAntiAffinity.optional(),
});

/** One key of a ConfigMap. */
export const configMapKeySelector: z.ZodType<ConfigMapKeySelector, ConfigMapKeySelector> = z
  .object({ key: string, name: string.optional(), optional: boolean.optional() })
  .check(atomic());

const objectFieldSelector = z.object({ apiVersion: string.optional(), fieldPath: string }).check(atomic());
const fileKeySelector = z
  .object({ key: string, optional: boolean.optional(), path: string, volumeName: string })
  .check(atomic());
const resourceFieldSelector = z
  .object({ containerName: string.optional(), divisor: quantity.optional(), resource: string })
  .check(atomic());

/** One key of a Secret. */
export const secretKeySelector: z.ZodType<SecretKeySelector, SecretKeySelector> = z
  .object({ key: string, name: string.optional(), optional: boolean.optional() })
  .check(atomic());

const envVarSource = z.object({
  configMapKeyRef: configMapKeySelector.optional(),
  fieldRef: objectFieldSelector.optional(),
  fileKeyRef: fileKeySelector.optional(),
  resourceFieldRef: resourceFieldSelector.optional(),
  secretKeyRef: secretKeySelector.optional(),
});

/** One environment variable. */
export const envVar: z.ZodType<EnvVar, EnvVar> = z.object({
  name: string,
  value: string.optional(),
  valueFrom: envVarSource.optional(),
});

const configMapEnvSource = z.object({ name: string.optional(), optional: boolean.optional() });
const secretEnvSource = z.object({ name: string.optional(), optional: boolean.optional() });

/** A ConfigMap or a Secret whose keys all become environment variables. */
export const envFromSource: z.ZodType<EnvFromSource, EnvFromSource> = z.object({
  configMapRef: configMapEnvSource.optional(),
  prefix: string.optional(),
  secretRef: secretEnvSource.optional(),
});

const execAction = z.object({ command: z.array(string).optional() });
const httpHeader = z.object({ name: string, value: string });
const httpGetAction = z.object({
  host: string.optional(),
  httpHeaders: z.array(httpHeader).optional(),
  path: string.optional(),
  port: intOrString,
  scheme: z.enum(['', 'HTTP', 'HTTPS']).optional(),
});
const sleepAction = z.object({ seconds: int64 });
const tcpSocketAction = z.object({ host: string.optional(), port: intOrString });
const lifecycleHandler = z.object({
  exec: execAction.optional(),
  httpGet: httpGetAction.optional(),
  sleep: sleepAction.optional(),
  tcpSocket: tcpSocketAction.optional(),
});

/** What to do after a container starts, and before it stops. */
export const lifecycle: z.ZodType<Lifecycle, Lifecycle> = z.object({
  postStart: lifecycleHandler.optional(),
  preStop: lifecycleHandler.optional(),
  stopSignal: z
    .enum([
      '',
      'SIGABRT',
      'SIGALRM',
      'SIGBUS',
      'SIGCHLD',
      'SIGCLD',
      'SIGCONT',
      'SIGFPE',
      'SIGHUP',
      'SIGILL',
      'SIGINT',
      'SIGIO',
      'SIGIOT',
      'SIGKILL',
      'SIGPIPE',
      'SIGPOLL',
      'SIGPROF',
      'SIGPWR',
      'SIGQUIT',
      'SIGRTMAX',
      'SIGRTMAX-1',
      'SIGRTMAX-10',
      'SIGRTMAX-11',
      'SIGRTMAX-12',
      'SIGRTMAX-13',
      'SIGRTMAX-14',
      'SIGRTMAX-2',
      'SIGRTMAX-3',
      'SIGRTMAX-4',
      'SIGRTMAX-5',
      'SIGRTMAX-6',
      'SIGRTMAX-7',
      'SIGRTMAX-8',
      'SIGRTMAX-9',
      'SIGRTMIN',
      'SIGRTMIN+1',
      'SIGRTMIN+10',
      'SIGRTMIN+11',
      'SIGRTMIN+12',
      'SIGRTMIN+13',
      'SIGRTMIN+14',
      'SIGRTMIN+15',
      'SIGRTMIN+2',
      'SIGRTMIN+3',
      'SIGRTMIN+4',
      'SIGRTMIN+5',
      'SIGRTMIN+6',
      'SIGRTMIN+7',
      'SIGRTMIN+8',
      'SIGRTMIN+9',
      'SIGSEGV',
      'SIGSTKFLT',
      'SIGSTOP',
      'SIGSYS',
      'SIGTERM',
      'SIGTRAP',
      'SIGTSTP',
      'SIGTTIN',
      'SIGTTOU',
      'SIGURG',
      'SIGUSR1',
      'SIGUSR2',
      'SIGVTALRM',
      'SIGWINCH',
      'SIGXCPU',
      'SIGXFSZ',
    ])
    .optional(),
});

const grpcAction = z.object({ port: int32, service: string.optional() });

/** A check of whether a container has started, is ready or is alive. */
export const probe: z.ZodType<Probe, Probe> = z.object({
  exec: execAction.optional(),
  failureThreshold: int32.optional(),
  grpc: grpcAction.optional(),
  httpGet: httpGetAction.optional(),
  initialDelaySeconds: int32.optional(),
  periodSeconds: int32.optional(),
  successThreshold: int32.optional(),
  tcpSocket: tcpSocketAction.optional(),
  terminationGracePeriodSeconds: int64.optional(),
  timeoutSeconds: int32.optional(),
});

/** A port that a container listens on. Its `protocol` defaults to `TCP`. */
export const containerPort: z.ZodType<ContainerPort & { readonly protocol: string }, ContainerPort> = z.object({
  containerPort: int32,
  hostIP: string.optional(),
  hostPort: int32.optional(),
  name: string.optional(),
  protocol: z.enum(['SCTP', 'TCP', 'UDP']).default('TCP'),
});

const containerResizePolicy = z.object({ resourceName: string, restartPolicy: string });
const resourceClaim = z.object({ name: string, request: string.optional() });

/** The requests and limits of a container. */
export const resourceRequirements: z.ZodType<ResourceRequirements, ResourceRequirements> = z.object({
  claims: z.array(resourceClaim).check(listMap('name')).optional(),
  limits: z.record(string, quantity).optional(),
  requests: z.record(string, quantity).optional(),
});

const containerRestartRuleOnExitCodes = z.object({
  operator: string,
  values: z.array(int32).check(listSet()).optional(),
});
const containerRestartRule = z.object({ action: string, exitCodes: containerRestartRuleOnExitCodes.optional() });
const appArmorProfile = z.object({
  localhostProfile: string.optional(),
  type: z.enum(['Localhost', 'RuntimeDefault', 'Unconfined']),
});
const capabilities = z.object({ add: z.array(string).optional(), drop: z.array(string).optional() });
const seLinuxOptions = z.object({
  level: string.optional(),
  role: string.optional(),
  type: string.optional(),
  user: string.optional(),
});
const seccompProfile = z.object({
  localhostProfile: string.optional(),
  type: z.enum(['Localhost', 'RuntimeDefault', 'Unconfined']),
});
const windowsSecurityContextOptions = z.object({
  gmsaCredentialSpec: string.optional(),
  gmsaCredentialSpecName: string.optional(),
  hostProcess: boolean.optional(),
  runAsUserName: string.optional(),
});

/** The security settings of a container. */
export const securityContext: z.ZodType<SecurityContext, SecurityContext> = z.object({
  allowPrivilegeEscalation: boolean.optional(),
  appArmorProfile: appArmorProfile.optional(),
  capabilities: capabilities.optional(),
  privileged: boolean.optional(),
  procMount: z.enum(['', 'Default', 'Unmasked']).optional(),
  readOnlyRootFilesystem: boolean.optional(),
  runAsGroup: int64.optional(),
  runAsNonRoot: boolean.optional(),
  runAsUser: int64.optional(),
  seLinuxOptions: seLinuxOptions.optional(),
  seccompProfile: seccompProfile.optional(),
  windowsOptions: windowsSecurityContextOptions.optional(),
});

const volumeDevice = z.object({ devicePath: string, name: string });

/** Where a container sees a volume. */
export const volumeMount: z.ZodType<VolumeMount, VolumeMount> = z.object({
  mountPath: string,
  mountPropagation: z.enum(['', 'Bidirectional', 'HostToContainer', 'None']).optional(),
  name: string,
  readOnly: boolean.optional(),
  recursiveReadOnly: string.optional(),
  subPath: string.optional(),
  subPathExpr: string.optional(),
});

/** One container of a pod. */
export const container: z.ZodType<Container, Container> = z.object({
  args: z.array(string).optional(),
  command: z.array(string).optional(),
  env: z.array(envVar).check(listMap('name')).optional(),
  envFrom: z.array(envFromSource).optional(),
  image: string.optional(),
  imagePullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  lifecycle: lifecycle.optional(),
  livenessProbe: probe.optional(),
  name: string,
  ports: z.array(containerPort).check(listMap('containerPort', 'protocol')).optional(),
  readinessProbe: probe.optional(),
  resizePolicy: z.array(containerResizePolicy).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: string.optional(),
  restartPolicyRules: z.array(containerRestartRule).optional(),
  securityContext: securityContext.optional(),
  startupProbe: probe.optional(),
  stdin: boolean.optional(),
  stdinOnce: boolean.optional(),
  terminationMessagePath: string.optional(),
  terminationMessagePolicy: z.enum(['', 'FallbackToLogsOnError', 'File']).optional(),
  tty: boolean.optional(),
  volumeDevices: z.array(volumeDevice).check(listMap('devicePath')).optional(),
  volumeMounts: z.array(volumeMount).check(listMap('mountPath')).optional(),
  workingDir: string.optional(),
});

const podFailurePolicyOnExitCodesRequirement = z.object({
  containerName: string.optional(),
  operator: z.enum(['In', 'NotIn']),
  values: z.array(int32).check(listSet()),
});
const podFailurePolicyOnPodConditionsPattern = z.object({ status: string, type: string });
const podFailurePolicyRule = z.object({
  action: z.enum(['Count', 'FailIndex', 'FailJob', 'Ignore']),
  onExitCodes: podFailurePolicyOnExitCodesRequirement.optional(),
  onPodConditions: z.array(podFailurePolicyOnPodConditionsPattern).optional(),
});
const podFailurePolicy = z.object({ rules: z.array(podFailurePolicyRule) });
const successPolicyRule = z.object({ succeededCount: int32.optional(), succeededIndexes: string.optional() });
const successPolicy = z.object({ rules: z.array(successPolicyRule) });
const ownerReference = z
  .object({
    apiVersion: string,
    blockOwnerDeletion: boolean.optional(),
    controller: boolean.optional(),
    kind: string,
    name: string,
    uid: string,
  })
  .check(atomic());
const objectMeta = z.object({
  annotations: z.record(string, string).optional(),
  creationTimestamp: timeOrNull.optional(),
  deletionGracePeriodSeconds: int64.optional(),
  deletionTimestamp: time.optional(),
  finalizers: z.array(string).check(listSet()).optional(),
  generateName: string.optional(),
  generation: int64.optional(),
  labels: z.record(string, string).optional(),
  name: string.optional(),
  namespace: string.optional(),
  ownerReferences: z.array(ownerReference).check(listMap('uid')).optional(),
  resourceVersion: string.optional(),
  uid: string.optional(),
});
const podDNSConfigOption = z.object({ name: string.optional(), value: string.optional() });
const podDNSConfig = z.object({
  nameservers: z.array(string).optional(),
  options: z.array(podDNSConfigOption).optional(),
  searches: z.array(string).optional(),
});
const ephemeralContainer = z.object({
  args: z.array(string).optional(),
  command: z.array(string).optional(),
  env: z.array(envVar).check(listMap('name')).optional(),
  envFrom: z.array(envFromSource).optional(),
  image: string.optional(),
  imagePullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  lifecycle: lifecycle.optional(),
  livenessProbe: probe.optional(),
  name: string,
  ports: z.array(containerPort).check(listMap('containerPort', 'protocol')).optional(),
  readinessProbe: probe.optional(),
  resizePolicy: z.array(containerResizePolicy).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: string.optional(),
  restartPolicyRules: z.array(containerRestartRule).optional(),
  securityContext: securityContext.optional(),
  startupProbe: probe.optional(),
  stdin: boolean.optional(),
  stdinOnce: boolean.optional(),
  targetContainerName: string.optional(),
  terminationMessagePath: string.optional(),
  terminationMessagePolicy: z.enum(['', 'FallbackToLogsOnError', 'File']).optional(),
  tty: boolean.optional(),
  volumeDevices: z.array(volumeDevice).check(listMap('devicePath')).optional(),
  volumeMounts: z.array(volumeMount).check(listMap('mountPath')).optional(),
  workingDir: string.optional(),
});
const hostAlias = z.object({ hostnames: z.array(string).optional(), ip: string });
const podOS = z.object({ name: string });
const podReadinessGate = z.object({ conditionType: string });
const podResourceClaim = z.object({
  name: string,
  resourceClaimName: string.optional(),
  resourceClaimTemplateName: string.optional(),
});
const podSchedulingGate = z.object({ name: string });
const sysctl = z.object({ name: string, value: string });

/** The security settings of a pod. */
export const podSecurityContext: z.ZodType<PodSecurityContext, PodSecurityContext> = z.object({
  appArmorProfile: appArmorProfile.optional(),
  fsGroup: int64.optional(),
  fsGroupChangePolicy: z.enum(['', 'Always', 'OnRootMismatch']).optional(),
  runAsGroup: int64.optional(),
  runAsNonRoot: boolean.optional(),
  runAsUser: int64.optional(),
  seLinuxChangePolicy: string.optional(),
  seLinuxOptions: seLinuxOptions.optional(),
  seccompProfile: seccompProfile.optional(),
  supplementalGroups: z.array(int64).optional(),
  supplementalGroupsPolicy: z.enum(['', 'Merge', 'Strict']).optional(),
  sysctls: z.array(sysctl).optional(),
  windowsOptions: windowsSecurityContextOptions.optional(),
});

/** A taint of nodes that a pod puts up with. */
export const toleration: z.ZodType<Toleration, Toleration> = z.object({
  effect: z.enum(['', 'NoExecute', 'NoSchedule', 'PreferNoSchedule']).optional(),
  key: string.optional(),
  operator: z.enum(['', 'Equal', 'Exists']).optional(),
  tolerationSeconds: int64.optional(),
  value: string.optional(),
});

/** How evenly pods are spread over zones or nodes. */
export const topologySpreadConstraint: z.ZodType<TopologySpreadConstraint, TopologySpreadConstraint> = z.object({
  labelSelector: labelSelector.optional(),
  matchLabelKeys: z.array(string).optional(),
  maxSkew: int32,
  minDomains: int32.optional(),
  nodeAffinityPolicy: z.enum(['', 'Honor', 'Ignore']).optional(),
  nodeTaintsPolicy: z.enum(['', 'Honor', 'Ignore']).optional(),
  topologyKey: string,
  whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
});

const awsElasticBlockStoreVolumeSource = z.object({
  fsType: string.optional(),
  partition: int32.optional(),
  readOnly: boolean.optional(),
  volumeID: string,
});
const azureDiskVolumeSource = z.object({
  cachingMode: z.enum(['', 'None', 'ReadOnly', 'ReadWrite']).optional(),
  diskName: string,
  diskURI: string,
  fsType: string.optional(),
  kind: z.enum(['', 'Dedicated', 'Managed', 'Shared']).optional(),
  readOnly: boolean.optional(),
});
const azureFileVolumeSource = z.object({ readOnly: boolean.optional(), secretName: string, shareName: string });

/** The name of an object in the same namespace, as in `imagePullSecrets`. */
export const localObjectReference: z.ZodType<LocalObjectReference, LocalObjectReference> = z
  .object({ name: string.optional() })
  .check(atomic());

const cephFSVolumeSource = z.object({
  monitors: z.array(string),
  path: string.optional(),
  readOnly: boolean.optional(),
  secretFile: string.optional(),
  secretRef: localObjectReference.optional(),
  user: string.optional(),
});
const cinderVolumeSource = z.object({
  fsType: string.optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference.optional(),
  volumeID: string,
});
const keyToPath = z.object({ key: string, mode: int32.optional(), path: string });
const configMapVolumeSource = z.object({
  defaultMode: int32.optional(),
  items: z.array(keyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});
const csiVolumeSource = z.object({
  driver: string,
  fsType: string.optional(),
  nodePublishSecretRef: localObjectReference.optional(),
  readOnly: boolean.optional(),
  volumeAttributes: z.record(string, string).optional(),
});
const downwardAPIVolumeFile = z.object({
  fieldRef: objectFieldSelector.optional(),
  mode: int32.optional(),
  path: string,
  resourceFieldRef: resourceFieldSelector.optional(),
});
const downwardAPIVolumeSource = z.object({
  defaultMode: int32.optional(),
  items: z.array(downwardAPIVolumeFile).optional(),
});
const emptyDirVolumeSource = z.object({ medium: string.optional(), sizeLimit: quantity.optional() });
const typedLocalObjectReference = z.object({ apiGroup: string.optional(), kind: string, name: string }).check(atomic());
const typedObjectReference = z.object({
  apiGroup: string.optional(),
  kind: string,
  name: string,
  namespace: string.optional(),
});
const volumeResourceRequirements = z.object({
  limits: z.record(string, quantity).optional(),
  requests: z.record(string, quantity).optional(),
});

/** The `spec` of a PersistentVolumeClaim. */
export const persistentVolumeClaimSpec: z.ZodType<PersistentVolumeClaimSpec, PersistentVolumeClaimSpec> = z.object({
  accessModes: z.array(z.enum(['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce', 'ReadWriteOncePod'])).optional(),
  dataSource: typedLocalObjectReference.optional(),
  dataSourceRef: typedObjectReference.optional(),
  resources: volumeResourceRequirements.optional(),
  selector: labelSelector.optional(),
  storageClassName: string.optional(),
  volumeAttributesClassName: string.optional(),
  volumeMode: z.enum(['', 'Block', 'Filesystem']).optional(),
  volumeName: string.optional(),
});

/** The metadata and the `spec` of a PersistentVolumeClaim that is yet to be made. */
export const persistentVolumeClaimTemplate: z.ZodType<PersistentVolumeClaimTemplate, PersistentVolumeClaimTemplate> =
  z.object({ metadata: objectMeta.optional(), spec: persistentVolumeClaimSpec });

const ephemeralVolumeSource = z.object({ volumeClaimTemplate: persistentVolumeClaimTemplate.optional() });
const fcVolumeSource = z.object({
  fsType: string.optional(),
  lun: int32.optional(),
  readOnly: boolean.optional(),
  targetWWNs: z.array(string).optional(),
  wwids: z.array(string).optional(),
});
const flexVolumeSource = z.object({
  driver: string,
  fsType: string.optional(),
  options: z.record(string, string).optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference.optional(),
});
const flockerVolumeSource = z.object({ datasetName: string.optional(), datasetUUID: string.optional() });
const gcePersistentDiskVolumeSource = z.object({
  fsType: string.optional(),
  partition: int32.optional(),
  pdName: string,
  readOnly: boolean.optional(),
});
const gitRepoVolumeSource = z.object({ directory: string.optional(), repository: string, revision: string.optional() });
const glusterfsVolumeSource = z.object({ endpoints: string, path: string, readOnly: boolean.optional() });
const hostPathVolumeSource = z.object({
  path: string,
  type: z
    .enum(['', 'BlockDevice', 'CharDevice', 'Directory', 'DirectoryOrCreate', 'File', 'FileOrCreate', 'Socket'])
    .optional(),
});
const imageVolumeSource = z.object({
  pullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']).optional(),
  reference: string.optional(),
});
const iscsiVolumeSource = z.object({
  chapAuthDiscovery: boolean.optional(),
  chapAuthSession: boolean.optional(),
  fsType: string.optional(),
  initiatorName: string.optional(),
  iqn: string,
  iscsiInterface: string.optional(),
  lun: int32,
  portals: z.array(string).optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference.optional(),
  targetPortal: string,
});
const nfsVolumeSource = z.object({ path: string, readOnly: boolean.optional(), server: string });
const persistentVolumeClaimVolumeSource = z.object({ claimName: string, readOnly: boolean.optional() });
const photonPersistentDiskVolumeSource = z.object({ fsType: string.optional(), pdID: string });
const portworxVolumeSource = z.object({ fsType: string.optional(), readOnly: boolean.optional(), volumeID: string });
const clusterTrustBundleProjection = z.object({
  labelSelector: labelSelector.optional(),
  name: string.optional(),
  optional: boolean.optional(),
  path: string,
  signerName: string.optional(),
});
const configMapProjection = z.object({
  items: z.array(keyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});
const downwardAPIProjection = z.object({ items: z.array(downwardAPIVolumeFile).optional() });
const podCertificateProjection = z.object({
  certificateChainPath: string.optional(),
  credentialBundlePath: string.optional(),
  keyPath: string.optional(),
  keyType: string,
  maxExpirationSeconds: int32.optional(),
  signerName: string,
});
const secretProjection = z.object({
  items: z.array(keyToPath).optional(),
  name: string.optional(),
  optional: boolean.optional(),
});
const serviceAccountTokenProjection = z.object({
  audience: string.optional(),
  expirationSeconds: int64.optional(),
  path: string,
});
const volumeProjection = z.object({
  clusterTrustBundle: clusterTrustBundleProjection.optional(),
  configMap: configMapProjection.optional(),
  downwardAPI: downwardAPIProjection.optional(),
  podCertificate: podCertificateProjection.optional(),
  secret: secretProjection.optional(),
  serviceAccountToken: serviceAccountTokenProjection.optional(),
});
const projectedVolumeSource = z.object({
  defaultMode: int32.optional(),
  sources: z.array(volumeProjection).optional(),
});
const quobyteVolumeSource = z.object({
  group: string.optional(),
  readOnly: boolean.optional(),
  registry: string,
  tenant: string.optional(),
  user: string.optional(),
  volume: string,
});
const rbdVolumeSource = z.object({
  fsType: string.optional(),
  image: string,
  keyring: string.optional(),
  monitors: z.array(string),
  pool: string.optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference.optional(),
  user: string.optional(),
});
const scaleIOVolumeSource = z.object({
  fsType: string.optional(),
  gateway: string,
  protectionDomain: string.optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference,
  sslEnabled: boolean.optional(),
  storageMode: string.optional(),
  storagePool: string.optional(),
  system: string,
  volumeName: string.optional(),
});
const secretVolumeSource = z.object({
  defaultMode: int32.optional(),
  items: z.array(keyToPath).optional(),
  optional: boolean.optional(),
  secretName: string.optional(),
});
const storageOSVolumeSource = z.object({
  fsType: string.optional(),
  readOnly: boolean.optional(),
  secretRef: localObjectReference.optional(),
  volumeName: string.optional(),
  volumeNamespace: string.optional(),
});
const vsphereVirtualDiskVolumeSource = z.object({
  fsType: string.optional(),
  storagePolicyID: string.optional(),
  storagePolicyName: string.optional(),
  volumePath: string,
});

/** One volume of a pod. */
export const volume: z.ZodType<Volume, Volume> = z.object({
  awsElasticBlockStore: awsElasticBlockStoreVolumeSource.optional(),
  azureDisk: azureDiskVolumeSource.optional(),
  azureFile: azureFileVolumeSource.optional(),
  cephfs: cephFSVolumeSource.optional(),
  cinder: cinderVolumeSource.optional(),
  configMap: configMapVolumeSource.optional(),
  csi: csiVolumeSource.optional(),
  downwardAPI: downwardAPIVolumeSource.optional(),
  emptyDir: emptyDirVolumeSource.optional(),
  ephemeral: ephemeralVolumeSource.optional(),
  fc: fcVolumeSource.optional(),
  flexVolume: flexVolumeSource.optional(),
  flocker: flockerVolumeSource.optional(),
  gcePersistentDisk: gcePersistentDiskVolumeSource.optional(),
  gitRepo: gitRepoVolumeSource.optional(),
  glusterfs: glusterfsVolumeSource.optional(),
  hostPath: hostPathVolumeSource.optional(),
  image: imageVolumeSource.optional(),
  iscsi: iscsiVolumeSource.optional(),
  name: string,
  nfs: nfsVolumeSource.optional(),
  persistentVolumeClaim: persistentVolumeClaimVolumeSource.optional(),
  photonPersistentDisk: photonPersistentDiskVolumeSource.optional(),
  portworxVolume: portworxVolumeSource.optional(),
  projected: projectedVolumeSource.optional(),
  quobyte: quobyteVolumeSource.optional(),
  rbd: rbdVolumeSource.optional(),
  scaleIO: scaleIOVolumeSource.optional(),
  secret: secretVolumeSource.optional(),
  storageos: storageOSVolumeSource.optional(),
  vsphereVolume: vsphereVirtualDiskVolumeSource.optional(),
});

/** The `spec` of a Pod. */
export const podSpec: z.ZodType<PodSpec, PodSpec> = z.object({
  activeDeadlineSeconds: int64.optional(),
  affinity: affinity.optional(),
  automountServiceAccountToken: boolean.optional(),
  containers: z.array(container).check(listMap('name')),
  dnsConfig: podDNSConfig.optional(),
  dnsPolicy: z.enum(['', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None']).optional(),
  enableServiceLinks: boolean.optional(),
  ephemeralContainers: z.array(ephemeralContainer).check(listMap('name')).optional(),
  hostAliases: z.array(hostAlias).check(listMap('ip')).optional(),
  hostIPC: boolean.optional(),
  hostNetwork: boolean.optional(),
  hostPID: boolean.optional(),
  hostUsers: boolean.optional(),
  hostname: string.optional(),
  hostnameOverride: string.optional(),
  imagePullSecrets: z
    .array(z.object({ name: string.default('') }).check(atomic()))
    .check(listMap('name'))
    .optional(),
  initContainers: z.array(container).check(listMap('name')).optional(),
  nodeName: string.optional(),
  nodeSelector: z.record(string, string).check(atomic()).optional(),
  os: podOS.optional(),
  overhead: z.record(string, quantity).optional(),
  preemptionPolicy: z.enum(['', 'Never', 'PreemptLowerPriority']).optional(),
  priority: int32.optional(),
  priorityClassName: string.optional(),
  readinessGates: z.array(podReadinessGate).optional(),
  resourceClaims: z.array(podResourceClaim).check(listMap('name')).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: z.enum(['', 'Always', 'Never', 'OnFailure']).optional(),
  runtimeClassName: string.optional(),
  schedulerName: string.optional(),
  schedulingGates: z.array(podSchedulingGate).check(listMap('name')).optional(),
  securityContext: podSecurityContext.optional(),
  serviceAccount: string.optional(),
  serviceAccountName: string.optional(),
  setHostnameAsFQDN: boolean.optional(),
  shareProcessNamespace: boolean.optional(),
  subdomain: string.optional(),
  terminationGracePeriodSeconds: int64.optional(),
  tolerations: z.array(toleration).optional(),
  topologySpreadConstraints: z
    .array(topologySpreadConstraint)
    .check(listMap('topologyKey', 'whenUnsatisfiable'))
    .optional(),
  volumes: z.array(volume).check(listMap('name')).optional(),
});

/** The metadata and the `spec` of pods that are yet to be made. */
export const podTemplateSpec: z.ZodType<PodTemplateSpec, PodTemplateSpec> = z.object({
  metadata: objectMeta.optional(),
  spec: podSpec.optional(),
});

/** The `spec` of a Job. */
export const jobSpec: z.ZodType<JobSpec, JobSpec> = z.object({
  activeDeadlineSeconds: int64.optional(),
  backoffLimit: int32.optional(),
  backoffLimitPerIndex: int32.optional(),
  completionMode: z.enum(['', 'Indexed', 'NonIndexed']).optional(),
  completions: int32.optional(),
  managedBy: string.optional(),
  manualSelector: boolean.optional(),
  maxFailedIndexes: int32.optional(),
  parallelism: int32.optional(),
  podFailurePolicy: podFailurePolicy.optional(),
  podReplacementPolicy: z.enum(['', 'Failed', 'TerminatingOrFailed']).optional(),
  selector: labelSelector.optional(),
  successPolicy: successPolicy.optional(),
  suspend: boolean.optional(),
  template: podTemplateSpec,
  ttlSecondsAfterFinished: int32.optional(),
});

/** The metadata and the `spec` of a Job that is yet to be made. */
export const jobTemplateSpec: z.ZodType<JobTemplateSpec, JobTemplateSpec> = z.object({
  metadata: objectMeta.optional(),
  spec: jobSpec.optional(),
});

/** One port of a Service. */
export const servicePort: z.ZodType<ServicePort, ServicePort> = z.object({
  appProtocol: string.optional(),
  name: string.optional(),
  nodePort: int32.optional(),
  port: int32,
  protocol: z.enum(['', 'SCTP', 'TCP', 'UDP']).optional(),
  targetPort: intOrString.optional(),
});
