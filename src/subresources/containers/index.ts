export { exec } from './exec.js';
export type { ExecOptions, ExecResult } from './exec.js';
export { kubeConfigOf } from './kubeConfigOf.js';
export { logs } from './logs.js';
export type { LogOptions } from './logs.js';
