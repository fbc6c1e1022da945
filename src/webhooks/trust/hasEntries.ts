import { cloneJson, deepEqual } from '../../model/json.js';
import { otherManagersOf } from './bundles.js';
import type { Entry, Stored } from './ownConfiguration.js';

const SELECTORS = ['namespaceSelector', 'objectSelector'] as const;

/**
 * Whether `stored` has the `wanted` entries, in their order, apart from the bundles and the API server's defaults.
 *
 * A managed control plane such as AKS adds requirements to selectors, and adds them again after each write. So a selector
 * may have more requirements than are wanted, unless kubectl wrote it.
 */
export function hasEntries(stored: Stored, wanted: readonly Entry[]): boolean {
  const entries: readonly Entry[] = stored.webhooks ?? [];
  const hasSelector = (field: (typeof SELECTORS)[number], entry: Entry, wantedEntry: Entry): boolean => {
    const [present, needed] = [requirementsIn(entry[field]), requirementsIn(wantedEntry[field])];
    const isByHand = otherManagersOf(stored, field).some(({ manager }) => manager?.startsWith('kubectl'));
    return needed.every((each) => present.includes(each)) && !(isByHand && present.length > needed.length);
  };
  return (
    deepEqual(entries.map(comparedFieldsOf), wanted.map(comparedFieldsOf)) &&
    entries.every((entry, index) => SELECTORS.every((field) => hasSelector(field, entry, wanted[index]!)))
  );
}

/** The fields are named one by one, so that a field which a later Kubernetes adds and defaults is no difference. */
function comparedFieldsOf(entry: Entry): unknown {
  const { url, service } = entry.clientConfig;
  return cloneJson({
    name: entry.name,
    url,
    service: service && { ...service, port: service.port ?? 443 },
    rules: entry.rules?.map((rule) => ({ ...rule, scope: rule.scope ?? '*' })),
    admissionReviewVersions: entry.admissionReviewVersions,
    failurePolicy: entry.failurePolicy,
    sideEffects: entry.sideEffects,
    timeoutSeconds: entry.timeoutSeconds,
    matchPolicy: entry.matchPolicy ?? 'Equivalent',
    matchConditions: entry.matchConditions ?? [],
    reinvocationPolicy: ('reinvocationPolicy' in entry ? entry.reinvocationPolicy : undefined) ?? 'Never',
  });
}

/** Each requirement of a selector, as a text that can be compared. */
function requirementsIn({ matchLabels = {}, matchExpressions = [] }: Entry['objectSelector'] = {}): string[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => [key, 'In', value]),
    ...matchExpressions.map(({ key, operator, values = [] }) => [key, operator, ...values]),
  ].map((parts) => JSON.stringify(parts));
}
