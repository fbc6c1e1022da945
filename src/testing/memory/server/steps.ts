import type { ApiReply } from '../../../model/transport.js';
import type { Operation } from '../../../webhooks/admission/options.js';
import type { ServerObject } from '../document.js';

/** What admission is asked about. A write to a subresource has that one's objects, such as Scales. */
export interface Change {
  readonly operation: Operation;
  readonly object?: ServerObject;
  readonly old?: ServerObject;
}

/**
 * The first step of a write: the request is decoded, and a patch is applied. Nothing is stored until the last step, so
 * a write may wait between two steps, and be dropped or prepared again.
 */
export interface Prepared<T = ApiReply> {
  /** What the mutators get. A delete has nothing for them. */
  readonly proposal?: Change & { readonly object: ServerObject };
  /** Fills in what the server sets, and validates. `mutated` is what the mutators made, if they changed anything. */
  check(mutated?: ServerObject): Checked<T>;
}

/** The second step of a write: it is valid. */
export interface Checked<T = ApiReply> {
  /** What the validators get. The delete of a collection has one change for each object, and any other write one. */
  readonly changes: readonly Change[];
  commit(): T;
  /** For a collection: carries out the changes before the one that was refused. */
  commitFirst?(count: number): void;
}

/** The same write, with another result. */
export function giving<T, U>(prepared: Prepared<T>, project: (result: T) => U): Prepared<U> {
  return {
    proposal: prepared.proposal,
    check(mutated) {
      const checked = prepared.check(mutated);
      return { ...checked, commit: () => project(checked.commit()) };
    },
  };
}
