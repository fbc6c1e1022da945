import { getField, isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import { DEEPEST_DIFFERENCE } from '../../model/patches.js';
import type { ChildBody } from '../resources.js';
import { hasSubfields, rootOf, viewInside, type FieldView } from './fieldOwnership.js';
import { describePath, type FieldSetPath } from './fieldPaths.js';
import { itemKeysOf, manifestKeyFinder, keyFinder } from './itemKeys.js';

/** The Deployment controller counts rollouts here, and sets it again whenever it is changed. */
const REVISION_ANNOTATION = 'deployment.kubernetes.io/revision';

/**
 * `wanted` without the fields that it leaves to the other writers of `object`. They are neither sent nor checked for
 * drift, since a forced apply would start a fight over them. They stay in the hash, which so depends on the manifest alone.
 *
 * - An empty atomic list or map that another manager has filled, such as the `rules` of an aggregated ClusterRole. One
 *   that `fieldManager` still owns is sent, and so emptied. So are those of {@link listsThatDeny}.
 * - The revision in a copy of a Deployment, once its controller has counted on.
 *
 * `isNewManifest` says that the manifest has changed since its last apply, or that it adopts `object`.
 */
export function withoutFieldsLeftToOthers(
  wanted: ChildBody,
  object: KubeObject,
  fieldManager: string,
  isNewManifest: boolean,
): ChildBody {
  const root = rootOf(object, fieldManager, withoutStaleRevision(wanted, object));
  return withoutFilled(root, [], listsThatDeny(wanted, root, isNewManifest)) as ChildBody;
}

/**
 * The lists that deny access when they are empty, and are therefore sent although another manager has filled them. Only a
 * new manifest empties those of RBAC, so that there is no fight with a controller that fills them.
 */
function listsThatDeny(wanted: ChildBody, { theirs }: FieldView, isNewManifest: boolean): string[] {
  const { apiVersion, kind } = wanted;
  if (apiVersion === 'networking.k8s.io/v1' && kind === 'NetworkPolicy') return ['spec.ingress', 'spec.egress'];
  if (apiVersion !== 'rbac.authorization.k8s.io/v1' || !isNewManifest) return [];
  const isAggregated = wanted.aggregationRule || theirs.some((set) => Object.hasOwn(set, 'f:aggregationRule'));
  return isAggregated ? [] : ['rules', 'subjects'];
}

function withoutStaleRevision(wanted: ChildBody, object: KubeObject): ChildBody {
  const { [REVISION_ANNOTATION]: copied, ...annotations } = wanted.metadata.annotations ?? {};
  const live = getField(object.metadata.annotations, REVISION_ANNOTATION);
  const isStale = wanted.kind === 'Deployment' && copied !== undefined && live !== undefined && copied !== live;
  return isStale ? { ...wanted, metadata: { ...wanted.metadata, annotations } } : wanted;
}

/** The wanted value without what others have filled, or `undefined` when nothing else was in it. */
function withoutFilled(view: FieldView, path: FieldSetPath, sent: readonly string[]): unknown {
  const { wanted, live, theirs } = view;
  if (theirs.length === 0 || path.length >= DEEPEST_DIFFERENCE) return wanted;
  if (!theirs.some(hasSubfields)) return isFilled(view) && !sent.includes(describePath(path)) ? undefined : wanted;
  if (Array.isArray(wanted) && Array.isArray(live)) {
    const keys = theirs.flatMap(itemKeysOf);
    const [liveKeyOf, wantedKeyOf] = [keyFinder(keys), manifestKeyFinder(keys)];
    const liveItems = new Map(live.map((item: unknown) => [liveKeyOf(item), item]));
    return wanted.map((item: unknown) => {
      const key = wantedKeyOf(item);
      if (!key) return item;
      return withoutFilled(viewInside(view, key.text, item, liveItems.get(key)), [...path, key.text], sent) ?? item;
    });
  }
  if (!isRecord(wanted) || !isRecord(live) || isEmpty(wanted)) return wanted;
  const fields = Object.entries(wanted)
    .map(([field, value]) => {
      const inner = viewInside(view, `f:${field}`, value, getField(live, field));
      return [field, withoutFilled(inner, [...path, `f:${field}`], sent)] as const;
    })
    .filter(([, value]) => value !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function isFilled({ wanted, live, ours }: FieldView): boolean {
  if (ours) return false;
  if (Array.isArray(wanted)) return wanted.length === 0 && Array.isArray(live) && live.length > 0;
  return isRecord(wanted) && isEmpty(wanted) && isRecord(live) && !isEmpty(live) && !isLabelSelector(live);
}

/** An empty label selector is a value like any other: it selects everything. */
function isLabelSelector(map: object): boolean {
  return Object.keys(map).every((field) => field === 'matchLabels' || field === 'matchExpressions');
}

function isEmpty(map: object): boolean {
  return Object.keys(map).length === 0;
}
