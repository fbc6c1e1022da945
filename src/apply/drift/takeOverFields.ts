import { ApiError } from '../../model/errors/apiError.js';
import type { KubeObject } from '../../model/object.js';
import { withPrefix, sendTo, type ObjectAddress } from '../objectRequests.js';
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
 * Makes way for an apply of `wanted` to `object` that met with `refusal`, and gives the version to apply to. It rejects
 * with `refusal`, having changed nothing, when it cannot.
 *
 * Force wins only the fields that both sides set. After an edit of a list item's key, or a switch to another member of
 * a one-of, the merge has both ours and theirs, which can be invalid. Dry runs find foreign parts, beside the fields
 * that the server names, of which none can stay. Only their ownership is written: removing them here could be invalid
 * too, as for a Service's only port, while the apply swaps them for ours in one step.
 */
export async function takeOverFields(
  address: ObjectAddress,
  fieldManager: string,
  wanted: ChildBody,
  object: KubeObject,
  refusal: ApiError,
): Promise<KubeObject> {
  const foreign: ForeignPart[] = [];
  mergedWith(object, fieldManager, wanted, (part) => foreign.push(part) > 0);
  const errorsWithout = (parts: readonly ForeignPart[]) => {
    const dropped = new Set(parts.map((part) => JSON.stringify(part)));
    const merged = mergedWith(object, fieldManager, wanted, (part) => !dropped.has(JSON.stringify(part)));
    return countErrors(address, fieldManager, merged);
  };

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
    { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
    { op: 'replace', path: '/metadata/managedFields', value: withPartsTaken(object, fieldManager, offenders) },
  ];
  return sendTo(address, { verb: 'patch', patchType: 'json', query: { fieldManager }, body });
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

/**
 * How many validation errors a dry run finds in `object`, or `Infinity` when it is refused without a list of them.
 * `object` has its resource version, so a stale one conflicts.
 */
async function countErrors(
  address: ObjectAddress,
  fieldManager: string,
  object: Record<string, unknown>,
): Promise<number> {
  const body = [{ op: 'replace', path: '', value: object }];
  try {
    await sendTo(address, { verb: 'patch', patchType: 'json', query: { fieldManager, dryRun: 'All' }, body });
    return 0;
  } catch (error) {
    // Admission may refuse with a 400 or a 403. Any other failure is no verdict on the object.
    if (!(error instanceof ApiError) || ![400, 403, 422].includes(error.code)) throw error;
    return (isInvalid(error) && error.status?.details?.causes?.length) || Infinity;
  }
}
