/**
 * zod schemas of the parts of built-in kinds that custom resources embed, as Kubernetes 1.34 has them.
 *
 * @packageDocumentation
 */
export { openApi } from '../crd/openApi.js';
export { compareQuantities } from '../model/quantity.js';
export * from './parts.generated.js';
export { intOrString, quantity } from './scalars.js';
