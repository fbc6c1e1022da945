import { expect, it } from '@jest/globals';
import { eventRecorder } from '../../../src/index.js';
import { scriptedCluster, thing } from '../../cluster/support/scriptedCluster.js';
import { useVirtualTime } from '../../support/virtualTime.js';

useVirtualTime({ now: 0 });

const crowd = Array.from({ length: 4200 }, (_, index) => thing(`t${index}`));

function setUp() {
  const { cluster, calls } = scriptedCluster((call) => call.reply(thing('event')));
  const record = eventRecorder(cluster, { name: 'test' });
  return {
    fail: (object, message = 'the database is down') => record(object, { reason: 'Failed', message }),
    count: (verb: string) => calls.filter(({ request }) => request.verb === verb).length,
  };
}

it('repeats are folded for thousands of objects that take turns', async () => {
  const { fail, count } = setUp();
  for (const object of [...crowd, ...crowd, ...crowd]) await fail(object);
  expect([count('create'), count('patch')]).toEqual([crowd.length, crowd.length]);
});

it("an object's ration is not renewed by the Events of thousands of others", async () => {
  const { fail, count } = setUp();
  for (let n = 0; n < 25; n++) await fail(thing('noisy'), `try ${n}`);
  for (const object of crowd) await fail(object);
  await fail(thing('noisy'), 'too many');
  expect(count('create')).toBe(25 + crowd.length);
});
