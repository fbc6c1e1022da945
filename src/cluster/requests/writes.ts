import { isRecord } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { manifest, type ManifestBody } from '../../model/manifest.js';
import type { KubeObject } from '../../model/object.js';
import { aBoolean, aName, anObject, checkOptions, required } from '../../model/options.js';
import { aPathSegment } from '../../model/paths.js';
import { isKubeObject, refOf, type Ref } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import type { Cluster } from '../cluster.js';
import { checkNoNamespace } from './address.js';
import type { SendRequest } from './requester.js';
import {
  deleteRules,
  writeRules,
  type ApplyOptions,
  type DeleteOptions,
  type PatchOptions,
  type WriteOptions,
} from './requestOptions.js';
import { provesGone } from './writeReport.js';

/** A cluster's `create`, `apply`, `patch` and `delete`. */
export function writeMethods(send: SendRequest): Pick<Cluster, 'create' | 'apply' | 'patch' | 'delete'> {
  async function create<T extends KubeObject>(
    kind: Kind<T>,
    object: ManifestBody<T>,
    options: WriteOptions = {},
  ): Promise<T> {
    checkOptions('create', options, writeRules);
    const body = manifest(kind, object);
    const { name, namespace } = body.metadata;
    if (name) aPathSegment(name, `create ${kind.kind}: the name`);
    return send({ verb: 'create', kind, namespace, body }, options);
  }

  async function apply<T extends KubeObject>(
    kind: Kind<T>,
    object: ManifestBody<T>,
    options: ApplyOptions,
  ): Promise<T> {
    checkOptions('apply', options, { ...writeRules, fieldManager: required(aName), force: aBoolean });
    const body = manifest(kind, object);
    const { name, namespace } = body.metadata;
    if (!name)
      throw new TypeError(`apply ${kind.kind}: the object needs metadata.name; only create takes generateName`);
    checkNoNamespace(`apply ${kind.kind}`, kind, namespace);
    const query = options.force ? { force: 'true' } : {};
    return send({ verb: 'patch', patchType: 'apply', kind, namespace, name, body, query }, options);
  }

  async function patch<T extends KubeObject>(
    kind: Kind<T>,
    ref: Ref | KubeObject,
    given: unknown,
    options: PatchOptions = {},
  ): Promise<T> {
    checkOptions('patch', options, { ...writeRules, strategic: aBoolean });
    const { name, namespace, uid } = writeTargetOf('patch', kind, ref);
    const content = guardedPatch(given, uid, options.strategic);
    return send({ verb: 'patch', kind, namespace, name, ...content }, options);
  }

  async function remove(kind: Kind, ref: Ref | KubeObject, options: DeleteOptions = {}): Promise<boolean> {
    checkOptions('delete', options, deleteRules);
    const { name, namespace, uid } = writeTargetOf('delete', kind, ref);
    const body = { ...deleteBodyOf(options), ...(uid && { preconditions: { uid } }) };
    try {
      await send({ verb: 'delete', kind, namespace, name, body }, options);
      return true;
    } catch (error) {
      if (provesGone(error, body)) return false;
      throw error;
    }
  }

  return { create, apply, patch, delete: remove };
}

/** The body of a delete. Without a propagation policy, the server orphans the pods of a Job or a ReplicationController. */
export function deleteBodyOf({ propagation = 'Background' }: DeleteOptions): object {
  return { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: propagation };
}

/** Where a write goes and, when it is given an object, the uid that guards it. */
export function writeTargetOf(where: string, kind: Kind, target: Ref | KubeObject): Ref & { readonly uid?: string } {
  if (!isKubeObject(target)) return refOf(target);
  if (target.kind !== undefined && kind?.kind !== undefined && target.kind !== kind.kind) {
    throw new TypeError(`${where}: expected a ${kind.kind}, but the object's kind is ${target.kind}`);
  }
  return { ...refOf(target), uid: target.metadata.uid };
}

/**
 * Adds `uid` to the patch as a precondition. `metadata.uid` is immutable, so the server refuses the patch when the
 * object was deleted and created again.
 */
export function guardedPatch(
  patch: unknown,
  uid: string | undefined,
  strategic = false,
): Pick<ResourceRequest, 'patchType' | 'body'> {
  if (Array.isArray(patch)) {
    if (strategic) throw new TypeError('patch: option "strategic" is for a merge patch, not a JSON patch');
    return { patchType: 'json', body: uid ? [{ op: 'test', path: '/metadata/uid', value: uid }, ...patch] : patch };
  }
  if (!isRecord(patch)) throw new TypeError('patch: expected a merge patch (an object) or a JSON patch (an array)');
  anObject(patch, 'patch: a merge patch');
  const body = uid ? { ...patch, metadata: { ...(patch.metadata as object | undefined), uid } } : patch;
  return { patchType: strategic ? 'strategic' : 'merge', body };
}
