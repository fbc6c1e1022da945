import { deepEqual } from '../../../model/json.js';
import { invalidValue, type Cause } from '../refusal.js';
import { configMapTraits, secretTraits } from './dataHolders.js';
import { definitionTraits } from './definition.js';
import { eventTraits } from './event.js';
import { dnsLabel, pathSegment } from './nameRules.js';
import { autoscalerTraits, budgetTraits } from './replicaLimits.js';
import { generationOf, type Traits } from './resource.js';
import { serviceTraits } from './service.js';
import { claimTraits, storageClassTraits } from './volumes.js';
import { WORKLOAD_TRAITS } from './workloads.js';

const role: Traits = { nameRule: pathSegment, createsOnUpdate: true };
const binding: Traits = {
  ...role,
  validate: ({ roleRef }, old): Cause[] =>
    old && !deepEqual(roleRef, old.roleRef)
      ? [
          invalidValue(
            'roleRef',
            { APIGroup: roleRef.apiGroup, Kind: roleRef.kind, Name: roleRef.name },
            'cannot change roleRef',
          ),
        ]
      : [],
};
const webhooks: Traits = { generationOf: (object) => object.webhooks, needsVersion: true, bareFinalizers: true };
const policy: Traits = { generationOf, needsVersion: true, bareFinalizers: true };
const returnsDeleted: Traits = { returnsDeleted: true };

/** The built-in kinds that differ from the plainest one, by kind and group. */
export const BUILT_IN_TRAITS: Readonly<Record<string, Traits>> = {
  ...WORKLOAD_TRAITS,
  'APIService.apiregistration.k8s.io': { nameRule: pathSegment, needsVersion: true },
  'CertificateSigningRequest.certificates.k8s.io': { nameRule: pathSegment, selectable: { 'spec.signerName': '' } },
  'ClusterRole.rbac.authorization.k8s.io': role,
  'ClusterRoleBinding.rbac.authorization.k8s.io': binding,
  ConfigMap: configMapTraits,
  'CSIDriver.storage.k8s.io': returnsDeleted,
  'CSINode.storage.k8s.io': returnsDeleted,
  'CustomResourceDefinition.apiextensions.k8s.io': definitionTraits,
  'DeviceClass.resource.k8s.io': { generationOf, returnsDeleted: true },
  Endpoints: { createsOnUpdate: true },
  'EndpointSlice.discovery.k8s.io': {
    generationOf: ({ endpoints, ports, metadata }) => [endpoints, ports, metadata.labels],
  },
  Event: eventTraits.core,
  'Event.events.k8s.io': eventTraits.events,
  'FlowSchema.flowcontrol.apiserver.k8s.io': { generationOf },
  'HorizontalPodAutoscaler.autoscaling': autoscalerTraits,
  'Ingress.networking.k8s.io': { generationOf },
  'IngressClass.networking.k8s.io': { generationOf },
  'IPAddress.networking.k8s.io': { nameRule: pathSegment },
  'Lease.coordination.k8s.io': { needsVersion: true, createsOnUpdate: true, bareFinalizers: true },
  LimitRange: { createsOnUpdate: true },
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': webhooks,
  Namespace: {
    nameRule: dnsLabel,
    selectable: { 'status.phase': '' },
    returnsDeleted: true,
    prepare: (namespace, old) => {
      namespace.spec = old?.spec ?? { finalizers: [...new Set([...(namespace.spec.finalizers ?? []), 'kubernetes'])] };
    },
    terminate: (namespace) => ({ ...namespace, status: { ...namespace.status, phase: 'Terminating' } }),
    isHeld: ({ spec }) => spec.finalizers?.length > 0,
  },
  'NetworkPolicy.networking.k8s.io': { generationOf },
  Node: { createsStatus: true, selectable: { 'spec.unschedulable': 'false' } },
  PersistentVolume: returnsDeleted,
  PersistentVolumeClaim: claimTraits,
  'PodDisruptionBudget.policy': budgetTraits,
  PodTemplate: { generationOf: ({ template }) => template, returnsDeleted: true },
  'PriorityClass.scheduling.k8s.io': { generationOf: () => null },
  'PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io': { generationOf },
  'ResourceClaim.resource.k8s.io': returnsDeleted,
  'ResourceClaimTemplate.resource.k8s.io': returnsDeleted,
  ResourceQuota: returnsDeleted,
  'ResourceSlice.resource.k8s.io': {
    generationOf,
    returnsDeleted: true,
    selectable: { 'spec.nodeName': '', 'spec.driver': '' },
  },
  'Role.rbac.authorization.k8s.io': role,
  'RoleBinding.rbac.authorization.k8s.io': binding,
  Secret: secretTraits,
  Service: serviceTraits,
  ServiceAccount: returnsDeleted,
  'StorageClass.storage.k8s.io': storageClassTraits,
  'ValidatingAdmissionPolicy.admissionregistration.k8s.io': policy,
  'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io': policy,
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': webhooks,
  'VolumeAttachment.storage.k8s.io': returnsDeleted,
  'VolumeAttributesClass.storage.k8s.io': returnsDeleted,
};
