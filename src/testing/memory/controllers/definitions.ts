import { deepEqual } from '../../../model/json.js';
import type { Document, ServerObject } from '../document.js';
import { CLEANUP_FINALIZER, collectionDefinedBy, DEFINITIONS } from '../kinds/definition.js';
import { deletion, finalizerRemoval, type Client, type Controller } from './controller.js';

const ESTABLISHED = [
  { type: 'NamesAccepted', status: 'True', reason: 'NoConflicts', message: 'no conflicts found' },
  {
    type: 'Established',
    status: 'True',
    reason: 'InitialNamesAccepted',
    message: 'the initial names have been accepted',
  },
];

/** The status of a CustomResourceDefinition whose kind is served. */
export function establishedStatus({ spec, status }: ServerObject, lastTransitionTime: string): Document {
  const conditions: Document[] = status.conditions ?? [];
  const missing = ESTABLISHED.filter(({ type }) => !conditions.some((condition) => condition.type === type));
  const added = missing.map((condition) => ({ ...condition, lastTransitionTime }));
  return { ...status, acceptedNames: spec.names, conditions: [...conditions, ...added] };
}

/** Serves the kinds that CustomResourceDefinitions define, and deletes their objects with them. */
export function definitionController(client: Client, endWatches: (collection: string) => void): Controller {
  const { storage, registry } = client;

  function finalize(collection: string): void {
    const definition = registry.definitionOf(collection);
    if (!definition) return;
    client.send(definition, (latest) =>
      latest.metadata.deletionTimestamp && storage.list(collection).size === 0
        ? finalizerRemoval(latest, CLEANUP_FINALIZER)
        : undefined,
    );
  }

  return ({ collection, before, after }) => {
    if (collection !== DEFINITIONS) return after ? undefined : finalize(collection);
    const definition = (after ?? before)!;
    const defined = collectionDefinedBy(definition);
    registry.define(definition, after !== undefined);
    if (!deepEqual(before?.spec, after?.spec)) {
      storage.expire(defined);
      endWatches(defined);
      if (after)
        client.send(after, (latest) => ({
          verb: 'patch',
          subresource: 'status',
          body: { status: establishedStatus(latest, client.now()) },
        }));
    }
    if (after?.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp) {
      for (const object of storage.list(defined).values()) client.send(object, () => deletion());
      finalize(defined);
    }
  };
}
