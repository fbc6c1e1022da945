import { deepEqual } from '../../../model/json.js';
import { withMetadata, type ServerObject } from '../document.js';
import type { Schema } from '../schema/schema.js';
import { compare, fieldsOf, type Comparison } from './compare.js';
import {
  difference,
  intersection,
  isFieldSet,
  setOfPaths,
  union,
  withoutSubtrees,
  type OwnedFields,
} from './fieldSet.js';
import { applyConflict, entriesOf, managerIdOf, type Manager } from './managers.js';
import { merge } from './merge.js';
import { misfitsOf } from './misfits.js';
import { prune } from './prune.js';

/** Who writes, when, and through which endpoint. */
export interface FieldWriter {
  readonly manager: string;
  readonly subresource?: string;
  readonly time: string;
  readonly schema: Schema;
  /** The fields that this endpoint does not write, such as `status` for the object itself. */
  readonly ignored: OwnedFields;
  /** An object with nothing set: what a new one is compared with. */
  readonly blank: ServerObject;
}

const SERVER_SET = ['name', 'namespace', 'creationTimestamp', 'selfLink', 'uid', 'generation', 'resourceVersion'];
const NEVER_OWNED = setOfPaths(['apiVersion', 'kind', 'metadata', ...SERVER_SET.map((name) => `metadata.${name}`)]);

/** `next` with its `managedFields` after a write that is no apply: the writer takes over whatever it changed. */
export function trackUpdate(live: ServerObject | undefined, next: ServerObject, writer: FieldWriter): ServerObject {
  const sent = writer.subresource ? undefined : next.metadata.managedFields;
  // A list of one empty entry is how a client clears the record.
  const cleared = deepEqual(sent, [{}]);
  const readable = sent?.every(
    ({ operation, fieldsV1 }) => isFieldSet(fieldsV1) && /^(Apply|Update)$/.test(operation ?? ''),
  );
  const managers = (cleared ? [] : ((readable ? sent : live?.metadata.managedFields) ?? [])) as Manager[];
  // An object without a record gets none until its first apply. One that does not fit its schema loses the record.
  const untracked = (live && managers.length === 0) || misfitsOf(next, writer.schema).some(({ repeated }) => !repeated);
  const tracked = untracked ? [] : afterUpdate(managers, live ?? writer.blank, next, writer);
  return withMetadata(next, { managedFields: entriesOf(tracked) });
}

/** Server-side apply: the merged object, not yet decoded. It throws on a conflict, unless `force` is set. */
export function trackApply(
  live: ServerObject | undefined,
  applied: ServerObject,
  writer: FieldWriter,
  force: boolean,
): ServerObject {
  const { schema, blank } = writer;
  const before = withMetadata(live ?? blank, { managedFields: undefined });
  const managers =
    (live?.metadata.managedFields as Manager[] | undefined) ??
    afterUpdate([], blank, before, { ...writer, manager: 'before-first-apply' });
  const [self, others] = split(managers, entryFor(writer, 'Apply'));

  const fields = withoutSubtrees(fieldsOf(applied, schema), writer.ignored);
  const owned = others.reduce((all, { fieldsV1 }) => union(all, fieldsV1), fields);
  const after = prune(merge(before, applied, schema), schema, self.fieldsV1, owned) as ServerObject;

  const comparison = compareObjects(before, after, writer);
  const losers = others
    .map((other) => ({ ...other, fieldsV1: intersection(other.fieldsV1, comparison.changed) }))
    .filter(({ fieldsV1 }) => fieldsV1);
  if (losers.length > 0 && !force) throw applyConflict(losers);

  const stamp = deepEqual(before, after) ? {} : { time: writer.time };
  const applier = { ...self, ...stamp, apiVersion: blank.apiVersion, fieldsV1: difference(fields, NEVER_OWNED) };
  return withMetadata(after, { managedFields: entriesOf([applier, ...others.map(losing(comparison))]) });
}

function afterUpdate(
  managers: readonly Manager[],
  before: ServerObject,
  after: ServerObject,
  writer: FieldWriter,
): Manager[] {
  const comparison = compareObjects(before, after, writer);
  const remaining = managers.map(losing(comparison));
  const taken = difference(comparison.changed, NEVER_OWNED);
  if (!taken) return remaining;
  const [self, others] = split(remaining, entryFor(writer, 'Update'));
  return [...others, { ...self, time: writer.time, fieldsV1: union(self.fieldsV1, taken) }];
}

function compareObjects(before: ServerObject, after: ServerObject, { schema, ignored }: FieldWriter): Comparison {
  const partOf = (object: ServerObject) => ({ value: withMetadata(object, { managedFields: undefined }), schema });
  const { changed, removed } = compare(partOf(before), partOf(after));
  return { changed: withoutSubtrees(changed, ignored), removed: withoutSubtrees(removed, ignored) };
}

function losing({ changed, removed }: Comparison): (manager: Manager) => Manager {
  const lost = union(changed, removed);
  return (manager) => ({ ...manager, fieldsV1: difference(manager.fieldsV1, lost) });
}

function entryFor({ manager, subresource, blank: { apiVersion } }: FieldWriter, operation: string): Manager {
  return { manager, operation, apiVersion, fieldsType: 'FieldsV1', ...(subresource && { subresource }) };
}

/** The writer's own entry, which is `fresh` if it has none, and everybody else's. */
function split(managers: readonly Manager[], fresh: Manager): [self: Manager, others: Manager[]] {
  const identity = managerIdOf(fresh);
  const self = managers.find((each) => managerIdOf(each) === identity);
  return [self ?? fresh, managers.filter((each) => each !== self)];
}
