import { isRecord } from '../../model/json.js';
import { describeObject, type Labels } from '../../model/object.js';
import type { ChildBody } from '../resources.js';

/** Whether an object or a manifest is a Secret. */
export function isSecret({ apiVersion, kind }: { readonly apiVersion: string; readonly kind: string }): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

/** The encoded values of a Secret, by key. */
export function dataOf(secret: object): Labels {
  return (secret as { readonly data?: Labels }).data ?? {};
}

/**
 * Moves a Secret's `stringData` into `data`. The server does so too, but then nobody owns the keys in `data`: an edit
 * would go unnoticed, and a key that is no longer wanted would stay. Other kinds are returned as they are.
 */
export function withSecretDataEncoded(body: ChildBody): ChildBody {
  if (!isSecret(body)) return body;
  const { data, stringData, ...rest } = body;
  const encoded = stringsOf(body, 'stringData', stringData).map(([key, text]) => [
    key,
    Buffer.from(text).toString('base64'),
  ]);
  // The server skips line breaks in base64, and stores none.
  const given = stringsOf(body, 'data', data).map(([key, text]) => [key, text.replace(/[\r\n]/g, '')]);
  const all = [...given, ...encoded];
  return all.length === 0 ? rest : { ...rest, data: Object.fromEntries(all) as Labels };
}

// Checked here because the server's error for a value of the wrong type would quote the secret value.
function stringsOf(secret: ChildBody, field: string, values: unknown): [string, string][] {
  if (values == null) return [];
  if (!isRecord(values)) throw new TypeError(`${describeObject(secret)}: ${field} must be a map of strings`);
  return Object.entries(values).map(([key, value]) => {
    if (typeof value !== 'string') throw new TypeError(`${describeObject(secret)}: ${field}.${key} must be a string`);
    return [key, value];
  });
}
