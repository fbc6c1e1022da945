// Generated from Kubernetes 1.34 by spec/schemas/generate.ts. Do not edit.

/**
 * For each built-in type that holds a quantity: the fields that lead to one, and their types. A list or a map has the
 * type of its items. The name of a type that is not a kind starts with a dot, so that no custom kind has it.
 */
export interface QuantityFields {
  '.AllocationResult': { devices: '.DeviceAllocationResult' };
  '.CapacityRequestPolicy': {
    default: '.Quantity';
    validRange: '.CapacityRequestPolicyRange';
    validValues: '.Quantity';
  };
  '.CapacityRequestPolicyRange': { max: '.Quantity'; min: '.Quantity'; step: '.Quantity' };
  '.CapacityRequirements': { requests: '.Quantity' };
  '.Container': { env: '.EnvVar'; resources: '.ResourceRequirements' };
  '.ContainerResourceMetricSource': { target: '.MetricTarget' };
  '.ContainerResourceMetricStatus': { current: '.MetricValueStatus' };
  '.ContainerStatus': { allocatedResources: '.Quantity'; resources: '.ResourceRequirements' };
  '.Counter': { value: '.Quantity' };
  '.CounterSet': { counters: '.Counter' };
  '.CronJobSpec': { jobTemplate: '.JobTemplateSpec' };
  '.DaemonSetSpec': { template: '.PodTemplateSpec' };
  '.DeploymentSpec': { template: '.PodTemplateSpec' };
  '.Device': { capacity: '.DeviceCapacity'; consumesCounters: '.DeviceCounterConsumption' };
  '.DeviceAllocationResult': { results: '.DeviceRequestAllocationResult' };
  '.DeviceCapacity': { requestPolicy: '.CapacityRequestPolicy'; value: '.Quantity' };
  '.DeviceClaim': { requests: '.DeviceRequest' };
  '.DeviceCounterConsumption': { counters: '.Counter' };
  '.DeviceRequest': { exactly: '.ExactDeviceRequest'; firstAvailable: '.DeviceSubRequest' };
  '.DeviceRequestAllocationResult': { consumedCapacity: '.Quantity' };
  '.DeviceSubRequest': { capacity: '.CapacityRequirements' };
  '.DownwardAPIProjection': { items: '.DownwardAPIVolumeFile' };
  '.DownwardAPIVolumeFile': { resourceFieldRef: '.ResourceFieldSelector' };
  '.DownwardAPIVolumeSource': { items: '.DownwardAPIVolumeFile' };
  '.EmptyDirVolumeSource': { sizeLimit: '.Quantity' };
  '.EnvVar': { valueFrom: '.EnvVarSource' };
  '.EnvVarSource': { resourceFieldRef: '.ResourceFieldSelector' };
  '.EphemeralContainer': { env: '.EnvVar'; resources: '.ResourceRequirements' };
  '.EphemeralVolumeSource': { volumeClaimTemplate: '.PersistentVolumeClaimTemplate' };
  '.ExactDeviceRequest': { capacity: '.CapacityRequirements' };
  '.ExternalMetricSource': { target: '.MetricTarget' };
  '.ExternalMetricStatus': { current: '.MetricValueStatus' };
  '.HPAScalingRules': { tolerance: '.Quantity' };
  '.HorizontalPodAutoscalerBehavior': { scaleDown: '.HPAScalingRules'; scaleUp: '.HPAScalingRules' };
  '.HorizontalPodAutoscalerSpec': { behavior: '.HorizontalPodAutoscalerBehavior'; metrics: '.MetricSpec' };
  '.HorizontalPodAutoscalerStatus': { currentMetrics: '.MetricStatus' };
  '.JobSpec': { template: '.PodTemplateSpec' };
  '.JobTemplateSpec': { spec: '.JobSpec' };
  '.LimitRangeItem': {
    default: '.Quantity';
    defaultRequest: '.Quantity';
    max: '.Quantity';
    maxLimitRequestRatio: '.Quantity';
    min: '.Quantity';
  };
  '.LimitRangeSpec': { limits: '.LimitRangeItem' };
  '.MetricSpec': {
    containerResource: '.ContainerResourceMetricSource';
    external: '.ExternalMetricSource';
    object: '.ObjectMetricSource';
    pods: '.PodsMetricSource';
    resource: '.ResourceMetricSource';
  };
  '.MetricStatus': {
    containerResource: '.ContainerResourceMetricStatus';
    external: '.ExternalMetricStatus';
    object: '.ObjectMetricStatus';
    pods: '.PodsMetricStatus';
    resource: '.ResourceMetricStatus';
  };
  '.MetricTarget': { averageValue: '.Quantity'; value: '.Quantity' };
  '.MetricValueStatus': { averageValue: '.Quantity'; value: '.Quantity' };
  '.NodeStatus': { allocatable: '.Quantity'; capacity: '.Quantity' };
  '.ObjectMetricSource': { target: '.MetricTarget' };
  '.ObjectMetricStatus': { current: '.MetricValueStatus' };
  '.Overhead': { podFixed: '.Quantity' };
  '.PersistentVolumeClaimSpec': { resources: '.VolumeResourceRequirements' };
  '.PersistentVolumeClaimStatus': { allocatedResources: '.Quantity'; capacity: '.Quantity' };
  '.PersistentVolumeClaimTemplate': { spec: '.PersistentVolumeClaimSpec' };
  '.PersistentVolumeSpec': { capacity: '.Quantity' };
  '.PodSpec': {
    containers: '.Container';
    ephemeralContainers: '.EphemeralContainer';
    initContainers: '.Container';
    overhead: '.Quantity';
    resources: '.ResourceRequirements';
    volumes: '.Volume';
  };
  '.PodStatus': {
    containerStatuses: '.ContainerStatus';
    ephemeralContainerStatuses: '.ContainerStatus';
    initContainerStatuses: '.ContainerStatus';
  };
  '.PodTemplateSpec': { spec: '.PodSpec' };
  '.PodsMetricSource': { target: '.MetricTarget' };
  '.PodsMetricStatus': { current: '.MetricValueStatus' };
  '.ProjectedVolumeSource': { sources: '.VolumeProjection' };
  '.ReplicaSetSpec': { template: '.PodTemplateSpec' };
  '.ReplicationControllerSpec': { template: '.PodTemplateSpec' };
  '.ResourceClaimSpec': { devices: '.DeviceClaim' };
  '.ResourceClaimStatus': { allocation: '.AllocationResult' };
  '.ResourceClaimTemplateSpec': { spec: '.ResourceClaimSpec' };
  '.ResourceFieldSelector': { divisor: '.Quantity' };
  '.ResourceMetricSource': { target: '.MetricTarget' };
  '.ResourceMetricStatus': { current: '.MetricValueStatus' };
  '.ResourceQuotaSpec': { hard: '.Quantity' };
  '.ResourceQuotaStatus': { hard: '.Quantity'; used: '.Quantity' };
  '.ResourceRequirements': { limits: '.Quantity'; requests: '.Quantity' };
  '.ResourceSliceSpec': { devices: '.Device'; sharedCounters: '.CounterSet' };
  '.StatefulSetSpec': { template: '.PodTemplateSpec'; volumeClaimTemplates: 'PersistentVolumeClaim' };
  '.Volume': {
    downwardAPI: '.DownwardAPIVolumeSource';
    emptyDir: '.EmptyDirVolumeSource';
    ephemeral: '.EphemeralVolumeSource';
    projected: '.ProjectedVolumeSource';
  };
  '.VolumeAttachmentSource': { inlineVolumeSpec: '.PersistentVolumeSpec' };
  '.VolumeAttachmentSpec': { source: '.VolumeAttachmentSource' };
  '.VolumeProjection': { downwardAPI: '.DownwardAPIProjection' };
  '.VolumeResourceRequirements': { limits: '.Quantity'; requests: '.Quantity' };
  CSIStorageCapacity: { capacity: '.Quantity'; maximumVolumeSize: '.Quantity' };
  CronJob: { spec: '.CronJobSpec' };
  DaemonSet: { spec: '.DaemonSetSpec' };
  Deployment: { spec: '.DeploymentSpec' };
  HorizontalPodAutoscaler: { spec: '.HorizontalPodAutoscalerSpec'; status: '.HorizontalPodAutoscalerStatus' };
  Job: { spec: '.JobSpec' };
  LimitRange: { spec: '.LimitRangeSpec' };
  Node: { status: '.NodeStatus' };
  PersistentVolume: { spec: '.PersistentVolumeSpec' };
  PersistentVolumeClaim: { spec: '.PersistentVolumeClaimSpec'; status: '.PersistentVolumeClaimStatus' };
  Pod: { spec: '.PodSpec'; status: '.PodStatus' };
  PodTemplate: { template: '.PodTemplateSpec' };
  ReplicaSet: { spec: '.ReplicaSetSpec' };
  ReplicationController: { spec: '.ReplicationControllerSpec' };
  ResourceClaim: { spec: '.ResourceClaimSpec'; status: '.ResourceClaimStatus' };
  ResourceClaimTemplate: { spec: '.ResourceClaimTemplateSpec' };
  ResourceQuota: { spec: '.ResourceQuotaSpec'; status: '.ResourceQuotaStatus' };
  ResourceSlice: { spec: '.ResourceSliceSpec' };
  RuntimeClass: { overhead: '.Overhead' };
  StatefulSet: { spec: '.StatefulSetSpec' };
  VolumeAttachment: { spec: '.VolumeAttachmentSpec' };
}
