// Interfaces keep their names in error messages and in users' declaration files, where an alias would be spelt out.
/* eslint-disable @typescript-eslint/no-empty-object-type */
import type { WithNumericQuantities } from '../model/numericQuantities.js';
import type { DeepReadonly } from '../model/object.js';
import type {
  V1Affinity,
  V1ConfigMapKeySelector,
  V1Container,
  V1ContainerPort,
  V1EnvFromSource,
  V1EnvVar,
  V1JobSpec,
  V1JobTemplateSpec,
  V1Lifecycle,
  V1LocalObjectReference,
  V1PersistentVolumeClaimSpec,
  V1PersistentVolumeClaimTemplate,
  V1PodSecurityContext,
  V1PodSpec,
  V1PodTemplateSpec,
  V1Probe,
  V1ResourceRequirements,
  V1SecretKeySelector,
  V1SecurityContext,
  V1ServicePort,
  V1Toleration,
  V1TopologySpreadConstraint,
  V1Volume,
  V1VolumeMount,
} from './models.js';
import type { Wire } from './wire.js';

export type { Quantity } from '../model/quantity.js';
export type { LabelSelector } from '../model/selectors/labelSelector.js';

/** A part of an object to write, so its quantities may be numbers. The same part of an object that was read fits it. */
type Part<Model, Name extends string> = WithNumericQuantities<DeepReadonly<Wire<Model>>, `.${Name}`>;

/** A number, or a name or a percentage: `8080` or `'http'`, `1` or `'25%'`. */
export type IntOrString = number | string;

/** The nodes and the other pods that a pod wants to be near, or away from. */
export interface Affinity extends Part<V1Affinity, 'Affinity'> {}

/** One key of a ConfigMap. */
export interface ConfigMapKeySelector extends Part<V1ConfigMapKeySelector, 'ConfigMapKeySelector'> {}

/** One container of a pod. */
export interface Container extends Part<V1Container, 'Container'> {}

/** A port that a container listens on. */
export interface ContainerPort extends Part<V1ContainerPort, 'ContainerPort'> {}

/** A ConfigMap or a Secret whose keys all become environment variables. */
export interface EnvFromSource extends Part<V1EnvFromSource, 'EnvFromSource'> {}

/** One environment variable. */
export interface EnvVar extends Part<V1EnvVar, 'EnvVar'> {}

/** The `spec` of a Job. */
export interface JobSpec extends Part<V1JobSpec, 'JobSpec'> {}

/** The metadata and the `spec` of a Job that is yet to be made. */
export interface JobTemplateSpec extends Part<V1JobTemplateSpec, 'JobTemplateSpec'> {}

/** What to do after a container starts, and before it stops. */
export interface Lifecycle extends Part<V1Lifecycle, 'Lifecycle'> {}

/** The name of an object in the same namespace, as in `imagePullSecrets`. */
export interface LocalObjectReference extends Part<V1LocalObjectReference, 'LocalObjectReference'> {}

/** The `spec` of a PersistentVolumeClaim. */
export interface PersistentVolumeClaimSpec extends Part<V1PersistentVolumeClaimSpec, 'PersistentVolumeClaimSpec'> {}

/** The metadata and the `spec` of a PersistentVolumeClaim that is yet to be made. */
export interface PersistentVolumeClaimTemplate extends Part<
  V1PersistentVolumeClaimTemplate,
  'PersistentVolumeClaimTemplate'
> {}

/** The security settings of a pod. */
export interface PodSecurityContext extends Part<V1PodSecurityContext, 'PodSecurityContext'> {}

/** The `spec` of a Pod. */
export interface PodSpec extends Part<V1PodSpec, 'PodSpec'> {}

/** The metadata and the `spec` of pods that are yet to be made. */
export interface PodTemplateSpec extends Part<V1PodTemplateSpec, 'PodTemplateSpec'> {}

/** A check of whether a container has started, is ready or is alive. */
export interface Probe extends Part<V1Probe, 'Probe'> {}

/** The requests and limits of a container. */
export interface ResourceRequirements extends Part<V1ResourceRequirements, 'ResourceRequirements'> {}

/** One key of a Secret. */
export interface SecretKeySelector extends Part<V1SecretKeySelector, 'SecretKeySelector'> {}

/** The security settings of a container. */
export interface SecurityContext extends Part<V1SecurityContext, 'SecurityContext'> {}

/** One port of a Service. */
export interface ServicePort extends Part<V1ServicePort, 'ServicePort'> {}

/** A taint of nodes that a pod puts up with. */
export interface Toleration extends Part<V1Toleration, 'Toleration'> {}

/** How evenly pods are spread over zones or nodes. */
export interface TopologySpreadConstraint extends Part<V1TopologySpreadConstraint, 'TopologySpreadConstraint'> {}

/** One volume of a pod. */
export interface Volume extends Part<V1Volume, 'Volume'> {}

/** Where a container sees a volume. */
export interface VolumeMount extends Part<V1VolumeMount, 'VolumeMount'> {}
