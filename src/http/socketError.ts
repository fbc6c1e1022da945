import { messageOf } from '../model/errors/errors.js';

/**
 * An error that says what went wrong with a connection, and keeps Node's `code`, such as `ECONNREFUSED`. Node's error
 * is not attached as `cause`, because it can hold the bytes that were received, or a proxy's password.
 */
export function socketError(what: string, error: unknown): Error {
  const { code, errors } = error as { code?: unknown; errors?: unknown };
  // For a host with several IP addresses, Node gives an `AggregateError` whose reasons are in `errors` alone.
  const reason = Array.isArray(errors) ? errors.map(messageOf).join(', ') : messageOf(error).trim();
  if (typeof code !== 'string') return new Error(`${what}: ${reason}`);
  return Object.assign(new Error(`${what}: ${reason}${reason.includes(code) ? '' : ` (${code})`}`), { code });
}
