import { scopeOf, withScope } from '../../cluster/writeScope.js';
import { ApiError, isAlreadyExists } from '../../model/errors/apiError.js';
import { valueAt } from '../../model/json.js';
import { groupKindOf } from '../../model/kind.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import type { Replacement } from '../declare/slotPolicy.js';
import { tryManifest, type ManifestWrite } from '../drift/applyManifest.js';
import { conflictAt, withoutManagedFields, withPrefix, writeTo } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { noteCarried } from './carriedValues.js';
import { deleteVersion } from './deleteChildren.js';
import { handedValuesIn } from './handedOver.js';
import { withoutHeldAddresses } from './heldAddresses.js';
import { readUnchangedOwner } from './liveOwner.js';
import { isRetained } from './marks.js';
import { isOwnChild } from './ownership.js';
import type { ManifestChild } from './wantedChild.js';

/**
 * The first step of a replacement: deletes `live`, for which `write` has failed with `failure`. The next apply that finds
 * the child missing takes the second, so a crash in between loses nothing.
 *
 * | guard | what it prevents |
 * |---|---|
 * | the slot asks, and the server refused the content | deleting because of an outage or a missing RBAC rule |
 * | the child is proven ours, is not retained, and takes no claims with it | deleting what was meant to stay |
 * | a dry run of the create fails only because the name is taken | deleting what cannot be made again |
 * | a dry run of the apply is refused again | deleting because of a refusal that has passed |
 * | `when` agrees | deleting at a bad moment |
 * | a live read shows the owner unchanged | going back to an old spec |
 *
 * It rejects with `failure` at the first four, and with a conflict at the last. When `when` disagrees, it gives the
 * reason why the slot waits.
 */
export async function deleteToReplace(
  write: ManifestWrite,
  child: ManifestChild,
  live: KubeObject,
  failure: unknown,
): Promise<'deleted' | { readonly waitsBecause: string }> {
  const { applier, address } = write;
  const { replace } = child.policy;
  if (!replace || !isRefusalOfContent(failure)) throw failure;
  const obstacle = whyItMustStay(write, replace, live) ?? (await whyNotCreatable(write, live));
  if (obstacle) throw withPrefix(failure, `Not replaced, because ${obstacle}`);
  if (!(await refusalIn(tryManifest(write, live)))) throw failure;

  const why = `the server refuses to change ${refusedFieldsOf(failure)}`;
  const { propagation = 'Background', when = () => true } = replace;
  const isAllowed: unknown = when(withoutManagedFields(live), failure);
  if (typeof isAllowed === 'object' && isAllowed !== null && 'then' in isAllowed) {
    throw new TypeError(`"replace.${child.slot}.when" must give true or false, not a Promise`);
  }
  if (!isAllowed) return { waitsBecause: `"when" does not allow replacing ${describeObject(live)} yet, and ${why}` };

  const owner = await readUnchangedOwner(applier);
  if (child.handedOver.length > 0) await noteCarried(applier, child, owner, handedValuesIn(live, child));
  const recheck = async () => void (await readUnchangedOwner(applier));
  await withScope({ recheck }, () => deleteVersion(address, live, propagation));
  if (applier.dryRun) return { waitsBecause: `${describeObject(live)} would be replaced, because ${why}` };
  const logger = scopeOf(applier.signal)?.logger ?? applier.cluster.logger;
  logger.warn({ cluster: applier.target.name, propagation }, `replacing ${describeObject(live)}, because ${why}`);
  return 'deleted';
}

/**
 * The words for an immutable field differ from kind to kind, and a webhook or a CEL rule has its own. So any refusal by
 * validation or admission counts. Only the authorizer's has fixed words.
 */
function isRefusalOfContent(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  if (error.code === 403) return !!error.status && !/ cannot patch resource "/.test(error.status.message ?? '');
  return error.code === 422 || (error.code === 400 && !!error.status);
}

/** Any other failure is no verdict on the content, and rejects. */
function refusalIn(dryRun: Promise<unknown>): Promise<ApiError | undefined> {
  return dryRun.then(
    () => undefined,
    (error: unknown) => (isRefusalOfContent(error) ? error : Promise.reject(error)),
  );
}

function whyItMustStay(
  { applier }: ManifestWrite,
  replace: Replacement<KubeObject>,
  live: KubeObject,
): string | undefined {
  if (!isOwnChild(applier, live)) return "it is not yet this owner's child, so delete it by hand";
  if (isRetained(live)) return 'it is still retained';
  const policy = valueAt(live, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']);
  const takesClaims =
    groupKindOf(live) === 'StatefulSet.apps' && policy === 'Delete' && replace.propagation !== 'Orphan';
  return takesClaims && !replace.when
    ? 'its claims would go with it, which needs "when" or the propagation Orphan'
    : undefined;
}

/** The server looks at the name last, so `AlreadyExists` means that validation and admission have accepted the body. */
async function whyNotCreatable(write: ManifestWrite, live: KubeObject): Promise<string | undefined> {
  const { applier, address } = write;
  const query = { fieldManager: applier.fieldManager };
  let body: ChildBody | undefined = write.withUnchecked(write.manifest);
  for (;;) {
    const dryRun = writeTo({ ...address, dryRun: true }, { verb: 'create', query, body }).then(
      () => Promise.reject(conflictAt(address, `${describeObject(live)} has gone meanwhile`)),
      (error: unknown) => (isAlreadyExists(error) ? undefined : Promise.reject(error)),
    );
    const refusal = await refusalIn(dryRun);
    if (!refusal) return undefined;
    body = withoutHeldAddresses(body, live, refusal);
    if (!body) return `a new one would be refused too (${refusal.status?.message})`;
  }
}

/** The server's own message can quote a whole pod template, with the values of its variables. */
function refusedFieldsOf({ status }: ApiError): string {
  const fields = new Set(status?.details?.causes?.flatMap(({ field }) => field || []));
  return fields.size > 0 ? [...fields].join(', ') : `it: ${status?.message}`;
}
