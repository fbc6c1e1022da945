export type { Namespaces } from './namespaces.js';
export { watchOne, type WatchOneOptions } from './watchOne.js';
