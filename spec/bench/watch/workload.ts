import { isRecord } from '../../../src/model/json.js';

/** An object as a server holds it. */
export interface Stored {
  readonly metadata: { name: string; namespace: string; uid: string; resourceVersion: string };
  readonly spec?: object;
  readonly status?: object;
}

/** As many objects of one kind as are asked for, in a server's order, and the same in every run. */
export interface Workload {
  readonly kind: { apiVersion: string; kind: string; plural: string; namespaced: true };
  /** Object number `i` after `revision` updates of its status. */
  objectAt(i: number, revision: number): Stored;
}

/** The fields by which the items of a list are told apart. An item has the first that it can. */
const MERGE_KEYS = ['mountPath', 'containerPort', 'uid', 'type', 'ip', 'name'];
const ATOMIC_LISTS = ['sources', 'tolerations', 'containerStatuses'];

/** `length` hexadecimal digits that look random, and follow from `seed`. */
export function digestOf(seed: string, length: number): string {
  let state = 0;
  for (let i = 0; i < seed.length; i++) state = Math.imul(state ^ seed.charCodeAt(i), 0x2c1b3c6d) ^ (state >>> 15);
  let digits = '';
  while (digits.length < length) {
    state = Math.imul(state ^ (state >>> 13), 0x297a2d39) + digits.length + 1;
    digits += (state >>> 4).toString(16).padStart(7, '0');
  }
  return digits.slice(0, length);
}

export function uidOf(seed: string): string {
  const digits = digestOf(seed, 32);
  return [0, 8, 12, 16, 20].map((from, i, all) => digits.slice(from, all[i + 1])).join('-');
}

export function timeOf(seconds: number): string {
  return `${new Date(1_770_000_000_000 + seconds * 1000).toISOString().slice(0, 19)}Z`;
}

export function versionOf(i: number, revision: number): string {
  return String((revision + 10) * 1_000_000 + i);
}

/** What the server notes when `manager` has written `fields`. */
export function managedFieldsEntry(manager: string, time: string, fields: object, apiVersion = 'v1') {
  return { manager, operation: 'Update', apiVersion, time, fieldsType: 'FieldsV1', fieldsV1: fieldSetOf(fields) };
}

function fieldSetOf(value: unknown): Record<string, object> {
  const set: Record<string, object> = {};
  if (isRecord(value)) {
    for (const key in value) set[`f:${key}`] = ATOMIC_LISTS.includes(key) ? {} : fieldSetOf(value[key]);
  } else if (Array.isArray(value)) {
    for (const item of value.filter(isRecord)) {
      const key = MERGE_KEYS.find((each) => each in item)!;
      set[`k:{"${key}":${JSON.stringify(item[key])}}`] = { '.': {}, ...fieldSetOf(item) };
    }
  }
  return set;
}
