import { ApiError } from '../../model/errors/apiError.js';
import { jsonPatchReplacing } from '../../model/jsonPatch.js';
import type { KubeObject } from '../../model/object.js';
import { withPrefix, isUnstoredChange, writeTo, type ObjectAddress } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { mergedWith, withPartsTaken, type ForeignPart } from './foreignParts.js';

const BLOCKED_BY_OTHER_FIELDS =
  "Another writer's fields are in the way, so remove them, or delete the object to have it made again " +
  '(kubectl get -o yaml --show-managed-fields shows whose they are)';

/** Whether the server found an object invalid. */
export function isInvalid(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code === 422;
}

/**
 * Applies `wanted` to `object` after the server has refused that as invalid, by first taking over the fields of other
 * managers that make it so. When there are none, it rejects with `refusal`, having changed nothing.
 *
 * A forced apply wins only the fields that both sides set. If someone changes a Service's port `http` from 80 to 81,
 * the merge has both ports under one name, which is invalid. Dry runs find which foreign parts must go, among those
 * beside the fields that the server names. Only their ownership is written: removing the Service's only port would be
 * invalid too, while `applyTo` then swaps it for ours in one step.
 */
export async function takeOverFields(
  address: ObjectAddress,
  fieldManager: string,
  wanted: ChildBody,
  object: KubeObject,
  refusal: ApiError,
  applyTo: (current: KubeObject) => Promise<KubeObject>,
): Promise<KubeObject> {
  const guard = { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion };
  const foreign: ForeignPart[] = [];
  mergedWith(object, fieldManager, wanted, (part) => foreign.push(part) > 0);
  const dryRunWithout = (parts: readonly ForeignPart[]) => {
    const dropped = new Set(parts.map((part) => JSON.stringify(part)));
    const merged = mergedWith(object, fieldManager, wanted, (part) => !dropped.has(JSON.stringify(part)));
    const body = [guard, ...jsonPatchReplacing(object, merged, [])];
    return writeTo({ ...address, dryRun: true }, { verb: 'patch', patchType: 'json', query: { fieldManager }, body });
  };
  const errorsWithout = (parts: readonly ForeignPart[]) => countErrors(dryRunWithout(parts));

  // Our merge only approximates the server's. Unless a dry run of it is invalid too, further dry runs prove nothing.
  const errors = foreign.length > 0 ? await errorsWithout([]) : 0;
  if (errors === 0 || errors === Infinity) throw refusal;

  const causes = refusal.status?.details?.causes ?? [];
  const suspects = foreign.filter((part) => causes.some(({ field = '' }) => isBeside(part, field)));
  const offenders = await offendersAmong(suspects, errors, errorsWithout);
  if (!offenders) {
    const content = foreign.filter(([field]) => field !== 'f:metadata');
    throw content.length > 0 && (await errorsWithout(content)) === 0
      ? withPrefix(refusal, BLOCKED_BY_OTHER_FIELDS)
      : refusal;
  }
  const body = [
    guard,
    { op: 'replace', path: '/metadata/managedFields', value: withPartsTaken(object, fieldManager, offenders) },
  ];
  const taken = await writeTo(address, { verb: 'patch', patchType: 'json', query: { fieldManager }, body });
  // After a dry run the offenders still have their old managers, so an apply would be refused again.
  return address.dryRun || isUnstoredChange(object, taken) ? dryRunWithout(offenders) : applyTo(taken);
}

/** The suspects that must go: it leaves them out until the object is valid, then puts back each that keeps it valid. */
async function offendersAmong(
  suspects: readonly ForeignPart[],
  errors: number,
  errorsWithout: (parts: readonly ForeignPart[]) => Promise<number>,
): Promise<ForeignPart[] | undefined> {
  let offenders: ForeignPart[] = [];
  for (const suspect of suspects) {
    const left = await errorsWithout([...offenders, suspect]);
    // Leaving it out made things worse: another field refers to it, as a sidecar's mount does to its volume.
    if (left > errors) continue;
    offenders.push(suspect);
    if ((errors = left) === 0) break;
  }
  if (errors > 0) return undefined;
  for (const offender of offenders.slice(0, -1)) {
    const rest = offenders.filter((other) => other !== offender);
    if ((await errorsWithout(rest)) === 0) offenders = rest;
  }
  return offenders;
}

/**
 * Whether `part` is inside `field`, or is its sibling. `field` comes from the server's error, as in `spec.ports[1].name`.
 * Its indexes are ignored, because they count in the server's merged list, which we never see.
 */
function isBeside(part: ForeignPart, field: string): boolean {
  const holder = part.slice(0, -1).flatMap((key) => (key.startsWith('f:') ? key.slice(2) : []));
  const names = field.replace(/\[[^\]]*\]/g, '').split('.');
  return [names, names.slice(0, -1)].some((path) => path.join('.') === holder.join('.'));
}

/** How many validation errors a dry run finds, or `Infinity` when it is refused without a list of them. */
async function countErrors(dryRun: Promise<unknown>): Promise<number> {
  try {
    await dryRun;
    return 0;
  } catch (error) {
    // Admission may refuse with a 400 or a 403. Any other failure is no verdict on the object.
    if (!(error instanceof ApiError) || ![400, 403, 422].includes(error.code)) throw error;
    return (isInvalid(error) && error.status?.details?.causes?.length) || Infinity;
  }
}
