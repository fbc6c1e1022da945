import { expect } from '@jest/globals';
import { TestScheduler, type RunHelpers } from 'rxjs/testing';

/** Runs `body` in `TestScheduler.run`, and checks its expectations with Jest. */
export function marbles(body: (helpers: RunHelpers) => void): void {
  new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(body);
}

/** A test that consists of one call of `marbles`. */
export const marbleTest = (body: (helpers: RunHelpers) => void) => () => marbles(body);
