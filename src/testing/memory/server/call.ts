import type { RuleChecker } from '../cel/ruleChecker.js';
import type { ServerObject } from '../document.js';
import type { Identifiers } from '../identifiers.js';
import type { Converter } from '../kinds/converter.js';
import type { Registry } from '../kinds/registry.js';
import type { Resource } from '../kinds/resource.js';
import { scalePathsOf } from '../kinds/scale.js';
import { noSuchPath, notFound, notModelled, Refusal } from '../refusal.js';
import type { RoutedRequest } from '../routing.js';
import type { Storage } from '../storage/storage.js';

/** All that one server knows. */
export interface ServerState {
  readonly storage: Storage;
  readonly registry: Registry;
  readonly converter: Converter;
  readonly identifiers: Identifiers;
  readonly rules: RuleChecker;
  /** Namespaces that existed and are gone. One that never existed can be used. */
  readonly deletedNamespaces: Set<string>;
  /** The uids of the pods that an eviction has given a grace period. */
  readonly stopping: Set<string>;
  /** The time, as the server writes it. */
  now(): string;
}

/** A request that has found its resource. */
export interface Call extends ServerState, Omit<RoutedRequest, 'kind' | 'query' | 'name'> {
  readonly resource: Resource;
  /** Empty where the path has none. */
  readonly name: string;
  readonly query: NonNullable<RoutedRequest['query']>;
}

const SELECTORS = ['labelSelector', 'fieldSelector'];
const READ = [...SELECTORS, 'resourceVersion', 'timeoutSeconds', 'allowWatchBookmarks'];
const WRITE = ['fieldManager', 'dryRun'];
const PARAMETERS: Readonly<Record<RoutedRequest['verb'], readonly string[]>> = {
  get: ['resourceVersion'],
  list: [...READ, 'resourceVersionMatch', 'limit', 'continue'],
  watch: READ,
  create: WRITE,
  update: WRITE,
  patch: [...WRITE, 'force'],
  delete: ['dryRun', 'propagationPolicy', 'gracePeriodSeconds'],
};

/** Routes a request. It refuses a path that nothing serves, and whatever the server would have to ignore. */
export function callOf(state: ServerState, request: RoutedRequest): Call {
  const { kind, verb, namespace, name = '', subresource, query = {} } = request;
  const resource = state.registry.serve(kind);
  const deletesAll = verb === 'delete' && !name;
  const parameters = ['timeout', ...PARAMETERS[verb], ...(deletesAll ? SELECTORS : [])];
  for (const [parameter, value] of Object.entries(query)) {
    if (value === undefined || parameters.includes(parameter)) continue;
    throw notModelled(`the query parameter "${parameter}" of a ${verb}`);
  }
  const subresourceVerbs = subresource === undefined ? undefined : verbsOf(resource, subresource);
  const impersonates = Object.keys(request.headers ?? {}).some((header) => header.startsWith('impersonate-'));
  if (impersonates) throw notModelled('impersonation');
  const accept = request.headers?.accept ?? '*/*';
  if (!/^(\*\/\*|application\/json(?!;as=Table))/.test(accept)) throw notModelled(`a reply of the type ${accept}`);
  const onCollection = verb === 'list' || verb === 'watch' || (verb === 'create' && !subresource) || deletesAll;
  if (onCollection === Boolean(name))
    throw notModelled(`${verb === 'update' ? 'an' : 'a'} ${verb} ${name ? 'with' : 'without'} a name in its path`);
  if (subresourceVerbs?.length === 0) throw resource.custom ? notFound(resource, name) : noSuchPath(true);
  if (namespace ? !resource.namespaced : resource.namespaced && !onCollection) throw noSuchPath(!resource.custom);
  if (
    ((verb === 'create' || deletesAll) && resource.namespaced && !namespace) ||
    (deletesAll && resource.collection === 'Namespace') ||
    (subresourceVerbs && !subresourceVerbs.includes(verb))
  ) {
    const message = 'the server does not allow this method on the requested resource';
    throw new Refusal(405, { message, reason: 'MethodNotAllowed', details: {} });
  }
  // Spreading both takes ten times as long.
  return Object.assign({}, state, request, { resource, name, query });
}

/** The verbs that a subresource takes: none when the resource does not have it. */
function verbsOf(resource: Resource, subresource: string): readonly RoutedRequest['verb'][] {
  const readAndWrite = ['get', 'update', 'patch'] as const;
  if (subresource === 'status') return resource.hasStatus ? readAndWrite : [];
  if (subresource === 'eviction') return resource.collection === 'Pod' ? ['create'] : [];
  if (subresource !== 'scale') throw notModelled(`the subresource "${subresource}"`);
  if (resource.custom && !resource.version) throw notModelled('the subresource "scale" of a kind without a definition');
  return scalePathsOf(resource) ? readAndWrite : [];
}

/** The object that a call names, in the call's API version. */
export function targetOf(call: Call): ServerObject | undefined {
  const stored = call.storage.get(call.resource.collection, call);
  return stored && call.converter.fromStored(stored, call.resource);
}

/** {@link targetOf}, for a call that needs the object. */
export function existingTargetOf(call: Call): ServerObject {
  const object = targetOf(call);
  if (!object) throw notFound(call.resource, call.name);
  return object;
}
