import { fieldsOf, nameOf, referenceOf, type Definitions } from './definitions.js';

/** The types that `rxkube/schemas` exports, each with its doc comment. src/kinds/parts.ts has a type of each name. */
const EXPORTED = {
  Affinity: 'The nodes and the other pods that a pod wants to be near, or away from.',
  ConfigMapKeySelector: 'One key of a ConfigMap.',
  Container: 'One container of a pod.',
  ContainerPort: 'A port that a container listens on. Its `protocol` defaults to `TCP`.',
  EnvFromSource: 'A ConfigMap or a Secret whose keys all become environment variables.',
  EnvVar: 'One environment variable.',
  JobSpec: 'The `spec` of a Job.',
  JobTemplateSpec: 'The metadata and the `spec` of a Job that is yet to be made.',
  LabelSelector: 'A choice of objects by their labels.',
  Lifecycle: 'What to do after a container starts, and before it stops.',
  LocalObjectReference: 'The name of an object in the same namespace, as in `imagePullSecrets`.',
  PersistentVolumeClaimSpec: 'The `spec` of a PersistentVolumeClaim.',
  PersistentVolumeClaimTemplate: 'The metadata and the `spec` of a PersistentVolumeClaim that is yet to be made.',
  PodSecurityContext: 'The security settings of a pod.',
  PodSpec: 'The `spec` of a Pod.',
  PodTemplateSpec: 'The metadata and the `spec` of pods that are yet to be made.',
  Probe: 'A check of whether a container has started, is ready or is alive.',
  ResourceRequirements: 'The requests and limits of a container.',
  SecretKeySelector: 'One key of a Secret.',
  SecurityContext: 'The security settings of a container.',
  ServicePort: 'One port of a Service.',
  Toleration: 'A taint of nodes that a pod puts up with.',
  TopologySpreadConstraint: 'How evenly pods are spread over zones or nodes.',
  Volume: 'One volume of a pod.',
  VolumeMount: 'Where a container sees a volume.',
};

/** The types that are not objects. The first two are in src/schemas/scalars.ts. */
const SCALARS = { Quantity: 'quantity', IntOrString: 'intOrString', Time: 'time' };
/** The server's own records, which mean nothing in a template. */
const LEFT_OUT = ['ObjectMeta.managedFields', 'ObjectMeta.selfLink'];
/**
 * A CRD must require or default each key of a list. No other default is kept: the child's kind fills those in, and most
 * are only Go's zero values, which fail their own `required` and `enum`.
 */
const KEPT_DEFAULT = 'ContainerPort.protocol';

const constantOf = (name: string) => name.replace(/^[A-Z]+(?=[A-Z][a-z])|^./, (start) => start.toLowerCase());
const quoted = (values: string[]) => values.map((value) => JSON.stringify(value)).join(', ');

/** The source of the zod schemas of the exported types, and of the types inside them. */
export function partsSource({ types }: Definitions): string {
  const declarations = new Map<string, string>();

  function declared(id: string): string {
    const name = nameOf(id);
    if (name in SCALARS) return SCALARS[name];
    if (!declarations.has(id)) {
      const [holder, defaulted] = KEPT_DEFAULT.split('.');
      const read = name === holder ? `${name} & { readonly ${defaulted}: string }` : `${name}`;
      const head = EXPORTED[name]
        ? `\n/** ${EXPORTED[name]} */\nexport const ${constantOf(name)}: z.ZodType<${read}, ${name}>`
        : `const ${constantOf(name)}`;
      declarations.set(id, `${head} = ${objectOf(id)};${EXPORTED[name] ? '\n' : ''}`);
    }
    return constantOf(name);
  }

  function objectOf(id: string, keys: string[] = []): string {
    const fields = fieldsOf(types[id]).flatMap(([name, field]) => {
      const title = `${nameOf(id)}.${name}`;
      if (LEFT_OUT.includes(title)) return [];
      if (title === 'ObjectMeta.creationTimestamp') return `${name}: timeOrNull.optional()`;
      if (types[id].required?.includes(name)) return `${name}: ${schemaOf(field)}`;
      if (title === KEPT_DEFAULT || keys.includes(name)) {
        return `${name}: ${schemaOf(field)}.default(${quoted([field.default])})`;
      }
      // Go takes an empty string for an absent one, and manifests do say `effect: ""`.
      const choices = field.enum && [...new Set(['', ...field.enum])];
      return `${name}: ${schemaOf({ ...field, enum: choices })}.optional()`;
    });
    return `z.object({ ${fields.join(', ')} })${atomicityOf(types[id])}`;
  }

  function listOf(field): string {
    const keys: string[] = field['x-kubernetes-list-map-keys'] ?? [];
    const id = referenceOf(field.items)!;
    const isLoose = (key: string) => !types[id].required?.includes(key) && `${nameOf(id)}.${key}` !== KEPT_DEFAULT;
    const list = `z.array(${keys.some(isLoose) ? objectOf(id, keys) : schemaOf(field.items)})`;
    if (keys.length > 0) return `${list}.check(listMap(${quoted(keys)}))`;
    return field['x-kubernetes-list-type'] === 'set' ? `${list}.check(listSet())` : list;
  }

  function schemaOf(field): string {
    const id = referenceOf(field);
    if (id) return declared(id);
    if (field.enum) return `z.enum([${quoted(field.enum)}])`;
    if (field.items) return listOf(field);
    if (field.additionalProperties) {
      return `z.record(string, ${schemaOf(field.additionalProperties)})${atomicityOf(field)}`;
    }
    const scalar = field.format ?? field.type;
    if (!['string', 'boolean', 'int32', 'int64'].includes(scalar)) throw new Error(`No schema for the type ${scalar}`);
    return scalar;
  }

  for (const name of Object.keys(EXPORTED)) {
    declared(Object.keys(types).find((id) => /\.(core|batch|meta)\.v1\./.test(id) && nameOf(id) === name)!);
  }
  return `import * as z from 'zod';
import { atomic, listMap, listSet } from '../crd/markers.js';
import type { ${Object.keys(EXPORTED).join(', ')} } from '../kinds/parts.js';
import { intOrString, quantity } from './scalars.js';

const [string, boolean, int32, int64] = [z.string(), z.boolean(), z.int32(), z.int()];
const time = z.iso.datetime({ offset: true });
// Go programs and older servers print null for the creationTimestamp of a template. The kinds' types hide that too.
const timeOrNull = time.nullable() as z.ZodType<string, string>;

${[...declarations.values()].join('\n')}`;
}

const atomicityOf = (type) => (type['x-kubernetes-map-type'] === 'atomic' ? '.check(atomic())' : '');
