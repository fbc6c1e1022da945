import type { ResourceAddress } from '../model/paths.js';
import { clusterPart } from './parts.js';

/** How far a cluster's watches can be trusted. */
export interface WatchState {
  /**
   * Whether a watch of this kind and namespace is listing or waiting to try again. Its objects may then be from a
   * history that an etcd restore has undone.
   */
  isOutOfTouch(scope: Pick<ResourceAddress, 'kind' | 'namespace'>): boolean;
}

export const watchStatePart = clusterPart<WatchState>('watchState');
export const watchStateOf = watchStatePart.of;
