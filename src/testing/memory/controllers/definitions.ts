import { deepEqual } from '../../../model/json.js';
import type { Document, ServerObject } from '../document.js';
import { CLEANUP_FINALIZER, collectionDefinedBy, DEFINITIONS } from '../kinds/definition.js';
import { deleteObject, dropFinalizer, latestOf, type Client, type Controller } from './controller.js';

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
    const known = registry.definitionOf(collection);
    const definition = known && latestOf(client, known);
    if (definition?.metadata.deletionTimestamp && storage.list(collection).length === 0) {
      dropFinalizer(client, definition, CLEANUP_FINALIZER);
    }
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
        client.send(after, {
          verb: 'patch',
          subresource: 'status',
          body: { status: establishedStatus(after, client.now()) },
        });
    }
    if (after?.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp) {
      for (const object of storage.list(defined)) deleteObject(client, object);
      finalize(defined);
    }
  };
}
