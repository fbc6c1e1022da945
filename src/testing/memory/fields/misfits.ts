import { isRecord } from '../../../model/json.js';
import { entrySchema, type Schema } from '../schema/schema.js';
import { stepText } from './fieldSet.js';
import { stepTo } from './parts.js';

/** Why the ownership of a value cannot be worked out. The text never shows a field's value. */
export interface Misfit {
  readonly text: string;
  /** A list has two items with one key, which stops an apply but no other write. */
  readonly repeated?: true;
}

/** Where a value is. Most writes have no misfit, so the text is made only for one. */
type Path = () => string;

/** Where `value` does not fit `schema`: an unknown field, a wrong type, a missing or repeated key. */
export function misfitsOf(value: unknown, schema: Schema): Misfit[] {
  const found: Misfit[] = [];
  check(value, schema, () => '', found);
  return found;
}

function check(value: unknown, schema: Schema, path: Path, found: Misfit[]): void {
  if (value === null) return;
  const expected = unmetType(value, schema);
  if (expected) found.push({ text: `${path()}: expected ${expected}` });
  else if (schema.type === 'object') checkEntries(value as Record<string, unknown>, schema, path, found);
  else if (schema.type === 'array') checkItems(value as unknown[], schema, path, found);
}

function unmetType(value: unknown, { type }: Schema): string | false {
  switch (type) {
    case 'object':
      return !isRecord(value) && 'map';
    case 'array':
      return !Array.isArray(value) && 'list';
    case 'string':
    case 'bytes':
      return typeof value !== 'string' && 'string';
    case 'integer':
    case 'number':
      return typeof value !== 'number' && 'numeric (int or float)';
    case 'boolean':
      return typeof value !== 'boolean' && 'boolean';
    default:
      return false;
  }
}

function checkEntries(object: Record<string, unknown>, schema: Schema, path: Path, found: Misfit[]): void {
  for (const key of Object.keys(object)) {
    const entry = entrySchema(schema, key);
    if (entry) check(object[key], entry, () => `${path()}.${key}`, found);
    else found.push({ text: `${path()}.${key}: field not declared in schema` });
  }
}

function checkItems(items: unknown[], schema: Schema, path: Path, found: Misfit[]): void {
  const seen = new Set<string>();
  items.forEach((item, index) => {
    if (!schema.keys) return check(item, schema.items!, () => `${path()}[${index}]`, found);
    const step = stepTo(item, schema);
    if (step === 'k:{}') {
      const omits = `omits all key fields ${JSON.stringify(schema.keys)} (and doesn't have default values for any key fields)`;
      found.push({ text: `${path()}: element ${index}: associative list with keys has an element that ${omits}` });
    } else if (seen.has(step)) {
      found.push({ text: `${path()}: duplicate entries for key ${stepText(step)}`, repeated: true });
    } else {
      seen.add(step);
      check(item, schema.items!, () => path() + stepText(step), found);
    }
  });
}
