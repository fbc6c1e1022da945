import { ApiError } from '../../model/errors/apiError.js';
import type { KubeObject } from '../../model/object.js';
import { inContext, sendTo, type ObjectAddress } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { mergedWith, withPartsTaken, type ForeignPart } from './foreignParts.js';

const IN_THE_WAY =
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
  const faultsWithout = (parts: readonly ForeignPart[]) => {
    const dropped = new Set(parts.map((part) => JSON.stringify(part)));
    const merged = mergedWith(object, fieldManager, wanted, (part) => !dropped.has(JSON.stringify(part)));
    return countFaults(address, fieldManager, merged);
  };

  // When the dry run does not show the server's objection, it cannot show the cure.
  const faults = foreign.length > 0 ? await faultsWithout([]) : 0;
  if (faults === 0 || faults === Infinity) throw refusal;

  const causes = refusal.status?.details?.causes ?? [];
  const suspects = foreign.filter((part) => causes.some(({ field = '' }) => isBeside(part, field)));
  const offenders = await offendersAmong(suspects, faults, faultsWithout);
  if (!offenders) {
    const content = foreign.filter(([field]) => field !== 'f:metadata');
    throw content.length > 0 && (await faultsWithout(content)) === 0 ? inContext(refusal, IN_THE_WAY) : refusal;
  }
  const body = [
    { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion },
    { op: 'replace', path: '/metadata/managedFields', value: withPartsTaken(object, fieldManager, offenders) },
  ];
  return sendTo(address, { verb: 'patch', patchType: 'json', query: { fieldManager }, body });
}

/** Leaves out suspects until the object is valid, and then puts back each one that it can bear. */
async function offendersAmong(
  suspects: readonly ForeignPart[],
  faults: number,
  faultsWithout: (parts: readonly ForeignPart[]) => Promise<number>,
): Promise<ForeignPart[] | undefined> {
  let offenders: ForeignPart[] = [];
  for (const suspect of suspects) {
    const left = await faultsWithout([...offenders, suspect]);
    // Something needs it, as a sidecar does its volume.
    if (left > faults) continue;
    offenders.push(suspect);
    if ((faults = left) === 0) break;
  }
  if (faults > 0) return undefined;
  for (const offender of offenders.slice(0, -1)) {
    const rest = offenders.filter((other) => other !== offender);
    if ((await faultsWithout(rest)) === 0) offenders = rest;
  }
  return offenders;
}

/** Whether `part` is in the map or list that is, or holds, `field`. Indexes are of the server's merge, and tell nothing. */
function isBeside(part: ForeignPart, field: string): boolean {
  const holder = part.slice(0, -1).flatMap((key) => (key.startsWith('f:') ? key.slice(2) : []));
  const names = field.replace(/\[[^\]]*\]/g, '').split('.');
  return [names, names.slice(0, -1)].some((path) => path.join('.') === holder.join('.'));
}

// The object has its resource version, so a stale one conflicts.
async function countFaults(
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
