import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { AlarmQueue, type Alarm } from '../../../src/testing/simulate/time/alarmQueue.js';

test('alarms come by time, and then in the order of adding, whichever are deleted and however often', () => {
  const aStep = fc.record({ at: fc.nat(8), victim: fc.option(fc.nat(), { freq: 2 }) });
  const property = fc.property(fc.array(aStep, { maxLength: 60, size: 'max' }), (steps) => {
    const queue = new AlarmQueue();
    const [added, deleted] = [[] as Alarm[], new Set<Alarm>()];
    for (const { at, victim } of steps) {
      added.push(queue.add(at, () => undefined));
      if (victim === null) continue;
      const alarm = added[victim % added.length]!;
      queue.delete(alarm);
      deleted.add(alarm);
    }
    for (const alarm of added.filter((each) => !deleted.has(each)).sort((a, b) => a.at - b.at)) {
      expect(queue.next).toBe(alarm);
      queue.delete(alarm);
    }
    expect(queue.next).toBeUndefined();
  });
  fc.assert(property, { seed: 16 });
});
