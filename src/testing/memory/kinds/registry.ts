import { groupKindOf, groupOf, type Kind } from '../../../model/kind.js';
import type { ResourceAddress } from '../../../model/paths.js';
import type { Document, ServerObject } from '../document.js';
import { noSuchPath, notModelled } from '../refusal.js';
import { collectionDefinedBy, declaredVersionOf, namesClaimedBy, versionsOf } from './definition.js';
import { convertEvent } from './event.js';
import { LISTED_BUILT_INS, listedCustomKinds, type ListedKind } from './listedKind.js';
import {
  builtInResource,
  collectionOf,
  customResource,
  definedResource,
  isBuiltIn,
  isInBuiltInGroup,
  type TypeName,
} from './makeResource.js';
import type { Resource } from './resource.js';

/** The kinds that one server serves: the built-in ones, those it has a definition for, and any other that is asked for. */
export class Registry {
  /** By collection. `deleted` remains after a definition, so that its kind is not taken for granted again. */
  private readonly definitions = new Map<string, ServerObject | 'deleted'>();
  /** By collection and API version. */
  private readonly resources = new Map<string, Map<string, Resource>>();
  /** The collections that may hold objects from the time of another schema. */
  private readonly revised = new Set<string>();
  /** By collection, the `names` of the definition that a kind from `customKind` carried. */
  private readonly carriedNames = new Map<string, Document>();
  /** By kind and group, those that are served in no version until they get a definition. */
  private readonly absent: Set<string>;

  constructor(absent: readonly Kind[] = []) {
    this.absent = new Set(absent.map(groupKindOf));
  }

  /** The resource at a request's path. It throws the server's 404 where there is none. */
  serve(kind: Kind): Resource {
    if (this.isAbsent(kind)) throw noSuchPath(isInBuiltInGroup(kind));
    const known = this.find(kind);
    if (!known && isBuiltIn(kind)) {
      throw notModelled(`${kind.kind}, which a real server answers without storing it`);
    }
    if (!known && this.definitions.has(collectionOf(kind))) throw noSuchPath(false);
    const resource = known ?? this.assume(kind);
    if (resource.namespaced !== kind.namespaced && this.isAssumed(resource)) {
      const scope = resource.namespaced ? 'namespaced' : 'cluster-scoped';
      throw notModelled(`a kind with two scopes: ${kind.kind} is already in use as ${scope}`);
    }
    const outdated =
      resource.plural !== kind.plural || (declaredVersionOf(kind) ?? resource.version) !== resource.version;
    if (outdated && this.isAssumed(resource)) return this.assume(kind);
    if (resource.plural !== kind.plural) throw noSuchPath(!resource.custom);
    return resource;
  }

  /** The resource of a kind that is built in, defined, or has been asked for. */
  find(type: TypeName): Resource | undefined {
    if (this.isAbsent(type)) return undefined;
    const known = this.resources.get(collectionOf(type))?.get(type.apiVersion);
    if (known) return known;
    const resource = builtInResource(type) ?? definedResource(type, this.definitionOf(collectionOf(type)));
    return resource && this.remember(resource);
  }

  /** Every kind that is built in, defined, or has been asked for, in each version that is served. */
  served(): ListedKind[] {
    const defined = [...this.definitions.values()].flatMap((definition) => {
      if (definition === 'deleted') return [];
      const { group, names } = definition.spec;
      const types = versionsOf(definition).map(({ name }) => ({ apiVersion: `${group}/${name}`, kind: names.kind }));
      return types.flatMap((type) => this.find(type) ?? []);
    });
    const asked = [...this.resources.values()].flatMap((versions) => [...versions.values()]);
    const custom = [...defined, ...asked.filter((resource) => this.isAssumed(resource))];
    return [
      ...LISTED_BUILT_INS.filter(({ kind }) => !this.isAbsent(kind)),
      ...listedCustomKinds(custom, ({ collection }) => this.namesOf(collection)),
    ];
  }

  /** The served kind with this plural. */
  kindAt({ apiVersion, plural }: ResourceAddress['kind']): Kind | undefined {
    return this.served().find(({ kind }) => kind.apiVersion === apiVersion && kind.plural === plural)?.kind;
  }

  /** The resource of an object that no request names. Without a definition its scope and plural are guessed. */
  resourceOf({ apiVersion, kind, metadata }: ServerObject): Resource {
    const guess = { apiVersion, kind, plural: usualPluralOf(kind), namespaced: Boolean(metadata.namespace) };
    if (this.isAbsent(guess)) throw new Error('its kind is among those of the option "absent"');
    // An object stays in the version that it was written in, even when that is no longer served.
    const definition = this.definitionOf(collectionOf(guess));
    const served = definition && versionsOf(definition).find((version) => version.served);
    const other = served && this.find({ apiVersion: `${groupOf(apiVersion)}/${served.name}`, kind });
    return this.find(guess) ?? other ?? this.assume(guess);
  }

  definitionOf(collection: string): ServerObject | undefined {
    const definition = this.definitions.get(collection);
    return definition === 'deleted' ? undefined : definition;
  }

  /** Takes note of a CustomResourceDefinition that was stored or removed. */
  define(definition: ServerObject, exists: boolean): void {
    this.absent.delete(collectionDefinedBy(definition));
    this.definitions.set(collectionDefinedBy(definition), exists ? definition : 'deleted');
    if (this.resources.delete(collectionDefinedBy(definition))) this.revised.add(collectionDefinedBy(definition));
  }

  /** Refuses a definition that a real server would store but not serve, because another holds one of its names. */
  checkNames(definition: ServerObject): void {
    const wanted = namesClaimedBy(definition);
    for (const other of this.definitions.values()) {
      if (other === 'deleted' || other.metadata.name === definition.metadata.name) continue;
      const name =
        other.spec.group === definition.spec.group && namesClaimedBy(other).find((each) => wanted.includes(each));
      if (name) throw notModelled(`two definitions that claim the name "${name}": ${other.metadata.name} has it`);
    }
  }

  /** A stored object in the API version of `resource`, pruned and defaulted by its schema. */
  convert(stored: ServerObject, resource: Resource): ServerObject {
    const { apiVersion, collection, custom } = resource;
    const object = this.revised.has(collection) ? resource.decode(stored) : stored;
    if (object.apiVersion === apiVersion) return object;
    if (collection === 'Event') return resource.decode(convertEvent(object, apiVersion));
    if (custom && this.definitionOf(collection)?.spec.conversion.strategy !== 'Webhook')
      return { ...object, apiVersion };
    throw notModelled(`the conversion of a ${object.kind} from ${object.apiVersion} to ${apiVersion}`);
  }

  /** Serves a kind that has no definition here, by the one that it carries, if any. */
  private assume(kind: Kind): Resource {
    if (isInBuiltInGroup(kind)) throw noSuchPath(true);
    const resource = customResource(kind, declaredVersionOf(kind));
    const carried = (kind as Document)['~crd'];
    if (carried) this.carriedNames.set(resource.collection, carried.spec.names);
    if (resource.version && this.resources.has(resource.collection)) this.revised.add(resource.collection);
    return this.remember(resource);
  }

  private namesOf(collection: string): Document {
    return this.definitionOf(collection)?.spec.names ?? this.carriedNames.get(collection) ?? {};
  }

  private isAbsent(type: TypeName): boolean {
    return this.absent.has(groupKindOf(type));
  }

  private isAssumed({ custom, collection }: Resource): boolean {
    return custom && !this.definitions.has(collection);
  }

  private remember(resource: Resource): Resource {
    const versions = this.resources.get(resource.collection) ?? new Map<string, Resource>();
    this.resources.set(resource.collection, versions.set(resource.apiVersion, resource));
    return resource;
  }
}

/** Such as `gateways`, `policies` and `classes`. */
function usualPluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}
