export { applyResources } from './applyResources.js';
export type { Condition, ConditionUpdate, UnstampedCondition } from './status/conditions.js';
export { createOnce } from './createOnce.js';
export type { CreateOnce, ObjectContent } from './createOnce.js';
export { defineResources } from './defineResources.js';
export type { ResourceSetOptions } from './defineResources.js';
export { deleteResources } from './deleteResources.js';
export type { Deletion } from './deleteResources.js';
export type { RecordedEvent } from './events/eventBody.js';
export { eventRecorder } from './events/eventRecorder.js';
export type { EventRecorderOptions, RecordEvent } from './events/eventRecorder.js';
export { withFinalizer } from './finalizers.js';
export type { WithFinalizerOptions } from './finalizers.js';
export type { ResourcesOptions } from './applier.js';
export type { ConditionUpdateOf, StatusUpdate } from './status/nextStatus.js';
export { OwnershipError } from './children/ownership.js';
export type {
  Applied,
  AppliedChildren,
  OnlyFieldsOf,
  Prepared,
  Resources,
  ResourceSet,
  Slots,
  WantedChildren,
} from './resources.js';
export { updateStatus } from './status/updateStatus.js';
export type { UpdateStatusOptions } from './status/updateStatus.js';
export { workloadsAvailable } from './status/workloadsAvailable.js';
export type { Workload, WorkloadsAvailableOptions, WorkloadsCondition } from './status/workloadsAvailable.js';
