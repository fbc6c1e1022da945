export { findKind } from './findKind.js';
export type { ServedKind } from './groups.js';
export { servedKinds } from './servedKinds.js';
export type { ServedKindsOptions } from './servedKinds.js';
export { serves } from './serves.js';
