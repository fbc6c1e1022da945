import { TerminalError } from '../../model/errors/errors.js';
import { cloneJson, deepEqual, valueAt } from '../../model/json.js';
import { checkKind, type Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { aFunction, anObject, checkOptions } from '../../model/options.js';
import { holdsNull, isMerged, jsonPatchOf, mergePatchOf, type Difference } from '../../model/patches.js';
import { isKubeObject } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Cluster } from '../cluster.js';
import { mayBeTrimmed } from '../objects/wireObject.js';
import { changesOf } from './recipe.js';
import type { SendRequest } from './requester.js';
import { writeRules, type WriteOptions } from './requestOptions.js';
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
    const changes = changesOf(object, recipe);
    if (changes.length === 0) return object;

    // A merge patch takes a null for a removal, so only a JSON patch can set one.
    const setsNull = changes.some(({ after }) => holdsNull(after));
    const risky = changes.filter(
      ({ path, after }) => (setsNull || Array.isArray(after)) && mayBeTrimmed(object, path[0]!),
    );
    if (risky.length > 0) await checkNothingHidden(request, object, risky, options);
    const guard = { path: ['metadata', 'resourceVersion'], before: undefined, after: object.metadata.resourceVersion };
    return setsNull
      ? send({ ...request, patchType: 'json', body: jsonPatchOf([guard, ...changes]) }, options)
      : send({ ...request, patchType: 'merge', body: mergePatchOf([guard, ...changes]) }, options);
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
    const request = patchRequest('patchStatus', kind, object, options);
    anObject(given, 'patchStatus: the status');
    const status = cloneJson(given);
    // A partial object cannot show that a field is already absent.
    const unknowable = mayBeTrimmed(object, 'status') && holdsNull(status);
    if (!unknowable && isMerged(status, valueAt(object, ['status']) ?? {})) return object;
    const body = { metadata: { resourceVersion: object.metadata.resourceVersion }, status };
    return send({ ...request, subresource: 'status', patchType: 'merge', body }, options);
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
