import type { Kind } from '../../../model/kind.js';
import type { Labels } from '../../../model/object.js';
import { matches } from '../../../model/selectors/labelSelector.js';
import { termsOf, type Terms } from '../../../webhooks/admission/configurations.js';
import { namedHooksOf, type Hook, type NamedHook } from '../../../webhooks/hooks.js';
import { collectionOf } from '../kinds/makeResource.js';
import type { Resource } from '../kinds/resource.js';
import type { Call } from '../server/call.js';
import type { Change } from '../server/steps.js';

/** A hook, as its entry in a webhook configuration describes it. */
export interface Webhook extends NamedHook {
  /** The entry's name, as that of a `webhookServer` named `memory`. */
  readonly title: string;
  readonly terms: Terms;
}

/** A real server calls no webhook for these, so that none can prevent its own removal. */
const EXEMPT = /^(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?)\.admissionregistration\./;

/** The admission hooks among `hooks`, in order, by the collection that they are about. */
export function webhooksOf(hooks: readonly Hook[]): ReadonlyMap<string, readonly Webhook[]> {
  const byCollection = new Map<string, Webhook[]>();
  for (const named of namedHooksOf('memoryCluster: option "webhooks"', hooks)) {
    const collection = collectionOf(named.hook.kind);
    const webhook = { ...named, title: `${named.name}.memory.rxkube`, terms: termsOf(named.hook, undefined) };
    if (!EXEMPT.test(collection)) byCollection.set(collection, [...(byCollection.get(collection) ?? []), webhook]);
  }
  return byCollection;
}

/** Whether the server calls `webhook` for this change to its kind, in whichever version that is written. */
export function isCalledFor({ hook, terms }: Webhook, call: Call, change: Change): boolean {
  const { rules, namespaceSelector, objectSelector } = terms;
  const path = [call.resource.plural, call.subresource].filter(Boolean).join('/');
  if (!rules.some(({ resources, operations }) => resources.includes(path) && operations.includes(change.operation)))
    return false;
  const labels = namespaceSelector && namespaceLabelsOf(call, change);
  if (labels && !matches(namespaceSelector, labels)) return false;
  // The options of a command have no metadata, so no selector matches them.
  const isSelected =
    !objectSelector ||
    [change.object, change.old].some((object) => object?.metadata && matches(objectSelector, object.metadata.labels));
  return isSelected && resourceFor(hook.kind, call) !== undefined;
}

/** The version in which a hook for `kind` gets its objects, unless that is not served. */
export function resourceFor(kind: Kind, { resource, registry }: Call): Resource | undefined {
  if (kind.apiVersion === resource.apiVersion) return resource;
  return registry.definitionOf(resource.collection) || !resource.custom ? registry.find(kind) : registry.serve(kind);
}

/** A Namespace is selected by its own labels. Any other object without a namespace has none, and is always selected. */
function namespaceLabelsOf({ resource, namespace, subresource, storage }: Call, change: Change): Labels | undefined {
  if (resource.collection === 'Namespace') {
    return ((subresource ? undefined : change.object) ?? change.old)!.metadata.labels ?? {};
  }
  if (!namespace) return undefined;
  // A namespace that was never created can be used.
  return storage.get('Namespace', { name: namespace })?.metadata.labels ?? { 'kubernetes.io/metadata.name': namespace };
}
