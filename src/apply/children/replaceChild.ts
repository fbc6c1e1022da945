import { scopeOf, withScope } from '../../cluster/writeScope.js';
import { ApiError, isAlreadyExists } from '../../model/errors/apiError.js';
import { describeObject, type KubeObject } from '../../model/object.js';
import type { Service } from '../../kinds/index.js';
import type { Applier } from '../applier.js';
import { conflictAt, withoutManagedFields, withPrefix, writeTo, type ObjectAddress } from '../objectRequests.js';
import type { ChildBody } from '../resources.js';
import { noteCarried } from './carriedValues.js';
import { deleteVersion, isDeletable } from './deleteChildren.js';
import { checkedManifestOf, handedValuesIn, withHandedValues } from './handedOver.js';
import { readUnchangedOwner } from './liveOwner.js';
import type { ManifestChild } from './wantedChild.js';

/**
 * The first step of a replacement: deletes `live`, whose update has failed with `failure`. The next apply that finds
 * the child missing takes the second, so a crash in between loses nothing.
 *
 * | guard | what it prevents |
 * |---|---|
 * | the slot asks, and the child is proven ours and not retained | deleting what was meant to stay |
 * | the server refused the content | deleting because of an outage or a missing RBAC rule |
 * | a dry run of the create fails only because the name is taken | deleting what cannot be made again |
 * | `when` agrees | deleting at a bad moment |
 * | a live read shows the owner unchanged | going back to an old spec |
 *
 * It rejects with `failure` at the first three, and with a conflict at the last. When `when` disagrees, it gives the
 * reason why the slot waits.
 */
export async function deleteToReplace(
  applier: Applier,
  address: ObjectAddress,
  child: ManifestChild,
  live: KubeObject,
  failure: unknown,
): Promise<'deleted' | { readonly waitsBecause: string }> {
  const { replace } = child.policy;
  if (!replace || !isRefusalOfContent(failure) || !isDeletable(applier, live)) throw failure;
  const values = handedValuesIn(live, child);
  const successor = withHandedValues(checkedManifestOf(applier, child), child, values);
  await checkCreatable(applier, address, withoutHeldAddresses(successor, live), failure);

  const why = `the server refuses to change ${refusedFieldsOf(failure)}`;
  const { propagation = 'Background', when = () => true } = replace;
  const isAllowed: unknown = when(withoutManagedFields(live), failure);
  if (typeof isAllowed === 'object' && isAllowed !== null && 'then' in isAllowed) {
    throw new TypeError(`"replace.${child.slot}.when" must give true or false, not a Promise`);
  }
  if (!isAllowed) return { waitsBecause: `"when" does not allow replacing ${describeObject(live)} yet, and ${why}` };

  const owner = await readUnchangedOwner(applier);
  if (child.handedOver.length > 0) await noteCarried(applier, child, owner, values);
  if (!applier.dryRun) {
    const logger = scopeOf(applier.signal)?.logger ?? applier.cluster.logger;
    logger.warn({ cluster: applier.target.name, propagation }, `replacing ${describeObject(live)}, because ${why}`);
  }
  const recheck = async () => void (await readUnchangedOwner(applier));
  await withScope({ recheck }, () => deleteVersion(address, live, propagation));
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

/** The server looks at the name last, so `AlreadyExists` means that validation and admission have accepted `body`. */
async function checkCreatable(applier: Applier, address: ObjectAddress, body: ChildBody, refusal: ApiError) {
  const query = { fieldManager: applier.fieldManager };
  try {
    await writeTo({ ...address, dryRun: true }, { verb: 'create', query, body });
  } catch (error) {
    if (isAlreadyExists(error)) return;
    if (!isRefusalOfContent(error)) throw error;
    throw withPrefix(refusal, `Not replaced, because a new one would be refused too (${error.status?.message})`);
  }
  throw conflictAt(address, `${describeObject(body)} has gone meanwhile`);
}

/** A dry run would refuse a Service the node ports and the IP addresses that its predecessor still holds. */
function withoutHeldAddresses(body: ChildBody, live: KubeObject): ChildBody {
  if (body.apiVersion !== 'v1' || body.kind !== 'Service') return body;
  const [wanted, held] = [body, live].map((service) => (service as Partial<Service>).spec ?? {});
  const heldPorts = [held!.healthCheckNodePort, ...(held!.ports ?? []).map(({ nodePort }) => nodePort)];
  const unlessHeld = (port?: number) => (heldPorts.includes(port) ? undefined : port);
  const address = wanted!.clusterIP ?? wanted!.clusterIPs?.[0];
  const spec = {
    ...wanted,
    ports: wanted!.ports?.map((port) => ({ ...port, nodePort: unlessHeld(port.nodePort) })),
    healthCheckNodePort: unlessHeld(wanted!.healthCheckNodePort),
    ...(address !== 'None' && address === held!.clusterIP && { clusterIP: undefined, clusterIPs: undefined }),
  };
  return { ...body, spec };
}

/** The server's own message can quote a whole pod template, with the values of its variables. */
function refusedFieldsOf({ status }: ApiError): string {
  const fields = new Set(status?.details?.causes?.flatMap(({ field }) => field || []));
  return fields.size > 0 ? [...fields].join(', ') : `it: ${status?.message}`;
}
