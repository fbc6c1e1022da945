export { ApiError, isAlreadyExists, isConflict, isForbidden, isNotFound } from './errors/apiError.js';
export type { ApiErrorInit, Status } from './errors/apiError.js';
export type { Backoff } from './backoff.js';
export { KubeConfigError, TerminalError } from './errors/errors.js';
export { defineKind } from './kind.js';
export type { Kind, KindDefinition, ObjectOf } from './kind.js';
export type { Logger, ObjectErrorHandler } from './logger.js';
export { manifest } from './manifest.js';
export type { Manifest, ManifestBody, ManifestMeta } from './manifest.js';
export type {
  ClusterScoped,
  DeepReadonly,
  KubeObject,
  Labels,
  ManagedFieldsEntry,
  MetadataOf,
  Namespaced,
  ObjectMeta,
  OwnerReference,
  StatusOf,
} from './object.js';
export { compareQuantities } from './quantity.js';
export type { Quantity } from './quantity.js';
export { keyOf } from './ref.js';
export type { Ref } from './ref.js';
export { matches } from './selectors/labelSelector.js';
export type { LabelSelector, Selector } from './selectors/labelSelector.js';
export type { Trigger } from './ref.js';
export type { WatchEvent } from './object.js';
