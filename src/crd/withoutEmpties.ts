import { isRecord } from '../model/json.js';

/** These keywords of a schema hold the user's own values, where `[]` is not the same as nothing. */
const VALUES = ['default', 'enum', 'example'];

/**
 * A part of a CustomResourceDefinition without its empty lists and empty `properties`, which the server does not store.
 * Kubernetes 1.29 takes an apply that has one for a change each time, and makes a new resource version.
 */
export function withoutEmpties<T>(part: T): T {
  if (Array.isArray(part)) return part.map(withoutEmpties) as T;
  if (!isRecord(part)) return part;
  const fields = Object.entries(part).flatMap(([name, value]) => {
    if (VALUES.includes(name)) return [[name, value]];
    if (name !== 'properties' || !isRecord(value)) {
      return Array.isArray(value) && value.length === 0 ? [] : [[name, withoutEmpties(value)]];
    }
    const properties = Object.entries(value).map(([property, schema]) => [property, withoutEmpties(schema)]);
    return properties.length === 0 ? [] : [[name, Object.fromEntries(properties)]];
  });
  return Object.fromEntries(fields) as T;
}
