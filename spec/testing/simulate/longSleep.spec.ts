import { createHook } from 'node:async_hooks';
import { expect, it } from '@jest/globals';
import { simulate } from 'rxkube/testing';
import { leaveFor } from './support/clockwork.js';
import { copying, only } from './support/scene.js';

/** How many Promises a simulation makes. It makes one or more for each timer that comes due. */
async function costOfSleeping(duration: number): Promise<number> {
  let promises = 0;
  const counter = createHook({ init: (_id, type) => void (type === 'PROMISE' && promises++) }).enable();
  await simulate({ ...copying, workload: leaveFor(duration), faults: only() }).finally(() => counter.disable());
  return promises;
}

it('a sleep of a day costs no more than one of ten minutes, though a watch is open', async () => {
  const short = await costOfSleeping(10 * 60_000);
  expect(await costOfSleeping(24 * 3_600_000)).toBeLessThan(1.1 * short);
});
