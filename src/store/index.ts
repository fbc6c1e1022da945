export type { Change } from './change.js';
export { hasListed } from './hasListed.js';
export type { IndexFunction, IndexValue, StoreOptions } from './indexer.js';
export type { Snapshot, SnapshotListOptions } from './snapshot.js';
export { snapshotOf } from './snapshotOf.js';
