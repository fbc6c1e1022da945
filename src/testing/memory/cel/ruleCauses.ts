import { getField } from '../../../model/json.js';
import type { Document } from '../document.js';
import { duplicateValue, forbiddenValue, invalidValue, NO_FIELD, requiredValue, type Cause } from '../refusal.js';
import { propertyOf } from '../schema/decodeCustom.js';
import { NO_OVERLOAD } from './evaluator.js';

/** An entry of `x-kubernetes-validations`. */
export interface Rule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly reason?: string;
  readonly fieldPath?: string;
  readonly optionalOldSelf?: boolean;
}

/** The part of an object that a rule stands on. */
interface Site {
  readonly self: unknown;
  readonly schema: Document;
  readonly path: string;
}

const LONGEST_MESSAGE = 5 * 1024;

export const NOT_CHECKED = invalidValue(
  NO_FIELD,
  null,
  'some validation rules were not checked because the object was invalid; correct the existing errors to complete validation',
);

/** The cause for a rule whose evaluation failed. */
export function errorCause({ rule, message }: Rule, { schema, path }: Site, why: string): Cause {
  const name = (message || rule).trim();
  const detail =
    why === NO_OVERLOAD
      ? `'${why}': call arguments did not match a supported operator, function or macro signature for rule: ${name}`
      : `${why} evaluating rule: ${name}`;
  return invalidValue(path || NO_FIELD, schema.type ?? '', detail);
}

/** The cause for a rule that is false. `computed` is what its `messageExpression` gave. */
export function failureCause(rule: Rule, { schema, path }: Site, computed: unknown): Cause {
  const text = typeof computed === 'string' ? computed.trim() : '';
  const usable = text !== '' && !text.includes('\n') && text.length <= LONGEST_MESSAGE;
  const detail = usable ? text : rule.message?.trim() || `failed rule: ${rule.rule.trim()}`;
  const field = [path, relativePathOf(rule.fieldPath ?? '', schema)].filter(Boolean).join('.') || NO_FIELD;
  const shown = schema.type ?? '';
  switch (rule.reason) {
    case 'FieldValueForbidden':
      return forbiddenValue(field, detail);
    case 'FieldValueRequired':
      return requiredValue(field, detail);
    case 'FieldValueDuplicate':
      return duplicateValue(field, shown);
    default:
      return invalidValue(field, shown, detail);
  }
}

/** A `fieldPath` such as `.limits['a.b']` as the server shows it: `limits[a.b]`. */
function relativePathOf(fieldPath: string, root: Document): string {
  let [path, schema] = ['', root];
  for (const [, plain, quoted] of fieldPath.matchAll(/\.([^.[]+)|\['((?:\\.|[^'])*)'\]/g)) {
    const key = plain ?? quoted!.replace(/\\(.)/g, '$1');
    path += getField(schema.properties, key) ? `${path && '.'}${key}` : `[${key}]`;
    schema = propertyOf(schema, key) ?? {};
  }
  return path;
}
