/**
 * Writes src/testing/memory/schema/builtIns.generated.ts from a real API server:
 *
 *     KUBEBUILDER_ASSETS=… npx tsx spec/testing/memory/generateBuiltIns.ts KUBECONFIG
 *
 * OpenAPI gives the fields and how lists merge. It does not say which zero values Go leaves out, or most defaults, so
 * each type is also sent through `kubectl-convert`, which decodes, defaults and encodes as the server does.
 */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const OUTPUT = 'src/testing/memory/schema/builtIns.generated.ts';
const SCALARS = { Time: 'time', MicroTime: 'microTime', Quantity: 'quantity', IntOrString: 'intOrString' };
const OPAQUE = /\.(RawExtension|FieldsV1|JSON|JSONSchemaProps)$/;
const ZEROS = { string: '', bytes: '', integer: 0, boolean: false, intOrString: 0 };
/** Defaults that depend on other fields or on the time. schema/conditionalDefaults.ts sets the common ones. */
const CONDITIONAL = /\.(imagePullPolicy|pullPolicy|internalTrafficPolicy|timeAdded|count)$|\.JobSpec\./;
/** `kubectl-convert` does not know these groups. */
const UNPROBED = /^(apiextensions|apiregistration)\./;

const run = (program, args, input?) =>
  JSON.parse(
    execFileSync(join(process.env.KUBEBUILDER_ASSETS ?? '', program), ['--kubeconfig', process.argv[2], ...args], {
      input,
      maxBuffer: 2 ** 28,
    }).toString(),
  );
const get = (path) => run('kubectl', ['get', '--raw', path]);

const definitions = {};
const resources = [];
for (const path of Object.keys(get('/openapi/v3').paths).filter((each) =>
  /^(api|apis\/(\w+|.+\.k8s\.io))\/v\d+$/.test(each),
)) {
  const { schemas } = get(`/openapi/v3/${path}`).components;
  Object.assign(definitions, schemas);
  const { groupVersion: apiVersion, resources: listed } = get(`/${path}`);
  for (const { name, kind, namespaced, verbs } of listed.filter((each) => !each.name.includes('/'))) {
    const isKind = (gvk) => gvk.kind === kind && [gvk.group, gvk.version].filter(Boolean).join('/') === apiVersion;
    const id = Object.keys(schemas).find((each) => schemas[each]['x-kubernetes-group-version-kind']?.some(isKind));
    const status = listed.some((each) => each.name === `${name}/status`);
    resources.push({ apiVersion, kind, plural: name, namespaced, status, id: verbs.includes('watch') && id });
  }
}

const nameOf = (id) => id.split('.').slice(-3).join('.').replace('.v1.', '.');
const referenceOf = (schema) => (schema.$ref ?? schema.allOf?.[0].$ref)?.split('/').at(-1);
const scalarOf = (schema) => {
  const id = referenceOf(schema);
  if (id) return OPAQUE.test(id) ? 'opaque' : SCALARS[id.split('.').at(-1)];
  if (schema.format === 'byte') return 'bytes';
  return ['array', 'object'].includes(schema.type) ? undefined : schema.type;
};

/** For each type, one place in each kind where it occurs: a function that builds the kind around it, and one that finds it. */
const places = new Map<string, { resource; wrap; unwrap }[]>();
function visit(schema, resource, wrap, unwrap) {
  if (scalarOf(schema)) return;
  const step = (child, put, take) =>
    visit(
      child,
      resource,
      (value) => wrap(put(value)),
      (object) => take(unwrap(object) ?? {}),
    );
  const into = (child, key, base) =>
    step(
      child,
      (value) => Object.assign(base(), { [key]: value }),
      (value) => value[key],
    );
  if (schema.items) return into(schema.items, 0, Array);
  if (schema.additionalProperties) return into(schema.additionalProperties, 'key', Object);
  const id = referenceOf(schema);
  const known = places.get(id) ?? [];
  if (known.some((place) => place.resource === resource)) return;
  places.set(id, [...known, { resource, wrap, unwrap }]);
  for (const [name, child] of Object.entries(definitions[id].properties ?? {})) into(child, name, Object);
}
const same = (value) => value;
for (const resource of resources) if (resource.id) visit({ $ref: resource.id }, resource, same, same);

/** What each type becomes in each of its places, when it is sent as `sample` gives it. */
function probe(sample) {
  const results = new Map<string, object[]>();
  const all = [...places].flatMap(([id, list]) => list.map((place) => ({ id, ...place })));
  for (const apiVersion of new Set(resources.map((each) => each.apiVersion))) {
    const batch = all.filter(({ resource }) => resource.apiVersion === apiVersion);
    if (batch.length === 0 || UNPROBED.test(apiVersion)) continue;
    const items = batch.map(({ id, resource, wrap }) => ({ ...wrap(sample(id)), apiVersion, kind: resource.kind }));
    const args = ['--local', '--validate=false', '-f', '-', '-o', 'json', '--output-version', apiVersion];
    const converted = run('kubectl-convert', args, JSON.stringify({ apiVersion: 'v1', kind: 'List', items })).items;
    batch.forEach(({ id, unwrap }, index) => {
      const result = unwrap(converted[index]);
      if (result) results.set(id, [...(results.get(id) ?? []), result]);
    });
  }
  return results;
}
const fieldsOf = (id) => Object.entries<any>(definitions[id].properties ?? {});
const whenEmpty = probe(() => ({}));
const whenZero = probe((id) => Object.fromEntries(fieldsOf(id).map(([name, field]) => [name, ZEROS[scalarOf(field)]])));

function typeOf(schema) {
  const atomic = schema['x-kubernetes-map-type'] === 'atomic' ? '#' : '';
  if (scalarOf(schema)) return scalarOf(schema);
  if (schema.additionalProperties) return `${atomic}{${typeOf(schema.additionalProperties)}}`;
  if (!schema.items) return atomic + nameOf(referenceOf(schema));
  const patched = schema['x-kubernetes-patch-strategy']?.includes('merge');
  const patchKey = schema['x-kubernetes-patch-merge-key'] ?? '';
  const listType = schema['x-kubernetes-list-type'] ?? (patched ? 'map' : 'atomic');
  const keys = listType === 'atomic' ? '' : `@${schema['x-kubernetes-list-map-keys'] ?? (patched ? patchKey : '')}`;
  return `[${typeOf(schema.items)}]${keys}${patched ? `+${patchKey}` : ''}`;
}

function marksOf(id, name, field) {
  const scalar = scalarOf(field);
  const zero = ZEROS[scalar];
  const empties = whenEmpty.get(id)?.map((result) => result[name]);
  const empty = empties ? (new Set(empties.map(String)).size === 1 ? empties[0] : undefined) : field.default;
  if (name === 'apiVersion' || name === 'kind') if (definitions[id].properties.metadata) return '';
  // OpenAPI gives a zero default to the fields that are always written. Any other zero is the default of a pointer.
  const unset =
    (empty === zero && (field.default === zero || scalar === 'intOrString')) ||
    (scalar === 'quantity' && empty === '0');
  const defaulted = scalar && empty != null && !unset;
  const isStruct = !scalar && referenceOf(field);
  const always = !defaulted && (empty === null || (isStruct ? field.default : scalar && empty !== undefined));
  const kept = whenZero.get(id)?.some((result) => result[name] === zero) ?? true;
  const fallback = defaulted && !CONDITIONAL.test(`${id}.${name}`) ? `=${JSON.stringify(empty)}` : '';
  return (always ? '!' : zero !== undefined && !kept ? '?' : '') + fallback;
}

const types = [...places.keys()].map((id) => {
  const fields = fieldsOf(id).map(([name, field]) => `${name}:${typeOf(field)}${marksOf(id, name, field)}`);
  const atomic = definitions[id]['x-kubernetes-map-type'] === 'atomic' ? ['#'] : [];
  return `'${nameOf(id)}': '${[...atomic, ...fields].join(' ')}',`;
});
const kinds = resources.map(({ apiVersion, kind, plural, namespaced, status, id }) => {
  const traits = [plural, id ? nameOf(id) : 'unstored', namespaced && 'namespaced', status && 'status'];
  return `'${apiVersion} ${kind}': '${traits.filter(Boolean).join(' ')}',`;
});

const ALL_VERBS = 'create delete deletecollection get list patch update watch';
const words = (list) => list && `'${list.join(' ')}'`;
const literal = (fields) =>
  `{ ${Object.entries(fields)
    .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
    .join(', ')} }`;
const apiVersions = ['v1', ...get('/apis').groups.flatMap(({ versions }) => versions.map((each) => each.groupVersion))];
const discovered = apiVersions
  .filter((apiVersion) => resources.some((resource) => resource.apiVersion === apiVersion))
  .flatMap((apiVersion) => {
    const listed = get(apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`).resources;
    return listed
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, verbs, shortNames, categories }) => {
        const subresources = listed
          .filter((each) => each.name.startsWith(`${name}/`))
          .map((each) => {
            const type = [each.group, each.version, each.kind].filter(Boolean).join('/');
            return [each.name.split('/')[1], words([type, ...each.verbs])];
          });
        return `'${apiVersion} ${kind}': ${literal({
          verbs: verbs.join(' ') !== ALL_VERBS && words(verbs),
          shortNames: words(shortNames),
          categories: words(categories),
          subresources: subresources.length > 0 && literal(Object.fromEntries(subresources)),
        })},`;
      });
  });

const text = `// Generated from Kubernetes ${get('/version').gitVersion} by spec/testing/memory/generateBuiltIns.ts. Do not edit.

/** By apiVersion and kind: the plural, the type (or \`unstored\`), then \`namespaced\` and \`status\` where they hold. */
export const BUILT_IN_KINDS: Readonly<Record<string, string>> = {\n${kinds.sort().join('\n')}\n};

/** What discovery says of a kind, as lists of words. */
export interface BuiltInDiscovery {
  /** Absent when it has them all. */
  readonly verbs?: string;
  readonly shortNames?: string;
  readonly categories?: string;
  /** By name: the kind of its replies, after \`group/version/\` where those are another's, and then its verbs. */
  readonly subresources?: Readonly<Record<string, string>>;
}

/** By apiVersion and kind, in the server's order of preference. */
export const BUILT_IN_DISCOVERY: Readonly<Record<string, BuiltInDiscovery>> = {\n${discovered.join('\n')}\n};

/** The fields of each type, in the notation that builtInSchema.ts reads. */
export const BUILT_IN_TYPES: Readonly<Record<string, string>> = {\n${types.sort().join('\n')}\n};
`;
writeFileSync(OUTPUT, await format(text, { ...(await resolveConfig(OUTPUT)), filepath: OUTPUT }));
