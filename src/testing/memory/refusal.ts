import type { Status } from '../../model/errors/apiError.js';
import type { ApiReply } from '../../model/transport.js';

/** One fault in an object or in a request's options. */
export interface Cause {
  readonly reason: string;
  readonly message: string;
  readonly field: string;
}

/** The field of a cause that is about the whole object. */
export const NO_FIELD = '<nil>';

/** What a refusal says of the resource that it is about. */
export interface Subject {
  readonly group: string;
  readonly plural: string;
}

/** Thrown wherever the server refuses a request, and turned into the reply at its edge. */
export class Refusal extends Error {
  readonly reply: ApiReply;

  /** A `status` that is a string is sent as plain text. */
  constructor(code: number, status: Omit<Status, 'code'> | string) {
    super(typeof status === 'string' ? status : status.message);
    const failure = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure' };
    this.reply = { code, body: typeof status === 'string' ? status : { ...failure, ...status, code } };
  }
}

/** The reply for a {@link Refusal}. Any other error is thrown on. */
export function replyTo(error: unknown): ApiReply {
  if (error instanceof Refusal) return error.reply;
  throw error;
}

/** `configmaps`, or `deployments.apps`. */
export function qualified(name: string, group: string): string {
  return group ? `${name}.${group}` : name;
}

/** The `details` of a Status about one object. */
export function detailsOf({ group, plural }: Subject, name: string | undefined): NonNullable<Status['details']> {
  return { ...(name && { name }), ...(group && { group }), ...(plural && { kind: plural }) };
}

export function badRequest(message: string): Refusal {
  return new Refusal(400, { message, reason: 'BadRequest' });
}

export function forbidden(subject: Subject, name: string | undefined, why: string, causes?: Cause[]): Refusal {
  const message = `${qualified(subject.plural, subject.group)}${name ? ` "${name}"` : ''} is forbidden: ${why}`;
  const details = { ...detailsOf(subject, name), ...(causes && { causes }) };
  return new Refusal(403, { message, reason: 'Forbidden', details });
}

export function notFound(subject: Subject, name: string): Refusal {
  const message = `${qualified(subject.plural, subject.group)} "${name}" not found`;
  return new Refusal(404, { message, reason: 'NotFound', details: detailsOf(subject, name) });
}

/** The answer to a path that nothing serves. Only the built-in groups put it in a Status. */
export function noSuchPath(builtIn: boolean): Refusal {
  const message = 'the server could not find the requested resource';
  return new Refusal(404, builtIn ? { message, reason: 'NotFound', details: {} } : '404 page not found');
}

export function conflict(subject: Subject, name: string, why: string): Refusal {
  const message = `Operation cannot be fulfilled on ${qualified(subject.plural, subject.group)} "${name}": ${why}`;
  return new Refusal(409, { message, reason: 'Conflict', details: detailsOf(subject, name) });
}

export function expired(message: string): Refusal {
  return new Refusal(410, { message, reason: 'Expired' });
}

export function invalid(
  { group, kind }: { readonly group: string; readonly kind: string },
  name: string | undefined,
  causes: readonly Cause[],
): Refusal {
  const lines = [...new Set(causes.map(({ field, message }) => `${field}: ${message}`))];
  const list = lines.length === 1 ? lines[0] : `[${lines.join(', ')}]`;
  return new Refusal(422, {
    message: `${qualified(kind, group)} "${name ?? ''}" is invalid: ${list}`,
    reason: 'Invalid',
    details: { ...detailsOf({ group, plural: kind }, name), causes },
  });
}

/** A fault in a request's options, such as `PatchOptions`. */
export function invalidOptions(kind: string, cause: Cause): Refusal {
  return invalid({ group: 'meta.k8s.io', kind }, undefined, [cause]);
}

export function internalError(why: string): Refusal {
  const details = { causes: [{ message: why }] };
  return new Refusal(500, { message: `Internal error occurred: ${why}`, reason: 'InternalError', details });
}

/** An error that the real server does not classify. It goes out as a 500 with no reason, though no retry mends it. */
export function unclassified(message: string): Refusal {
  return new Refusal(500, { message });
}

/** The answer wherever a real server would do something that this one cannot. */
export function notModelled(what: string): Refusal {
  return new Refusal(501, { message: `the in-memory cluster does not model ${what}`, reason: 'NotImplemented' });
}

export function invalidValue(field: string, value: unknown, why: string): Cause {
  return { reason: 'FieldValueInvalid', message: `Invalid value: ${JSON.stringify(value)}: ${why}`, field };
}

export function requiredValue(field: string, why?: string): Cause {
  return { reason: 'FieldValueRequired', message: why ? `Required value: ${why}` : 'Required value', field };
}

export function forbiddenValue(field: string, why: string): Cause {
  return { reason: 'FieldValueForbidden', message: `Forbidden: ${why}`, field };
}

export function unsupportedValue(field: string, value: unknown, supported: readonly unknown[]): Cause {
  const list = supported.map((each) => JSON.stringify(typeof each === 'string' ? each : JSON.stringify(each)));
  const message = `Unsupported value: ${JSON.stringify(value)}: supported values: ${list.join(', ')}`;
  return { reason: 'FieldValueNotSupported', message, field };
}

/** A cause for a value that is none of `choices`. */
export function choiceFaults(field: string, value: unknown, choices: readonly unknown[]): Cause[] {
  return choices.includes(value) ? [] : [unsupportedValue(field, value, choices)];
}

/** A cause for a count below zero. */
export function negativeFaults(field: string, count = 0): Cause[] {
  return count < 0 ? [invalidValue(field, count, 'must be greater than or equal to 0')] : [];
}

export function duplicateValue(field: string, value: unknown): Cause {
  return { reason: 'FieldValueDuplicate', message: `Duplicate value: ${JSON.stringify(value)}`, field };
}

export function valueNotFound(field: string, value: unknown): Cause {
  return { reason: 'FieldValueNotFound', message: `Not found: ${JSON.stringify(value)}`, field };
}

export function tooLong(field: string, limit: number): Cause {
  const message = `Too long: may not be more than ${limit} ${limit === 1 ? 'byte' : 'bytes'}`;
  return { reason: 'FieldValueTooLong', message, field };
}
