import { deepEqual } from '../../model/json.js';
import { jsonPatchOf } from '../../model/jsonPatch.js';
import { locate, type FieldSetPath } from './fieldPaths.js';
import { refusalIfAny, tryPatch, type Trial } from './trials.js';

/**
 * Whether the field at `path` holds a default, so that nothing is lost with it: the server puts the same value back when
 * a dry run removes it. Having no owner is no proof, since what a mutating webhook adds has none either.
 *
 * Some defaults come only with the map around them, as a StatefulSet's `rollingUpdate` comes with `updateStrategy`. So
 * the maps around the field are tried too.
 */
export async function holdsDefault(trial: Trial, path: FieldSetPath): Promise<boolean> {
  const { value } = locate(trial.object, path);
  for (let removed = path; removed.at(-1)?.startsWith('f:'); removed = removed.slice(0, -1)) {
    const { keys, value: before } = locate(trial.object, removed);
    const dryRun = tryPatch(trial, jsonPatchOf([{ path: keys, before, after: undefined }]));
    if (!(await refusalIfAny(dryRun)) && deepEqual(locate(await dryRun, path).value, value)) return true;
  }
  return false;
}
