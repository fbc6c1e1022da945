import { writeJson } from '../model/jsonText.js';

/** Recursion is fastest, but the server takes more levels than the stack does. */
const DEEPEST_CALL = 100;
/** Printable ASCII without a quote or a backslash. */
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** The JSON text of `value`, with sorted keys. Every run hashes this text for each child, so plain data has a short way. */
export function sortedJsonOf(value: unknown): string {
  return plainTextOf(value, 0) ?? writeJson(value, { sortKeys: true });
}

/** `undefined` for a value that is too deep, or that holds anything but JSON's own types and fields that are `undefined`. */
function plainTextOf(value: unknown, depth: number): string | undefined {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return JSON.stringify(value);
  if (typeof value !== 'object' || 'toJSON' in value || depth === DEEPEST_CALL) return undefined;
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) {
      const itemText = plainTextOf(item, depth + 1);
      if (itemText === undefined) return undefined;
      text += text ? `,${itemText}` : itemText;
    }
    return `[${text}]`;
  }
  for (const key of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[key];
    if (field === undefined) continue;
    const fieldText = plainTextOf(field, depth + 1);
    if (fieldText === undefined) return undefined;
    text += `${text && ','}${quoted(key)}:${fieldText}`;
  }
  return `{${text}}`;
}

function quoted(text: string): string {
  return NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);
}
