import type { KubeObject } from '../../model/object.js';
import type { Applier } from '../applier.js';
import { isUnstoredChange, writeChildTo, type ObjectAddress } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { isAlteredFrom, noteAltered } from './alteredWrites.js';
import { isUpToDate, withManifestHash } from './drift.js';
import { isInvalid, takeOverFields } from './takeOverFields.js';

/** One apply of a child's manifest. */
export interface ManifestWrite {
  readonly applier: Applier;
  readonly address: ObjectAddress;
  /** What is hashed and checked for drift. It has its marks, but no hash yet. */
  readonly manifest: ChildBody;
  /** Adds the fields that are sent, but are outside the hash and the drift check. */
  readonly withUnchecked?: (body: ChildBody) => ChildBody;
  /** The object exists, and is not yet the applier's own child. */
  readonly isAdoption?: boolean;
}

/**
 * An apply checks the resource version of an object that exists, and ignores it when it creates one. With a version
 * that no object has, it therefore creates or conflicts, and cannot land on what another owner has just created.
 */
const NO_OBJECT_HAS_THIS_VERSION = '9223372036854775807';

/** Whether `object` needs no apply of `manifest`: it is up to date, or is what the server made of the last apply. */
export function isApplied({ target, fieldManager }: Applier, manifest: ChildBody, object: KubeObject): boolean {
  const wanted = withManifestHash(manifest);
  return isUpToDate(object, fieldManager, wanted) || isAlteredFrom(target, 'body', wanted, object);
}

/**
 * Applies a manifest with force over `current`, or creates the object, and gives it as the server has it. It rejects
 * with a conflict when the object is not `current` any more.
 */
export async function applyManifest(write: ManifestWrite, current: KubeObject | undefined): Promise<KubeObject> {
  const { applier, address, manifest, withUnchecked = (body) => body } = write;
  const { fieldManager, target, dryRun } = applier;
  const wanted = withManifestHash(manifest);
  const sent = withUnchecked(wanted);
  const applyTo = (object: KubeObject | undefined) => {
    const resourceVersion = object?.metadata.resourceVersion ?? NO_OBJECT_HAS_THIS_VERSION;
    return writeChildTo(address, {
      verb: 'patch',
      patchType: 'apply',
      query: { fieldManager, force: 'true' },
      body: { ...sent, metadata: { ...sent.metadata, resourceVersion } },
    });
  };

  const result = await applyTo(current).catch(async (error: unknown) => {
    if (!current || !isInvalid(error)) throw error;
    return takeOverFields(address, fieldManager, sent, current, error, applyTo);
  });
  const stored = !dryRun && !isUnstoredChange(current, result);
  if (stored && !isUpToDate(result, fieldManager, wanted)) noteAltered(target, 'body', wanted, result);
  return result;
}
