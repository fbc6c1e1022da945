import { withScope } from '../../cluster/writeScope.js';
import { isAlreadyExists, isConflict } from '../../model/errors/apiError.js';
import { cloneJson, deepEqual, getField } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import { OWNER_UID_LABEL } from '../../model/markKeys.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import { anObject } from '../../model/options.js';
import type { CreateOnce } from '../createOnce.js';
import { applyManifest, isApplied } from '../drift/applyManifest.js';
import { retryWhenStale, readLive, writeChildTo } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { childAddress, type Applier } from '../applier.js';
import { ownerChecksOf, type OwnerChecks } from './liveOwner.js';
import { marked, marksOf, referenceOf } from './marks.js';
import { isOwnChild, OwnershipError, standingOf, type Standing } from './ownership.js';
import { dataOf, isSecret, withSecretDataEncoded } from './secretData.js';

/** One child to create or apply. */
export interface ChildWrite {
  readonly applier: Applier;
  readonly ownerChecks: OwnerChecks;
  readonly kind: Kind;
  readonly body: ChildBody;
  /** The object as a cache or a list has it. It may be stale, and is missing for an object without our labels. */
  readonly known: KubeObject | undefined;
  /** The cache does not cover the child's namespace, so the child may exist although `known` is missing. */
  readonly uncached: boolean;
}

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
 * Each write carries the resource version whose marks were read, so it conflicts if the object has changed hands since.
 */
export async function applyChild(write: ChildWrite): Promise<KubeObject> {
  const { applier, kind, body, known, uncached } = write;
  const address = childAddress(applier, kind, body);
  const manifest = marked(applier, body);
  const start = uncached || (known && standingOf(applier, known).type !== 'ours') ? await readLive(address) : known;

  return retryWhenStale(address, start, async (current) => {
    const apply = (isAdoption: boolean) => applyManifest({ applier, address, manifest, isAdoption }, current);
    if (!current) return creating(write, () => apply(false));
    if (standingUnlessForeign(applier, current) !== 'ours') return adopting(write, () => apply(true));
    return isApplied(applier, manifest, current) ? current : apply(false);
  });
}

/**
 * Creates a child if it is missing, and gives the object as the server has it. The server refuses to create an object
 * twice, so of two writers that race, the second reads what the first created.
 *
 * | the object is | result |
 * |---|---|
 * | missing | created |
 * | ours or unowned | left as it is |
 * | stray, or restored in a target | marked again, with its content untouched |
 * | foreign | an `OwnershipError` |
 */
export async function createChildOnce(
  write: ChildWrite,
  generate: CreateOnce<KubeObject>['generate'],
): Promise<KubeObject> {
  const { applier, kind, body, known } = write;
  const address = childAddress(applier, kind, body);
  const query = { fieldManager: applier.fieldManager };
  const start = known && standingOf(applier, known).type === 'ours' ? known : await readLive(address);

  const attempt = async (current: KubeObject | undefined): Promise<KubeObject> => {
    if (!current) {
      return creating(write, async () => {
        const whole = withContent(body, await generate());
        return writeChildTo(address, { verb: 'create', query, body: marked(applier, whole) });
      });
    }
    const standing = standingUnlessForeign(applier, current);
    if (standing === 'ours' && !isOwnChild(applier, current)) {
      return writeChildTo(address, { verb: 'patch', patchType: 'apply', query, body: ownerLabelOf(current) });
    }
    if (standing !== 'stray') return current;
    const marks = marksPatch(applier, current);
    return adopting(write, () => writeChildTo(address, { verb: 'patch', patchType: 'merge', query, body: marks }));
  };
  return retryWhenStale(address, start, attempt, (error) => isAlreadyExists(error) || isConflict(error));
}

function standingUnlessForeign(applier: Applier, object: KubeObject): Exclude<Standing['type'], 'foreign'> {
  const standing = standingOf(applier, object);
  if (object.metadata.uid === applier.owner.metadata.uid) {
    throw new OwnershipError(`${describeObject(object)} cannot be a child of itself`);
  }
  if (standing.type !== 'foreign') return standing.type;
  throw new OwnershipError(
    `${describeObject(object)} on cluster "${applier.target.name}" belongs to ${standing.holder}, ` +
      `so ${describeObject(applier.owner)} cannot have it`,
  );
}

type Send = () => Promise<KubeObject>;

function creating(write: ChildWrite, send: Send): Promise<KubeObject> {
  return referenceOf(write.applier, write.body) ? send() : checked(write, 'beforeCreating', send);
}

function adopting(write: ChildWrite, send: Send): Promise<KubeObject> {
  return checked(write, 'beforeAdopting', send);
}

/** In a fight the write may wait for 30 s, so the owner is then read again. */
async function checked({ applier, ownerChecks }: ChildWrite, check: keyof OwnerChecks, send: Send) {
  await ownerChecks[check]();
  return withScope({ recheck: () => ownerChecksOf(applier)[check]() }, send);
}

function withContent(base: ChildBody, content: object): ChildBody {
  anObject(content, `createOnce: what was generated for ${describeObject(base)}`);
  const { apiVersion, kind, metadata } = base;
  const generated = withSecretDataEncoded({ ...cloneJson(content), apiVersion, kind, metadata });
  // The `stringData` of both is in `data` by now, so replacing that field would lose the keys of the base.
  const merged = isSecret(base) && { data: { ...dataOf(base), ...dataOf(generated) } };
  return { ...base, ...generated, ...merged };
}

function marksPatch(applier: Applier, object: KubeObject): object {
  const { labels, annotations } = marksOf(applier, object);
  const { resourceVersion, ownerReferences } = marked(applier, object).metadata;
  return {
    metadata: {
      resourceVersion,
      labels,
      annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, value ?? null])),
      ...(!deepEqual(ownerReferences, object.metadata.ownerReferences) && { ownerReferences: ownerReferences ?? null }),
    },
  };
}

/**
 * A manifest that changes nothing. Applying it puts our field manager into the `managedFields` of a restored child, which
 * can then be told from a mirrored copy. The uid keeps the apply from creating an empty object.
 */
function ownerLabelOf({ apiVersion, kind, metadata }: KubeObject): object {
  const { name, namespace, uid, resourceVersion } = metadata;
  const labels = { [OWNER_UID_LABEL]: getField(metadata.labels, OWNER_UID_LABEL) };
  return { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion, labels } };
}
