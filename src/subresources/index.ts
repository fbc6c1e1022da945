export * from './containers/index.js';
export { evict } from './evict.js';
export type { EvictionBlock, EvictionResult, EvictOptions } from './evict.js';
export { scale } from './scale.js';
export type { ScaleOptions } from './scale.js';
