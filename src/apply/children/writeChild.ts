import { isAlreadyExists, isConflict } from '../../model/errors/apiError.js';
import { cloneJson, deepEqual } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { anObject } from '../../model/options.js';
import type { CreateOnce } from '../createOnce.js';
import { isAlteredFrom, noteAltered } from '../drift/altered.js';
import { isUpToDate, withManifestHash } from '../drift/drift.js';
import { isInvalid, takeOverFields } from '../drift/takeOverFields.js';
import { inContext, onFreshVersion, readLive, sendTo, type ObjectAddress } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { childAddress, type ResourcesCall } from '../resourcesCall.js';
import type { OwnerChecks } from './liveOwner.js';
import { marked, marksOf, referenceOf, standingOf, type Standing } from './marks.js';
import { OwnershipError } from './ownershipError.js';
import { dataOf, isSecret, withSecretDataEncoded } from './secretData.js';

/** One child to bring about. */
export interface ChildWrite {
  readonly call: ResourcesCall;
  readonly ownerChecks: OwnerChecks;
  readonly kind: Kind;
  readonly body: ChildBody;
  /** The object as a cache or a list has it. That may be stale, and knows only marked objects. */
  readonly known: KubeObject | undefined;
  /** The cache does not cover the child's namespace, so `known` says nothing. */
  readonly uncached: boolean;
}

/**
 * An apply checks the resource version of an object that exists, and ignores it when it creates one. With a version
 * that no object has, it therefore creates or conflicts, and cannot land on what another owner has just created.
 */
const NO_OBJECT_HAS_THIS_VERSION = '9223372036854775807';

/**
 * Applies a child with force, unless it is up to date, and gives the object as the server has it.
 *
 * | the object is | result |
 * |---|---|
 * | missing | created |
 * | ours | applied if it differs |
 * | stray or unowned | adopted, if the owner is still there |
 * | foreign | an `OwnershipError` |
 *
 * Each write is guarded by the version that was judged, so the verdict cannot be out of date.
 */
export async function applyChild(write: ChildWrite): Promise<KubeObject> {
  const { call, ownerChecks, kind, body, known, uncached } = write;
  const address = childAddress(call, kind, body);
  const wanted = withManifestHash(marked(call, body));
  const start = uncached || (known && standingOf(call, known).type !== 'ours') ? await readLive(address) : known;
  const applyTo = (current: KubeObject | undefined) => {
    const resourceVersion = current?.metadata.resourceVersion ?? NO_OBJECT_HAS_THIS_VERSION;
    return sendChild(address, {
      verb: 'patch',
      patchType: 'apply',
      query: { fieldManager: call.fieldManager, force: 'true' },
      body: { ...wanted, metadata: { ...wanted.metadata, resourceVersion } },
    });
  };

  return onFreshVersion(address, start, async (current) => {
    if (!current) await beforeCreating(write);
    else if (judge(call, current) !== 'ours') await ownerChecks.beforeAdopting();
    else if (isUpToDate(current, call.fieldManager, wanted)) return current;
    else if (isAlteredFrom(call.target, 'body', wanted, current)) return current;

    const result = await applyTo(current).catch(async (error: unknown) => {
      if (!current || !isInvalid(error)) throw error;
      return applyTo(await takeOverFields(address, call.fieldManager, wanted, current, error));
    });
    if (!isUpToDate(result, call.fieldManager, wanted)) noteAltered(call.target, 'body', wanted, result);
    return result;
  });
}

/**
 * Creates a child if it is missing, and gives the object as the server has it. The server refuses to create an object
 * twice, which settles every race.
 *
 * | the object is | result |
 * |---|---|
 * | missing | created |
 * | ours or unowned | left as it is |
 * | stray | marked again, with its content untouched |
 * | foreign | an `OwnershipError` |
 */
export async function createChildOnce(
  write: ChildWrite,
  generate: CreateOnce<KubeObject>['generate'],
): Promise<KubeObject> {
  const { call, ownerChecks, kind, body, known } = write;
  const address = childAddress(call, kind, body);
  const query = { fieldManager: call.fieldManager };
  const start = known && standingOf(call, known).type === 'ours' ? known : await readLive(address);

  const attempt = async (current: KubeObject | undefined): Promise<KubeObject> => {
    if (!current) {
      await beforeCreating(write);
      const whole = withContent(body, await generate());
      return sendChild(address, { verb: 'create', query, body: marked(call, whole) });
    }
    if (judge(call, current) !== 'stray') return current;
    await ownerChecks.beforeAdopting();
    return sendChild(address, { verb: 'patch', patchType: 'merge', query, body: marksPatch(call, current) });
  };
  return onFreshVersion(address, start, attempt, (error) => isAlreadyExists(error) || isConflict(error));
}

function judge(call: ResourcesCall, object: KubeObject): Exclude<Standing['type'], 'foreign'> {
  const standing = standingOf(call, object);
  if (object.metadata.uid === call.owner.metadata.uid) {
    throw new OwnershipError(`${describeObject(object)} cannot be a child of itself`);
  }
  if (standing.type !== 'foreign') return standing.type;
  throw new OwnershipError(
    `${describeObject(object)} on cluster "${call.target.name}" belongs to ${standing.holder}, ` +
      `so ${describeObject(call.owner)} cannot have it`,
  );
}

async function beforeCreating({ call, ownerChecks, body }: ChildWrite): Promise<void> {
  if (!referenceOf(call, body)) await ownerChecks.beforeCreating();
}

function withContent(base: ChildBody, content: object): ChildBody {
  anObject(content, `createOnce: what was generated for ${describeObject(base)}`);
  const { apiVersion, kind, metadata } = base;
  const generated = withSecretDataEncoded({ ...cloneJson(content), apiVersion, kind, metadata });
  // The `stringData` of both is in `data` by now, so replacing that field would lose the keys of the base.
  const merged = isSecret(base) && { data: { ...dataOf(base), ...dataOf(generated) } };
  return { ...base, ...generated, ...merged };
}

function marksPatch(call: ResourcesCall, object: KubeObject): object {
  const { labels, annotations } = marksOf(call, object);
  const { resourceVersion, ownerReferences } = marked(call, object).metadata;
  return {
    metadata: {
      resourceVersion,
      labels,
      annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, value ?? null])),
      ...(!deepEqual(ownerReferences, object.metadata.ownerReferences) && { ownerReferences: ownerReferences ?? null }),
    },
  };
}

async function sendChild(address: ObjectAddress, request: Parameters<typeof sendTo>[1]): Promise<KubeObject> {
  try {
    return await sendTo(address, request);
  } catch (error) {
    throw inContext(error, `Could not write ${describeObject({ kind: address.kind.kind, metadata: address })}`);
  }
}
