import { deepEqual } from '../../../model/json.js';
import type { Document, ServerObject } from '../document.js';
import { forbidden, forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { nanosOf } from '../schema/nanos.js';
import { changedPaths, immutableFaults } from './immutable.js';
import type { Stored, Traits } from './resource.js';

export const claimTraits: Traits = {
  returnsDeleted: true,
  defaultedLate: true,
  contentFaults: ({ spec }) => claimSpecFaults(spec),
  validate: (claim, old) => (old ? claimChangeFaults(claim, old) : []),
  admit: admitGrowth,
};

export const storageClassTraits: Traits = {
  returnsDeleted: true,
  contentFaults: ({ provisioner }) => (provisioner ? [] : [requiredValue('provisioner')]),
  validate: (object, old) => [
    ...changedPaths(object, old, ['parameters', 'provisioner', 'reclaimPolicy']).map((field) =>
      forbiddenValue(field, `updates to ${field} are forbidden.`),
    ),
    ...immutableFaults(object, old, 'volumeBindingMode'),
  ],
};

function claimSpecFaults({ accessModes, resources }: Document): Cause[] {
  const size: string | undefined = resources.requests?.storage;
  const field = 'spec.resources[storage]';
  return [
    ...(accessModes ? [] : [requiredValue('spec.accessModes', 'at least 1 access mode is required')]),
    ...(size ? [] : [requiredValue(field)]),
    ...(size && bytesOf(size) <= 0n ? [invalidValue(field, size, 'must be greater than zero')] : []),
  ];
}

function claimChangeFaults(claim: ServerObject, old: ServerObject): Cause[] {
  const causes: Cause[] = [];
  if (!deepEqual(fixedPartOf(claim.spec, old), fixedPartOf(old.spec, old))) {
    const mutable = 'resources.requests and volumeAttributesClassName for bound claims';
    causes.push(forbiddenValue('spec', `spec is immutable after creation except ${mutable}`));
  }
  if (sizeOf(claim) < sizeOf(old) && sizeOf(claim) <= bytesOf(old.status.capacity?.storage))
    causes.push(forbiddenValue('spec.resources.requests.storage', 'field can not be less than status.capacity'));
  if (claim.spec.volumeMode !== old.spec.volumeMode)
    causes.push(invalidValue('volumeMode', claim.spec.volumeMode, 'field is immutable'));
  return causes;
}

/** What an update of the claim `old` cannot change. */
function fixedPartOf(spec: Document, old: ServerObject): Document {
  const fixed = { ...spec };
  if (!old.spec.volumeName) delete fixed.volumeName;
  if (old.spec.storageClassName === undefined) delete fixed.storageClassName;
  if (old.status.phase !== 'Bound') return fixed;
  const { storage, ...requests } = spec.resources.requests ?? {};
  delete fixed.volumeAttributesClassName;
  return { ...fixed, resources: { ...spec.resources, requests } };
}

/** The admission plugin PersistentVolumeClaimResize, which every server runs by default. */
function admitGrowth(claim: ServerObject, old: ServerObject | undefined, stored: Stored): void {
  if (!old || sizeOf(claim) <= sizeOf(old)) return;
  const name = old.spec.storageClassName;
  if (name && stored.get('StorageClass.storage.k8s.io', { name })?.allowVolumeExpansion) return;
  const why =
    'only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize';
  throw forbidden({ group: '', plural: 'persistentvolumeclaims' }, claim.metadata.name, why);
}

function sizeOf({ spec }: ServerObject): bigint {
  return bytesOf(spec.resources.requests?.storage);
}

function bytesOf(quantity = '0'): bigint {
  return nanosOf(quantity)! / 10n ** 9n;
}
