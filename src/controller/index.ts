export type { ControllerContext, ReconcileContext, Related, Relations, SetStatus } from './context.js';
export { controller } from './controller.js';
export type { ControllerOptions, Finalizer, OwnedResources } from './controllerOptions.js';
export { references } from './relations/references.js';
export { referrers, type ReferrersOptions } from './relations/referrers.js';
export type { Relation, RelationOptions } from './relations/relation.js';
export { selected } from './relations/selected.js';
