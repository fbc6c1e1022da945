import { isRecord } from '../../../model/json.js';
import { matches } from '../../../model/selectors/labelSelector.js';
import { timestampOf } from '../../../model/timestamps.js';
import { withMetadata, type Document, type ServerObject } from '../document.js';
import { trackUpdate } from '../fields/ownership.js';
import { badRequest, forbidden, Refusal, unclassified } from '../refusal.js';
import { asksForDryRun, writerOf } from './body.js';
import { existingTargetOf, type Call } from './call.js';
import { admit } from './commit.js';
import { checkPreconditions, remove } from './delete.js';

const BUDGETS = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget' };
/** The most evictions that a budget's status may list. */
const MOST_DISRUPTED = 2000;
const ENDED = ['Succeeded', 'Failed'];

/**
 * Deletes a pod, if its disruption budget allows that. As on a real server, only the budget's status counts, and the
 * budget is spent before the preconditions are checked.
 */
export function evict(call: Call): Document {
  const { body, name } = call;
  if (!isRecord(body)) throw badRequest('the body must be an Eviction');
  const { metadata, deleteOptions } = body as Document;
  admit(call, name);
  if (metadata?.name !== name) throw badRequest('name in URL does not match name in Eviction object');
  const options: Document = { ...deleteOptions, ...(asksForDryRun(call) && { dryRun: ['All'] }) };
  const deletion: Call = { ...call, verb: 'delete', subresource: undefined, body: options };
  const dryRun = asksForDryRun(deletion);

  const pod = existingTargetOf(call);
  const budget = budgetToSpend(call, pod);
  if (budget) checkAllowed(budget);
  if (budget && !dryRun) spend(call, budget);
  checkPreconditions(call.resource, pod, options.preconditions ?? {});
  if (!dryRun) stop(deletion, markedAsTarget(call, pod), options);
  return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', code: 201 };
}

/** The budget that must allow this eviction, if there is one. */
function budgetToSpend({ storage, registry }: Call, { metadata, status }: ServerObject): ServerObject | undefined {
  if (metadata.deletionTimestamp || ['Pending', ...ENDED].includes(status.phase)) return undefined;
  const [budget, second] = storage
    .list(registry.find(BUDGETS)!.collection)
    .filter((each) => each.metadata.namespace === metadata.namespace)
    .filter(({ spec }) => spec.selector && matches(spec.selector, metadata.labels));
  if (second) {
    throw unclassified(
      'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.',
    );
  }
  if (!budget || conditionIn(status, 'Ready')?.status === 'True') return budget;
  // A pod that is not ready is not among the healthy ones, so its eviction costs nothing.
  const { currentHealthy, desiredHealthy } = budget.status;
  const isHealthy = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  return isHealthy || budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' ? undefined : budget;
}

function checkAllowed({ metadata: { name, generation = 0 }, status }: ServerObject): void {
  const { observedGeneration = 0, disruptionsAllowed, disruptedPods = {}, desiredHealthy, currentHealthy } = status;
  if (observedGeneration < generation) throw blocked(`${name} is still being processed by the server.`, 10);
  if (Object.keys(disruptedPods).length > MOST_DISRUPTED) {
    const why = 'DisruptedPods map too big - too many evictions not confirmed by PDB controller';
    throw forbidden({ group: 'policy', plural: 'poddisruptionbudget' }, name, why);
  }
  if (disruptionsAllowed > 0) return;
  throw blocked(`${name} needs ${desiredHealthy} healthy pods and has ${currentHealthy} currently`);
}

function blocked(why: string, retryAfterSeconds?: number): Refusal {
  const causes = [{ reason: 'DisruptionBudget', message: `The disruption budget ${why}` }];
  return new Refusal(429, {
    message: "Cannot evict pod as it would violate the pod's disruption budget.",
    reason: 'TooManyRequests',
    details: { causes, ...(retryAfterSeconds && { retryAfterSeconds }) },
  });
}

function spend(call: Call, budget: ServerObject): void {
  const { storage, registry, name, now } = call;
  const resource = registry.find(BUDGETS)!;
  const { disruptionsAllowed, disruptedPods, observedGeneration } = budget.status;
  let status = {
    ...budget.status,
    disruptionsAllowed: disruptionsAllowed - 1,
    disruptedPods: { ...disruptedPods, [name]: now() },
  };
  if (status.disruptionsAllowed === 0) {
    const none = { type: 'DisruptionAllowed', status: 'False', reason: 'InsufficientPods', message: '' };
    status = withCondition(status, { ...none, observedGeneration }, now());
  }
  const writer = writerOf({ ...call, resource, subresource: 'status', query: { fieldManager: 'kube-apiserver' } });
  storage.put(resource.collection, trackUpdate(budget, resource.decode({ ...budget, status }), writer));
}

function markedAsTarget({ storage, resource, now }: Call, pod: ServerObject): ServerObject {
  const reason = { reason: 'EvictionByEvictionAPI', message: 'Eviction API: evicting' };
  const status = withCondition(pod.status, { type: 'DisruptionTarget', status: 'True', ...reason }, now());
  return storage.put(resource.collection, resource.decode({ ...pod, status }));
}

/** A pod that runs on a node stays, terminating, until a delete does the kubelet's part. Any other is deleted now. */
function stop(deletion: Call, pod: ServerObject, { gracePeriodSeconds }: Document): void {
  const { storage, resource, stopping, now } = deletion;
  const { uid, deletionTimestamp, generation = 0 } = pod.metadata;
  const seconds: number = gracePeriodSeconds ?? pod.spec.terminationGracePeriodSeconds;
  if (!pod.spec.nodeName || ENDED.includes(pod.status.phase) || !seconds) {
    remove({ ...deletion, body: { ...(deletion.body as Document), preconditions: undefined } });
  } else if (!deletionTimestamp) {
    const marks = {
      deletionTimestamp: timestampOf(Date.parse(now()) + seconds * 1000),
      deletionGracePeriodSeconds: seconds,
      generation: generation + 1,
    };
    stopping.add(uid);
    storage.put(resource.collection, withMetadata(pod, marks));
  }
}

function conditionIn({ conditions = [] }: Document, type: string): Document | undefined {
  return (conditions as Document[]).find((each) => each.type === type);
}

function withCondition(status: Document, condition: Document, now: string): Document {
  const old = conditionIn(status, condition.type);
  const next = { ...condition, lastTransitionTime: old?.status === condition.status ? old!.lastTransitionTime : now };
  const conditions: Document[] = status.conditions ?? [];
  return { ...status, conditions: old ? conditions.with(conditions.indexOf(old), next) : [...conditions, next] };
}
