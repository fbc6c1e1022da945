export * from '../model/index.js';
export * from '../store/index.js';
export type { QueueEvent, QueueMonitor } from './queue/monitor.js';
export { debounceByKey, type DebounceByKeyOptions } from './debounceByKey.js';
export type { Outcome, RunValue } from './queue/outcome.js';
export type { Stores, StoreValues } from './queue/latestStores.js';
export {
  reconcile,
  type QueueOptions,
  type ReconcileOptions,
  type RunContext,
  type RunInfo,
  type TrackingContext,
} from './reconcile.js';
export { requeueAfter, type Requeue } from './requeueAfter.js';
export { retryWithBackoff, type Retry, type RetryWithBackoffOptions } from './retryWithBackoff.js';
export type { Keyed, KeyFunction } from './queue/triggerKey.js';
export { changes } from './changes.js';
export { derive } from './derive.js';
export type { DeriveOptions, WithSnapshot } from './derived/types.js';
export { deriveGroups } from './deriveGroups.js';
export { deriveMany } from './deriveMany.js';
export { mapOldAndNew } from './mapOldAndNew.js';
export type { MapOldAndNewOptions, Mapper } from './mapOldAndNew.js';
export { toOwner, toSelf } from './mappers.js';
export type { ToOwnerOptions } from './mappers.js';
export { annotationsChanged, generationChanged, labelsChanged } from './predicates.js';
export { scanStore } from './scanStore.js';
