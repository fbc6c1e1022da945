import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { nextConditions, nextStatus } from '../../../src/apply/status/nextStatus.js';

const stamps = { now: Date.parse('2030-01-01T00:00:00.900Z'), generation: 2 };
const fresh = { lastTransitionTime: '2030-01-01T00:00:00Z', observedGeneration: 2 };
const old = { lastTransitionTime: '2020-01-01T00:00:00Z', observedGeneration: 1 };
const condition = (type, status = 'True', more = {}) => ({ type, status, reason: 'Why', message: '', ...more });
const merged = (current, conditions) =>
  nextStatus({ status: { conditions: current } }, { conditions }, stamps).conditions;

describe('nextStatus', () => {
  it('has only the fields given, and the generation', () => {
    const status = nextStatus({ status: { a: 1, b: 2 } }, { a: 3, c: undefined, observedGeneration: 9 }, stamps);
    expect(status).toStrictEqual({ a: 3, observedGeneration: 2 });
  });

  it('stamps no generation on a kind that has none', () => {
    expect(nextStatus({}, { conditions: [condition('A', 'True', old)] }, { now: stamps.now })).toStrictEqual({
      conditions: [condition('A', 'True', { lastTransitionTime: fresh.lastTransitionTime })],
    });
  });

  it('keeps conditions that are not mentioned, in place, and adds new ones last', () => {
    const current = [condition('B', 'True', old), condition('A', 'True', old)];
    expect(merged(current, undefined)).toEqual(current);
    expect(merged(current, [])).toEqual(current);
    expect(merged(current, [condition('C'), condition('B', 'False')])).toEqual([
      condition('B', 'False', fresh),
      current[1],
      condition('C', 'True', fresh),
    ]);
  });

  it("moves lastTransitionTime only when the condition's status does", () => {
    expect(merged([condition('A', 'True', old)], [condition('A', 'True', { reason: 'Other' })])).toEqual([
      condition('A', 'True', { ...fresh, reason: 'Other', lastTransitionTime: old.lastTransitionTime }),
    ]);
  });

  it('counts the later of two updates of one type', () => {
    expect(merged([condition('A', 'True', old)], [condition('A', 'False'), condition('A', 'True')])).toMatchObject([
      { status: 'True', lastTransitionTime: old.lastTransitionTime },
    ]);
  });

  it('removes a condition, and makes no list in order to remove from it', () => {
    expect(merged([condition('A')], [{ type: 'A', remove: true }])).toEqual([]);
    expect(merged(undefined, [{ type: 'A', remove: true }])).toBeUndefined();
  });

  it.each([
    [undefined, 'A status must be a plain object, not undefined'],
    [Promise.resolve({}), 'A status must be a plain object'],
    [{ conditions: {} }, 'conditions must be an array'],
    [{ conditions: [{ status: 'True' }] }, 'conditions[0] needs a type'],
    [{ conditions: [{ type: 'A', status: true }] }, 'The condition "A" needs a status'],
  ])('refuses %j', (update, message) => expect(() => nextStatus({}, update, stamps)).toThrow(message));

  it('changes nothing when the same update comes again later', () => {
    const type = fc.constantFrom('A', 'B', '__proto__');
    const update = fc.oneof(
      fc.record({ type, status: fc.constantFrom('True', 'False') }),
      fc.record({ type, remove: fc.constant(true) }),
    );
    const property = fc.property(fc.array(fc.array(update)), (history) => {
      let status;
      history.forEach((conditions, step) => {
        status = nextStatus({ status }, { conditions }, { now: step * 2000, generation: step });
        expect(nextStatus({ status }, { conditions }, { now: step * 2000 + 1000, generation: step })).toEqual(status);
      });
    });
    fc.assert(property, { seed: 9, numRuns: 50 });
  });
});

describe('nextConditions', () => {
  it('keeps the other fields and their generation', () => {
    expect(nextConditions({ status: { url: 'a', observedGeneration: 1 } }, [condition('A')], stamps)).toEqual({
      url: 'a',
      observedGeneration: 1,
      conditions: [condition('A', 'True', fresh)],
    });
  });
});
