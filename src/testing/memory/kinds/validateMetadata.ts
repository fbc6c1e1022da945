import type { ObjectMeta, OwnerReference } from '../../../model/object.js';
import { forbiddenValue, invalidValue, requiredValue, tooLong, type Cause } from '../refusal.js';
import { dnsLabel, labelValue, qualifiedName, subdomain } from './nameRules.js';
import type { Resource } from './resource.js';

const ANNOTATIONS_LIMIT = 256 * 1024;
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];
const IMMUTABLE = ['name', 'uid', 'deletionTimestamp', 'deletionGracePeriodSeconds'] as const;

/** One cause for each of `faults`. */
export function causesOf(field: string, value: unknown, faults: readonly string[]): Cause[] {
  return faults.map((fault) => invalidValue(field, value, fault));
}

/** The faults of an object's metadata. `old` is the stored metadata, in an update. */
export function validateMetadata(resource: Resource, metadata: ObjectMeta, old: ObjectMeta | undefined): Cause[] {
  return [
    ...(old ? changeFaults(metadata, old) : nameFaults(resource, metadata)),
    ...labelFaults('metadata.labels', metadata.labels),
    ...annotationFaults(Object.entries(metadata.annotations ?? {})),
    ...ownerFaults(metadata.ownerReferences ?? []),
    ...finalizerFaults(resource, metadata.finalizers ?? []),
  ];
}

export function labelFaults(field: string, labels: ObjectMeta['labels'] = {}): Cause[] {
  return Object.entries(labels).flatMap(([key, value]) => [
    ...causesOf(field, key, qualifiedName(key)),
    ...causesOf(field, value, labelValue(value)),
  ]);
}

function nameFaults({ traits }: Resource, { name, generateName, namespace }: ObjectMeta): Cause[] {
  const rule = traits.nameRule ?? subdomain;
  return [
    ...(generateName ? causesOf('metadata.generateName', generateName, rule(generateName, true)) : []),
    ...(name
      ? causesOf('metadata.name', name, rule(name))
      : [requiredValue('metadata.name', 'name or generateName is required')]),
    ...(namespace ? causesOf('metadata.namespace', namespace, dnsLabel(namespace)) : []),
  ];
}

function changeFaults(metadata: ObjectMeta, old: ObjectMeta): Cause[] {
  const causes = IMMUTABLE.filter((field) => metadata[field] !== old[field]).map((field) =>
    invalidValue(`metadata.${field}`, metadata[field], 'field is immutable'),
  );
  const added = [...new Set(metadata.finalizers)].filter((finalizer) => !old.finalizers?.includes(finalizer)).sort();
  if (!old.deletionTimestamp || added.length === 0) return causes;
  const list = `[]string{${added.map((finalizer) => JSON.stringify(finalizer)).join(', ')}}`;
  const why = `no new finalizers can be added if the object is being deleted, found new finalizers ${list}`;
  return [forbiddenValue('metadata.finalizers', why), ...causes];
}

function annotationFaults(annotations: readonly [string, string][]): Cause[] {
  const causes = annotations.flatMap(([key]) =>
    causesOf('metadata.annotations', key, qualifiedName(key.toLowerCase())),
  );
  const size = annotations.reduce((sum, [key, value]) => sum + Buffer.byteLength(key + value), 0);
  return size > ANNOTATIONS_LIMIT ? [...causes, tooLong('metadata.annotations', ANNOTATIONS_LIMIT)] : causes;
}

function ownerFaults(owners: readonly OwnerReference[]): Cause[] {
  const causes = owners.flatMap((owner) =>
    (['apiVersion', 'kind', 'name', 'uid'] as const)
      .filter((field) => !owner[field])
      .map((field) =>
        invalidValue(
          `metadata.ownerReferences.${field}`,
          '',
          `${field === 'apiVersion' ? 'version' : field} must not be empty`,
        ),
      ),
  );
  const [first, ...others] = owners.filter((owner) => owner.controller).map(({ kind, name }) => `${kind}/${name}`);
  if (others.length === 0) return causes;
  const rule = 'Only one reference can have Controller set to true.';
  const faults = others.map((other) => `${rule} Found "true" in references for ${first} and ${other}`);
  const shown = owners.map(({ apiVersion, kind, name, uid, controller, blockOwnerDeletion }) => ({
    apiVersion,
    kind,
    name,
    uid,
    controller,
    blockOwnerDeletion,
  }));
  return [...causes, ...causesOf('metadata.ownerReferences', shown, faults)];
}

function finalizerFaults({ custom, traits }: Resource, finalizers: readonly string[]): Cause[] {
  const causes = finalizers.flatMap((finalizer) =>
    causesOf('metadata.finalizers', finalizer, qualifiedName(finalizer)),
  );
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')) {
    causes.push(
      invalidValue('metadata.finalizers', finalizers, 'finalizer orphan and foregroundDeletion cannot be both set'),
    );
  }
  finalizers.forEach((finalizer, index) => {
    if (custom || traits.bareFinalizers || finalizer.includes('/') || STANDARD_FINALIZERS.includes(finalizer)) return;
    const why = 'name is neither a standard finalizer name nor is it fully qualified';
    causes.push(invalidValue(`metadata.finalizers[${index}]`, finalizer, why));
  });
  return causes;
}
