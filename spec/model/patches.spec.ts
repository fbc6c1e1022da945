import { test } from '@jest/globals';
import fc from 'fast-check';
import { cloneJson, deepEqual, deepFreeze, getField, isRecord, setField } from '../../src/model/json.js';
import { jsonPatchOf } from '../../src/model/jsonPatch.js';
import { afterMergePatch, differences, holdsNull, mergePatchOf } from '../../src/model/patches.js';
import { jsonRecord } from '../cluster/support/jsonValues.js';

const check = (rule: (first: any, second: any) => boolean) =>
  fc.assert(fc.property(jsonRecord, jsonRecord, rule), { seed: 1, numRuns: 3000 });

/** RFC 7386, naively. */
function merged(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const result = isRecord(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setField(result, key, merged(getField(result, key), value));
  }
  return result;
}

test('the merge patch of the differences leads from one object to the other, unless it sets a null', () => {
  check((before, after) => {
    const changes = differences(before, after);
    fc.pre(!changes.some((change) => holdsNull(change.after)));
    return deepEqual(merged(before, mergePatchOf(changes)), after);
  });
});

test('the JSON patch of the differences leads from one object to the other', () => {
  check((before, after) => {
    const result = cloneJson(before);
    for (const step of jsonPatchOf(differences(before, after))) {
      const keys = step.path
        .split('/')
        .slice(1)
        .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
      const last = keys.pop()!;
      const parent = keys.reduce(getField, result);
      if ('value' in step) setField(parent, last, step.value);
      else delete parent[last];
    }
    return deepEqual(result, after);
  });
});

test('afterMergePatch merges as RFC 7386 says, and changes neither argument', () => {
  check((value, patch) => deepEqual(afterMergePatch(deepFreeze(value), deepFreeze(patch)), merged(value, patch)));
});
