/**
 * Every generally available built-in kind of Kubernetes 1.34. Each name is both a `Kind` and the type of its objects.
 * Their common parts, such as `Container`, are types alone.
 *
 * @packageDocumentation
 */
export * from './access.js';
export * from './apiServer.js';
export * from './core.js';
export * from './networking.js';
export type * from './parts.js';
export * from './scheduling.js';
export * from './storage.js';
export * from './workloads.js';
