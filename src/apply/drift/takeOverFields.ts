import { scopeOf } from '../../cluster/writeScope.js';
import { describeObject, type KubeObject, type ManagedFieldsEntry } from '../../model/object.js';
import type { Applier } from '../applier.js';
import type { ExtraPart } from './extraParts.js';
import { fieldSetOf, isEntryOf, type FieldSet } from './fieldOwnership.js';
import { describePath, setOf, subsetAt, union, without } from './fieldPaths.js';

/** `object` with `parts` handed to `fieldManager`, whose next apply therefore removes them. */
export function withPartsTaken(object: KubeObject, fieldManager: string, parts: readonly ExtraPart[]): KubeObject {
  const entries = object.metadata.managedFields ?? [];
  const paths = parts.map(({ path }) => path);
  const taken = paths.flatMap((path) => {
    const owned = entries.flatMap((entry) => subsetAt(fieldSetOf(entry), path) ?? []);
    return owned.length > 0 ? owned : [setOf(path)];
  });
  const left = entries.map((entry) => ({ ...entry, fieldsV1: paths.reduce(without, fieldSetOf(entry)) }));
  return withFieldsApplied(object, left, fieldManager, taken.reduce(union, {}));
}

/** `object` with `entries` as its `managedFields`, and with `fields` added to those that `fieldManager` has applied. */
export function withFieldsApplied(
  object: KubeObject,
  entries: readonly ManagedFieldsEntry[],
  fieldManager: string,
  fields: FieldSet,
): KubeObject {
  const { apiVersion, metadata } = object;
  const ours = entries.find((entry) => isEntryOf(fieldManager, entry));
  const applied = {
    ...(ours ?? { manager: fieldManager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' }),
    fieldsV1: union(fieldSetOf(ours ?? {}), fields),
  };
  const managedFields = [...entries.filter((entry) => entry !== ours), applied];
  return { ...object, metadata: { ...metadata, managedFields } };
}

/** Warns of those of `parts` that other managers owned in `object`. It names fields, and never shows their values. */
export function logTakeover(applier: Applier, object: KubeObject, parts: readonly ExtraPart[]): void {
  const { cluster, target, fieldManager, signal } = applier;
  const others = (object.metadata.managedFields ?? []).filter(({ manager }) => manager !== fieldManager);
  const fields = parts.flatMap(({ path }) => {
    const managers = new Set(others.filter((entry) => subsetAt(fieldSetOf(entry), path)).map(({ manager }) => manager));
    return managers.size > 0 ? `${describePath(path)} of "${[...managers].join('" and "')}"` : [];
  });
  if (fields.length === 0) return;
  (scopeOf(signal)?.logger ?? cluster.logger).warn(
    { cluster: target.name },
    `took over fields of ${describeObject(object)} to remove them, as they are in the manifest's way: ${fields.join(', ')}`,
  );
}
