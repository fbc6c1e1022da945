import { getField } from '../model/json.js';

/** A CEL rule as a CustomResourceDefinition holds it. */
export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly reason?: string;
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

/** The part of OpenAPI 3.0 that a structural schema is written in. */
export interface JsonSchema {
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object';
  title?: string;
  description?: string;
  default?: unknown;
  nullable?: true;
  enum?: unknown[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: true;
  exclusiveMaximum?: true;
  multipleOf?: number;
  items?: JsonSchema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema;
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  'x-kubernetes-embedded-resource'?: true;
  'x-kubernetes-int-or-string'?: true;
  'x-kubernetes-preserve-unknown-fields'?: true;
  'x-kubernetes-list-type'?: 'set' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: 'atomic';
  'x-kubernetes-validations'?: ValidationRule[];
}

/** Throws the error for a schema that Kubernetes cannot express. `path` names the field: `WebApp.spec.ports[*].name`. */
export function refuse(path: string, problem: string): never {
  throw new TypeError(`customKind: ${path}: ${problem}`);
}

/** Sets a keyword that a schema can hold only once. Further values go into `allOf`, where all must hold. */
export function addKeyword<K extends 'pattern' | 'multipleOf'>(schema: JsonSchema, key: K, value: JsonSchema[K]): void {
  if (schema[key] === undefined) schema[key] = value;
  else (schema.allOf ??= []).push({ [key]: value });
}

/** The schema of a field of an object, or of an entry of a map. */
export function schemaOfField(schema: JsonSchema | undefined, name: string): JsonSchema | undefined {
  return getField(schema?.properties, name) ?? schema?.additionalProperties;
}
