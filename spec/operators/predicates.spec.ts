import { describe, expect, it } from '@jest/globals';
import { annotationsChanged, generationChanged, labelsChanged } from '../../src/operators/predicates.js';
import { thing } from '../store/things.js';

const version = (metadata) => thing('a', {}, { generation: 1, ...metadata });
const change = (before, after): any => ({ type: 'modified', before: version(before), after: version(after) });
const deleting = { deletionTimestamp: '2026-01-01T00:00:00Z' };

describe.each([generationChanged, labelsChanged, annotationsChanged].map((each) => [each.name, each]))(
  '%s',
  (_, passes: any) => {
    it('passes additions and deletions', () => {
      expect(passes({ type: 'added', after: version({}) })).toBe(true);
      expect(passes({ type: 'deleted', before: version({}) })).toBe(true);
    });

    it('passes a deletionTimestamp only when it is new', () => {
      expect(passes(change({}, deleting))).toBe(true);
      expect(passes(change(deleting, deleting))).toBe(false);
    });

    it('stops a change of something else', () => {
      expect(passes(change({}, { resourceVersion: '2', finalizers: ['x'] }))).toBe(false);
    });
  },
);

describe('generationChanged', () => {
  it('passes a new generation', () => {
    expect(generationChanged(change({}, { generation: 2 }))).toBe(true);
  });

  it('passes another spec in the same generation, as after an etcd restore', () => {
    const [before, after] = [1, 2].map((size) => ({ ...version({}), spec: { size } }));

    expect(generationChanged({ type: 'modified', before, after })).toBe(true);
    expect(generationChanged({ type: 'modified', before, after: structuredClone(before) })).toBe(false);
  });

  it('passes every change of a kind without generations', () => {
    expect(generationChanged(change({ generation: undefined }, { generation: undefined }))).toBe(true);
  });
});

describe.each([
  ['labels', labelsChanged, 'annotations'],
  ['annotations', annotationsChanged, 'labels'],
])('%sChanged', (field, passes, other) => {
  const passesFor = (before, after) => passes(change({ [field]: before }, { [field]: after }));

  it('passes a key that is added, changed or removed', () => {
    expect([passesFor(undefined, { a: '' }), passesFor({ a: '1' }, { a: '2' }), passesFor({ a: '' }, {})]).toEqual([
      true,
      true,
      true,
    ]);
  });

  it(`ignores order, an empty map for none, and the ${other}`, () => {
    expect(passesFor({ a: '1', b: '2' }, { b: '2', a: '1' })).toBe(false);
    expect(passesFor(undefined, {})).toBe(false);
    expect(passes(change({}, { [other]: { a: '1' } }))).toBe(false);
  });
});
