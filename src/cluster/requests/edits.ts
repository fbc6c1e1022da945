import { TerminalError } from '../../model/errors/errors.js';
import { cloneJson, deepEqual, valueAt } from '../../model/json.js';
import { itemsAt, jsonPatchOf, needsJsonPatch } from '../../model/jsonPatch.js';
import { checkKind, type Kind } from '../../model/kind.js';
import { holdsLargeInteger } from '../../model/largeIntegers.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { aFunction, anObject, checkOptions } from '../../model/options.js';
import { mayBeTrimmed } from '../../model/partialObjects.js';
import { afterMergePatch, differences, holdsNull, mergePatchOf, type Difference } from '../../model/patches.js';
import { isKubeObject } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Cluster } from '../cluster.js';
import { editOf, type Edit } from './recipe.js';
import type { SendRequest } from './requester.js';
import { writeRules, type WriteOptions } from './requestOptions.js';
import { rethrowAsConflictIfStale } from './staleSteps.js';
import { writeTargetOf } from './writes.js';

/**
 * A cluster's `edit` and `patchStatus`. Both send the resource version as a precondition, which also fails on an object
 * that was deleted and created again. A uid would not do: the `/status` of a custom resource ignores it.
 */
export function editMethods(send: SendRequest): Pick<Cluster, 'edit' | 'patchStatus'> {
  async function edit<O extends KubeObject>(
    kind: Kind,
    object: O,
    recipe: (draft: never) => unknown,
    options: WriteOptions = {},
  ): Promise<O> {
    const request = patchRequest('edit', kind, object, options);
    aFunction(recipe, 'edit: the recipe');
    const { changes, steps } = editOf(object, recipe);
    if (changes.length === 0) return object;

    const risky = changes.filter(
      ({ path, after }) => (steps || Array.isArray(after)) && mayBeTrimmed(object, path[0]!),
    );
    if (risky.length > 0) await checkNothingHidden(request, object, risky, options);
    return sendEdit(request, object, { changes, steps }, options);
  }

  function sendEdit<O extends KubeObject>(
    request: ResourceRequest,
    { metadata: { resourceVersion } }: O,
    { changes, steps }: Edit,
    options: WriteOptions,
  ): Promise<O> {
    const guard = { path: ['metadata', 'resourceVersion'], before: undefined, after: resourceVersion };
    if (!steps) return send({ ...request, patchType: 'merge', body: mergePatchOf([guard, ...changes]) }, options);
    const dryRun = (body: object) => send({ ...request, patchType: 'merge', body }, { ...options, dryRun: true });
    return send<O>({ ...request, patchType: 'json', body: [...jsonPatchOf([guard]), ...steps] }, options).catch(
      (error: unknown) => rethrowAsConflictIfStale(error, resourceVersion, dryRun),
    );
  }

  /**
   * Throws when the patch would overwrite data that `metadataOnly` or a `transform` left out of `object`. A patch
   * replaces a list whole, so appending to a filtered list would delete the items that were filtered out.
   */
  async function checkNothingHidden(
    { kind, namespace, name }: ResourceRequest,
    object: KubeObject,
    overwrites: readonly Difference[],
    options: WriteOptions,
  ): Promise<void> {
    const whole = await send<KubeObject>(
      { verb: 'get', kind, namespace, name },
      { ...options, keepManagedFields: true },
    );
    // A stale `object` cannot be compared with the server's. Its patch is about to fail with a conflict anyway.
    if (whole.metadata.resourceVersion !== object.metadata.resourceVersion) return;
    const hidden = overwrites.find(({ path, before }) => !deepEqual(valueAt(whole, path), before));
    if (hidden) {
      throw new TerminalError(
        `edit ${describeObject(object)}: this would overwrite what the watch left out of ${hidden.path.join('.')}; ` +
          'edit the whole object, from get',
      );
    }
  }

  async function patchStatus<O extends KubeObject>(
    kind: Kind,
    object: O,
    given: unknown,
    options: WriteOptions = {},
  ): Promise<O> {
    const request = { ...patchRequest('patchStatus', kind, object, options), subresource: 'status' };
    anObject(given, 'patchStatus: the status');
    const status = cloneJson(given);
    const before = valueAt(object, ['status']);
    const after = afterMergePatch(before, status);
    const trimmed = mayBeTrimmed(object, 'status');
    // A partial object cannot show that a field is already absent.
    if (!(trimmed && holdsNull(status)) && deepEqual(after, before ?? {})) return object;
    if (!trimmed && holdsLargeInteger(status)) {
      // It may have been copied from the object, so only what differs is sent.
      const changes = differences(before, after, ['status']);
      const sourcesAt = (path: readonly string[]) => itemsAt({ status: given }, path);
      const steps = changes.some(needsJsonPatch) ? jsonPatchOf(changes, sourcesAt) : undefined;
      return sendEdit(request, object, { changes, steps }, options);
    }
    const body = { metadata: { resourceVersion: object.metadata.resourceVersion }, status };
    return send({ ...request, patchType: 'merge', body }, options);
  }

  return { edit, patchStatus };
}

function patchRequest(where: string, kind: Kind, object: KubeObject, options: WriteOptions): ResourceRequest {
  checkKind(where, kind);
  checkOptions(where, options, writeRules);
  // With no version the server would take the write unguarded.
  if (!isKubeObject(object) || !object.metadata.resourceVersion) {
    throw new TypeError(`${where}: expected an object that was read from the cluster, with its resourceVersion`);
  }
  const { name, namespace } = writeTargetOf(where, kind, object);
  return { verb: 'patch', kind, namespace, name };
}
