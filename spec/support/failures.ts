import { inspect } from 'node:util';

/** The error with which `work` rejects or throws. If it succeeds, the test fails. */
export async function failureOf(work: Promise<unknown> | (() => unknown)): Promise<any> {
  let value: unknown;
  try {
    value = await (typeof work === 'function' ? work() : work);
  } catch (error) {
    return error;
  }
  throw new Error(`Expected a failure, but got ${inspect(value)}`);
}

/** All that a logger could print of an error: its message, stack, fields and causes. */
export const everythingIn = (error: unknown) => inspect(error, { depth: Infinity, showHidden: true });
