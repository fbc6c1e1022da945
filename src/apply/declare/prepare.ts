import { cloneJson, getField, isRecord, setField, valueAt } from '../../model/json.js';
import { partsIn } from '../../model/jsonParts.js';
import { groupKindOf, type Kind } from '../../model/kind.js';
import { CARRIED_ANNOTATION_PREFIX, withoutCarriedValues } from '../../model/markKeys.js';
import { describeObject, type KubeObject, type Labels } from '../../model/object.js';
import { anObject, listOf } from '../../model/options.js';
import { localKeyOf } from '../../model/ref.js';
import { isSecret, withSecretDataEncoded } from '../children/secretData.js';
import {
  asPrepared,
  type ChildBody,
  type Prepared,
  type Resources,
  type ResourceSet,
  type Slots,
} from '../resources.js';
import { asCreateOnce, isCreateOnce } from './createOnce.js';
import { asHandedOver, handedOverPathsOf } from './handOver.js';
import { asKept, isKept } from './keep.js';
import { policyOf, type SlotPolicy } from './slotPolicy.js';

/** Metadata that the server sets. A manifest made from an object that was read has it, and must not send it. */
const SERVER_SET = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
]);

/** {@link ResourceSet.prepare}. */
export function prepare<O extends KubeObject, S extends Slots>(
  set: ResourceSet<O, S>,
  owner: O,
  children: unknown,
): Resources<O, S, Prepared> {
  checkOwner('prepare', set.ownerKind, owner);
  anObject(children, 'prepare: children');
  const given = children as Readonly<Record<string, readonly unknown[]>>;
  const extra = Object.keys(given).find((slot) => !Object.hasOwn(set.slots, slot));
  if (extra !== undefined) {
    throw new TypeError(`prepare: slot "${extra}" is not declared; the slots are ${Object.keys(set.slots).join(', ')}`);
  }

  const identities = new Set<string>();
  const slots = Object.entries(set.slots).map(([slot, kind]) => {
    const items = getField(given, slot);
    listOf(anObject)(items, `prepare: slot "${slot}"`);
    const prepared = items!.map((item) => {
      const body = childBodyOf(kind, slot, owner, (isCreateOnce(item) ? item.manifest : item) as ChildBody);
      dropCarriedValues(body, owner);
      const identity = identityOf(body);
      if (identities.has(identity)) throw new TypeError(`prepare: ${describeObject(body)} is given twice`);
      identities.add(identity);
      return preparedItemOf(item, body, slot, policyOf(set, slot));
    });
    return [slot, prepared] as const;
  });
  return asPrepared(set, owner, Object.fromEntries(slots));
}

/** Identifies a child in its cluster: `Deployment.apps/namespace/name`. The mark `rxkube/child` stores this form. */
export function identityOf(child: Pick<ChildBody, 'apiVersion' | 'kind' | 'metadata'>): string {
  return `${groupKindOf(child)}/${localKeyOf(child.metadata)}`;
}

/** Throws unless `owner` is an object of `kind` that was read from a cluster. */
export function checkOwner(where: string, kind: Kind, owner: KubeObject): void {
  const metadata = (owner as Partial<KubeObject> | undefined)?.metadata;
  if (!metadata?.uid || !metadata.name || (kind.namespaced && !metadata.namespace)) {
    throw new TypeError(`${where}: expected a ${kind.kind} that was read from a cluster, with its name and uid`);
  }
  if (owner.kind !== kind.kind) throw new TypeError(`${where}: expected a ${kind.kind}, not ${describeObject(owner)}`);
}

/** Throws for a Job that a slot comes after and that deletes itself: it would be created, and run, again. */
export function checkGateStays(body: ChildBody, slot: string, { isGate }: SlotPolicy, where: string): void {
  if (!isGate || groupKindOf(body) !== 'Job.batch' || valueAt(body, ['spec', 'ttlSecondsAfterFinished']) == null)
    return;
  throw new TypeError(
    `${where}: ${describeObject(body)} in slot "${slot}" cannot have ttlSecondsAfterFinished, ` +
      'because a slot comes after it: once deleted, it would run again',
  );
}

/**
 * Manifests often copy their owner's annotations, also into a pod template. One that the owner has only during a
 * replacement would change that template twice, and so replace the child for ever.
 */
function dropCarriedValues(body: ChildBody, { metadata: { annotations } }: KubeObject): void {
  if (!Object.keys(annotations ?? {}).some((key) => key.startsWith(CARRIED_ANNOTATION_PREFIX))) return;
  for (const { value } of [...partsIn(body)]) {
    if (isRecord(value) && isRecord(value.annotations))
      value.annotations = withoutCarriedValues(value.annotations as Labels);
  }
}

/** `body` with what `createOnce`, `keep` or `handOver` said about `item`. */
function preparedItemOf(item: unknown, body: ChildBody, slot: string, policy: SlotPolicy): object {
  if (isKept(item)) return asKept(body);
  checkGateStays(body, slot, policy, 'prepare');
  if (isCreateOnce(item)) return asCreateOnce(body, item.generate);
  const paths = handedOverPathsOf(item);
  if (policy.replace && isSecret(body) && paths.some(([field]) => field === 'data')) {
    throw new TypeError(
      `prepare: ${describeObject(body)} in slot "${slot}" cannot hand over its data, ` +
        'because a replacement would note the values on the owner',
    );
  }
  return paths.length > 0 ? asHandedOver(body, paths) : body;
}

function childBodyOf(kind: Kind, slot: string, owner: KubeObject, item: ChildBody): ChildBody {
  if (item.kind !== kind.kind || item.apiVersion !== kind.apiVersion) {
    throw new TypeError(
      `prepare: slot "${slot}" takes manifests of ${kind.apiVersion} ${kind.kind}, not of ${item.apiVersion} ${item.kind}`,
    );
  }
  if (!isRecord(item.metadata) || typeof item.metadata.name !== 'string' || !item.metadata.name) {
    throw new TypeError(`prepare: a ${kind.kind} in slot "${slot}" needs metadata.name, by which later runs find it`);
  }
  const refuse = (reason: string) => new TypeError(`prepare: ${describeObject(item)} ${reason}`);
  if (!kind.namespaced && item.metadata.namespace) throw refuse('is cluster-scoped, and cannot have a namespace');
  const namespace = kind.namespaced ? item.metadata.namespace || owner.metadata.namespace : undefined;
  if (kind.namespaced && !namespace) throw refuse('needs a namespace, because its owner has none');
  const references = isKept(item) ? [] : item.metadata.ownerReferences;
  if (references?.some(({ controller, uid }) => controller && uid !== owner.metadata.uid)) {
    throw refuse('names another controller in metadata.ownerReferences');
  }

  const metadata: Record<string, unknown> = {};
  for (const [field, value] of Object.entries(cloneJson({ ...item.metadata }))) {
    if (!SERVER_SET.has(field) && field !== 'namespace' && value !== null) setField(metadata, field, value);
  }
  if (namespace) metadata.namespace = namespace;
  return withSecretDataEncoded(Object.assign(cloneJson(item), { metadata }));
}
