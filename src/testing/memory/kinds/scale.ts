import { valueAtPath, type Document, type ServerObject } from '../document.js';
import { invalidValue, type Cause } from '../refusal.js';
import { metadataSchema } from '../schema/builtInSchema.js';
import { decodeBuiltIn } from '../schema/decodeBuiltIn.js';
import type { Schema } from '../schema/schema.js';
import type { Resource } from './resource.js';

/** Where an object keeps what its Scale shows, as paths such as `spec.replicas`. */
export interface ScalePaths {
  readonly spec: string;
  readonly status: string;
  readonly selector?: string;
}

const BUILT_IN_PATHS: ScalePaths = { spec: 'spec.replicas', status: 'status.replicas', selector: 'spec.selector' };
const MOST_REPLICAS = 2 ** 31 - 1;
const SCALABLE = ['Deployment.apps', 'ReplicaSet.apps', 'ReplicationController', 'StatefulSet.apps'];

/** `undefined` for a resource that has no scale subresource. */
export function scalePathsOf({ collection, version }: Resource): ScalePaths | undefined {
  if (SCALABLE.includes(collection)) return BUILT_IN_PATHS;
  const declared: Document | undefined = version?.subresources?.scale;
  return (
    declared && {
      spec: declared.specReplicasPath.slice(1),
      status: declared.statusReplicasPath.slice(1),
      selector: declared.labelSelectorPath?.slice(1),
    }
  );
}

/** The faults of the fields that the scale subresource of this version of a definition reads. */
export function scaleFaults(object: ServerObject, version: Document): Cause[] {
  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = version.subresources?.scale ?? {};
  const faultsAt = (path: string | undefined, faultOf: (value: unknown) => Cause | undefined): Cause[] => {
    const value = path && valueAtPath(object, path.slice(1));
    const fault = value === undefined ? undefined : faultOf(value);
    return fault ? [fault] : [];
  };
  const replicasFaults = (path: string): Cause[] =>
    faultsAt(path, (value) => {
      if (typeof value !== 'number' || !Number.isInteger(value)) return invalidValue(path, 0, 'must be an integer');
      if (value < 0) return invalidValue(path, value, 'should be a non-negative integer');
      return value > MOST_REPLICAS
        ? invalidValue(path, value, `should be less than or equal to ${MOST_REPLICAS}`)
        : undefined;
    });
  return [
    ...replicasFaults(specReplicasPath),
    ...replicasFaults(statusReplicasPath),
    ...faultsAt(labelSelectorPath, (value) =>
      typeof value === 'string' ? undefined : invalidValue(labelSelectorPath, '', 'must be a string'),
    ),
  ];
}

const struct = (fields: Record<string, Schema>): Schema => ({
  type: 'object',
  always: true,
  fields: new Map(Object.entries(fields)),
});
const schema = struct({
  apiVersion: { type: 'string' },
  kind: { type: 'string' },
  metadata: { ...metadataSchema(), always: true },
  spec: struct({ replicas: { type: 'integer', omitZero: true } }),
  status: struct({ replicas: { type: 'integer', always: true }, selector: { type: 'string', omitZero: true } }),
});
const type = { apiVersion: 'autoscaling/v1', kind: 'Scale' };

/** What the scale subresource takes and gives. It is never stored. */
export const SCALE: Resource = {
  ...type,
  plural: 'scales',
  namespaced: true,
  group: 'autoscaling',
  collection: 'Scale.autoscaling',
  custom: false,
  hasStatus: true,
  schema,
  traits: {},
  decode: (object) => ({ ...type, ...(decodeBuiltIn(object, schema) as Document) }) as ServerObject,
};
