import { withMetadata, type Document, type ServerObject } from '../document.js';
import type { Resource } from '../kinds/resource.js';
import { conflict, detailsOf, forbidden, invalidOptions, notModelled, unsupportedValue } from '../refusal.js';
import { asksForDryRun } from './body.js';
import { existingTargetOf, type Call } from './call.js';
import { isKept, store } from './commit.js';
import { list } from './read.js';
import type { Checked, Prepared } from './steps.js';

/** Asks the garbage collector to free an object's dependents before it goes. */
export const ORPHAN = 'orphan';
/** Asks the garbage collector to delete an object's dependents before it goes. */
export const FOREGROUND = 'foregroundDeletion';

const POLICIES = ['Foreground', 'Background', 'Orphan'];
const IMMORTAL_NAMESPACES = ['default', 'kube-system', 'kube-public'];

/** Deletes an object, or marks it where finalizers keep it. It gives the reply: the object, or a Status. */
export function prepareDelete(call: Call): Prepared<Document> {
  return { check: () => checkDelete(call) };
}

/** Deletes the objects that a list would give, one by one. The reply is that list. */
export function prepareDeleteAll(call: Call): Prepared<Document> {
  const matched = list(call);
  const deletes = ((matched.items ?? []) as ServerObject[]).map(({ metadata: { name } }) => ({ ...call, name }));
  const commitFirst = (count: number): void => deletes.slice(0, count).forEach((each) => checkDelete(each).commit());
  const changes = deletes.map((each) => ({ operation: 'DELETE', old: existingTargetOf(each) }) as const);
  return { check: () => ({ changes, commitFirst, commit: () => (commitFirst(deletes.length), matched) }) };
}

function checkDelete(call: Call): Checked<Document> {
  const { resource, name } = call;
  const options = (call.body ?? call.query) as Document;
  const dryRun = asksForDryRun(call);
  checkDeleteOptions(options);
  if (resource.collection === 'Namespace' && IMMORTAL_NAMESPACES.includes(name)) {
    throw forbidden(resource, name, 'this namespace may not be deleted');
  }
  const old = existingTargetOf(call);
  checkPreconditions(resource, old, options.preconditions ?? {});
  return {
    changes: [{ operation: 'DELETE', old }],
    commit: () => remove(call, old, options.propagationPolicy, dryRun),
  };
}

function remove(call: Call, old: ServerObject, policy: string | undefined, dryRun: boolean): Document {
  const { resource, storage, name } = call;
  const { collection, traits } = resource;
  const finalizers = finalizersAfter(resource, old, policy);
  const marked = mark(call, withMetadata(old, { finalizers: finalizers.length > 0 ? finalizers : undefined }));
  const put = (): ServerObject => store(call, marked, undefined, dryRun);
  if (isKept(call, marked)) return put();

  const last = traits.graceful ? put() : old;
  if (!dryRun) storage.remove(collection, call);
  if (traits.returnsDeleted) return dryRun ? last : withMetadata(last, { resourceVersion: String(storage.version) });
  const details = { ...detailsOf(resource, name), uid: old.metadata.uid };
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details };
}

function checkDeleteOptions({ propagationPolicy, orphanDependents }: Document): void {
  if (orphanDependents != null) throw notModelled('orphanDependents, which propagationPolicy has replaced');
  if (propagationPolicy == null || POLICIES.includes(propagationPolicy)) return;
  throw invalidOptions('DeleteOptions', unsupportedValue('propagationPolicy', propagationPolicy, [...POLICIES, 'nil']));
}

/** Throws unless an object has the uid and the resource version that a delete asks for. */
export function checkPreconditions(
  { group, kind }: Resource,
  { metadata }: ServerObject,
  preconditions: Document,
): void {
  for (const [field, title, guess] of [
    ['uid', 'UID', 'deleted and then recreated'],
    ['resourceVersion', 'ResourceVersion', 'modified'],
  ] as const) {
    const expected: unknown = preconditions[field];
    if (expected == null || expected === metadata[field]) continue;
    const mismatch = `the ${title} in the precondition (${String(expected)}) does not match the ${title} in record (${metadata[field]})`;
    throw conflict({ group, plural: kind }, metadata.name, `${mismatch}. The object might have been ${guess}`);
  }
}

/** The policy of this delete wins over the finalizer of an earlier one, and that over the kind's default. */
function finalizersAfter(
  { traits, collection }: Resource,
  { metadata }: ServerObject,
  policy: string | undefined,
): readonly string[] {
  const { finalizers = [] } = metadata;
  if (collection === 'Event') return finalizers;
  const earlier = finalizers.find((finalizer) => finalizer === ORPHAN || finalizer === FOREGROUND);
  const wanted = policy
    ? { Orphan: ORPHAN, Foreground: FOREGROUND }[policy]
    : (earlier ?? (traits.orphansByDefault && ORPHAN));
  if (wanted === earlier) return finalizers;
  return [...finalizers.filter((finalizer) => finalizer !== earlier), ...(wanted ? [wanted] : [])];
}

function mark({ resource: { traits }, stopping, now }: Call, object: ServerObject): ServerObject {
  const { uid, deletionTimestamp, generation } = object.metadata;
  if (stopping.has(uid)) return withMetadata(object, { deletionGracePeriodSeconds: 0 });
  if (deletionTimestamp) return object;
  const marked = withMetadata(object, { deletionTimestamp: now() });
  if (traits.terminate) return traits.terminate(marked, now());
  return withMetadata(marked, { deletionGracePeriodSeconds: 0, generation: generation && generation + 1 });
}
