import { deepEqual } from '../../../model/json.js';
import type { ServerObject } from '../document.js';
import { forbiddenValue, invalidValue, tooLong, type Cause } from '../refusal.js';
import { dataKey } from './nameRules.js';
import type { Traits } from './resource.js';
import { causesOf } from './validateMetadata.js';

const SIZE_LIMIT = 1024 * 1024;

export const configMapTraits: Traits = {
  validate: (map, old) => [
    ...frozenFaults(map, old, ['data', 'binaryData']),
    ...keyFaults(map, 'data'),
    ...keyFaults(map, 'binaryData'),
    ...sizeFaults(
      '[]',
      new TextEncoder().encode(Object.values(map.data ?? {}).join('')).length + decodedSizeOf(map.binaryData),
    ),
  ],
};

export const secretTraits: Traits = {
  selectable: { type: '' },
  validate: (secret, old) => [
    ...(old && old.type !== secret.type ? [invalidValue('type', secret.type, 'field is immutable')] : []),
    ...frozenFaults(secret, old, ['data']),
    ...keyFaults(secret, 'data'),
    ...sizeFaults('data', decodedSizeOf(secret.data)),
  ],
};

function frozenFaults(object: ServerObject, old: ServerObject | undefined, fields: readonly string[]): Cause[] {
  if (!old?.immutable) return [];
  return ['immutable', ...fields]
    .filter((field) => !deepEqual(object[field], old[field]))
    .map((field) => forbiddenValue(field, 'field is immutable when `immutable` is set'));
}

function keyFaults(object: ServerObject, field: string): Cause[] {
  return Object.keys(object[field] ?? {}).flatMap((key) => causesOf(`${field}[${key}]`, key, dataKey(key)));
}

function decodedSizeOf(encoded: Record<string, string> = {}): number {
  return Object.values(encoded).reduce((sum, base64) => sum + atob(base64).length, 0);
}

function sizeFaults(field: string, size: number): Cause[] {
  return size > SIZE_LIMIT ? [tooLong(field, SIZE_LIMIT)] : [];
}
