import { messageOf } from '../../../model/errors/errors.js';
import { cloneJson } from '../../../model/json.js';
import { describeObject } from '../../../model/object.js';
import { establishedStatus } from '../controllers/definitions.js';
import type { ServerObject } from '../document.js';
import { DEFINITIONS } from '../kinds/definition.js';
import { versionIn } from '../kinds/listedKind.js';
import { collectionOf } from '../kinds/makeResource.js';
import { storageKeyOf } from '../storage/storage.js';
import type { ServerState } from './call.js';
import { validate } from './commit.js';

/**
 * Stores the objects that a server starts with. Each keeps what it has, its status and uid too, and gets what it
 * lacks. Definitions go first, because they decide how the others are read.
 */
export function seed(state: ServerState, objects: readonly object[]): void {
  const all = cloneJson(objects) as ServerObject[];
  const isDefinition = (object: ServerObject): boolean => collectionOf(object) === DEFINITIONS;
  for (const object of [...all.filter(isDefinition), ...all.filter((each) => !isDefinition(each))]) {
    try {
      restore(state, object);
    } catch (error) {
      throw new TypeError(`memoryCluster: option "objects": ${describeObject(object)}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
}

function restore({ storage, registry, converter, identifiers, rules, now }: ServerState, given: ServerObject): void {
  const resource = registry.resourceOf(given);
  const { collection, traits, namespaced } = resource;
  const { namespace, generateName } = given.metadata;
  if (namespaced !== Boolean(namespace))
    throw new Error(namespaced ? 'it needs a namespace' : 'its kind has no namespaces');
  given.metadata.name ||= generateName ? identifiers.name(`${collection} ${namespace}`, generateName) : '';

  const object = resource.decode(given);
  const { metadata, status } = object;
  if (storage.get(collection, metadata)) throw new Error('it is given twice');
  metadata.uid ??= identifiers.uid(`${collection} ${storageKeyOf(metadata)}`);
  metadata.creationTimestamp ??= now();
  if (traits.generationOf) metadata.generation ??= 1;
  traits.prepare?.(object, undefined, storage);
  if (given.status) object.status = status;
  validate({ resource, registry, rules }, object, undefined);

  if (collection === DEFINITIONS) object.status = establishedStatus(object, now());
  // An object may be left from the time when its version was the stored one.
  const storedVersions: string[] = registry.definitionOf(collection)?.status.storedVersions ?? [];
  const stays = storedVersions.includes(versionIn(object));
  storage.restore(collection, stays ? object : converter.toStored(object, resource));
  if (collection === DEFINITIONS) registry.define(object, true);
}
