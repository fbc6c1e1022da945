import { ApiError } from '../../model/errors/apiError.js';
import { jsonPatchReplacing } from '../../model/jsonPatch.js';
import type { KubeObject } from '../../model/object.js';
import type { JsonPatch } from '../../model/patches.js';
import { writeChildTo, type ObjectAddress } from '../objectRequests.js';
import { mergedWithout, type ExtraPart, type Merge } from './extraParts.js';

// An apply cannot remove what its manager does not own, and a dry run cannot hand anything over. So what an apply would
// do without some extra parts is tried as a JSON patch.

/** A merge, and where to try it. */
export interface Trial extends Merge {
  readonly address: ObjectAddress;
}

/** Validation refuses an object with a 422, and admission also with a 400 or a 403. */
export const REFUSALS: readonly number[] = [400, 403, 422];

/** Patches the object, or conflicts if it has changed since it was judged. */
export function patchUnchanged({ address, fieldManager, object }: Trial, steps: JsonPatch): Promise<KubeObject> {
  const guard = { op: 'replace', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion };
  return writeChildTo(address, { verb: 'patch', patchType: 'json', query: { fieldManager }, body: [guard, ...steps] });
}

/** A dry run of {@link patchUnchanged}. */
export function tryPatch(trial: Trial, steps: JsonPatch): Promise<KubeObject> {
  return patchUnchanged({ ...trial, address: { ...trial.address, dryRun: true } }, steps);
}

/** A dry run of the merge without `parts`. */
export function tryWithout(trial: Trial, parts: readonly ExtraPart[]): Promise<KubeObject> {
  return tryPatch(trial, jsonPatchReplacing(trial.object, mergedWithout(trial, parts), []));
}

/** The server's refusal of `write`, or `undefined` if it succeeds. Any other failure is no verdict, and rejects. */
export async function refusalIfAny(write: Promise<unknown>, codes = REFUSALS): Promise<ApiError | undefined> {
  try {
    await write;
    return undefined;
  } catch (error) {
    if (error instanceof ApiError && codes.includes(error.code)) return error;
    throw error;
  }
}

/**
 * As many of `parts` as `passes` accepts together, the earlier ones first. It goes round until it finds no more, because
 * one part may need another, as a mount needs its volume.
 */
export async function mostThatPass(
  parts: readonly ExtraPart[],
  passes: (chosen: readonly ExtraPart[]) => Promise<boolean>,
): Promise<ExtraPart[]> {
  const chosen: ExtraPart[] = [];
  const waiting = [...parts];
  for (let failures = 0; failures < waiting.length;) {
    const part = waiting.shift()!;
    if (await passes([...chosen, part])) {
      chosen.push(part);
      failures = 0;
    } else {
      waiting.push(part);
      failures++;
    }
  }
  return chosen;
}
