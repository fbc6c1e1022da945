import { parseQuantity } from '../../../model/quantity.js';
import type { Document, ServerObject } from '../document.js';
import { choiceFaults, forbidden, forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { changedPaths, immutableFaults, meansTheSame } from './immutable.js';
import type { Stored, Traits } from './resource.js';

const ACCESS_MODES = ['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce', 'ReadWriteOncePod'];
/** All that `dataSource` can name by itself. */
const PLAIN_SOURCES = ['/PersistentVolumeClaim', 'snapshot.storage.k8s.io/VolumeSnapshot'];

export const claimTraits: Traits = {
  returnsDeleted: true,
  defaultedLate: true,
  prepare: ({ spec }, old) => mirrorDataSource(spec, old?.spec),
  contentFaults: ({ spec }) => claimSpecFaults(spec, 'spec'),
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

export function claimSpecFaults({ accessModes, resources }: Document, path: string): Cause[] {
  const size: string | undefined = resources.requests?.storage;
  const field = `${path}.resources[storage]`;
  return [
    ...(accessModes ? [] : [requiredValue(`${path}.accessModes`, 'at least 1 access mode is required')]),
    ...((accessModes ?? []) as string[]).flatMap((mode) => choiceFaults(`${path}.accessModes`, mode, ACCESS_MODES)),
    ...(size ? [] : [requiredValue(field)]),
    ...(size && amountOf(size) <= 0n ? [invalidValue(field, size, 'must be greater than zero')] : []),
  ];
}

/** `dataSource` and `dataSourceRef` say the same, unless the source is in another namespace. */
function mirrorDataSource(spec: Document, old: Document | undefined): void {
  const { dataSource, dataSourceRef } = spec;
  if (dataSourceRef) {
    if (!dataSourceRef.namespace) spec.dataSource ??= { ...dataSourceRef };
  } else if (dataSource) {
    const known = old?.dataSource || PLAIN_SOURCES.includes(`${dataSource.apiGroup ?? ''}/${dataSource.kind}`);
    if (known) spec.dataSourceRef = { ...dataSource };
    else delete spec.dataSource;
  }
}

function claimChangeFaults(claim: ServerObject, old: ServerObject): Cause[] {
  const causes: Cause[] = [];
  if (!meansTheSame(fixedPartOf(claim.spec, old), fixedPartOf(old.spec, old))) {
    const mutable = 'resources.requests and volumeAttributesClassName for bound claims';
    causes.push(forbiddenValue('spec', `spec is immutable after creation except ${mutable}`));
  }
  if (sizeOf(claim) < sizeOf(old) && sizeOf(claim) <= amountOf(old.status.capacity?.storage))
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
  return amountOf(spec.resources.requests?.storage);
}

function amountOf(quantity = '0'): bigint {
  return parseQuantity(quantity)!.nanos;
}
