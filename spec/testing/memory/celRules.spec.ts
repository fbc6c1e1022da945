import { describe, expect, test } from '@jest/globals';
import { memoryCluster, simulate } from 'rxkube/testing';
import { defer, mergeWith, NEVER } from 'rxjs';
import { definitionOf, kindCalled } from '../../conformance/kinds.js';
import { integer, intOrString, rules, struct } from '../../conformance/schemas/parts.js';
import { recordingLogger } from '../../support/loggers.js';
import { failureOf } from '../../support/failures.js';

const Thing = kindCalled('Thing');
const thing = (name: string, size = 1) => ({ metadata: { namespace: 'default', name }, spec: { size } });
const definitionWith = (...all: (string | object)[]) =>
  definitionOf(Thing, struct({ spec: struct({ size: integer, port: intOrString }, rules(...all)) }));

// It comes first, so that the evaluator is loaded on virtual time.
test('rules hold in a simulation, which goes the same way whether or not it loads the evaluator', async () => {
  async function course() {
    const seen: number[][] = [];
    await simulate({
      objects: [definitionWith('self.size > 1')],
      operator: ({ cluster }) =>
        defer(async () => {
          const { code } = await failureOf(cluster.create(Thing, thing('a')));
          seen.push([code, Date.now(), Math.random()]);
        }).pipe(mergeWith(NEVER)),
      workload: ({ cluster }) => cluster.create(Thing, thing('b', 2)),
      mixedRuns: 1,
    });
    return seen;
  }
  const first = await course();

  expect(first[0][0]).toBe(422);
  expect(await course()).toEqual(first);
});

describe('a rule that the in-memory cluster cannot run', () => {
  test.each([
    ['an unknown function', "true || isSemver('1.0.0')", 'it has no function isSemver'],
    ['an unknown overload', "string(ip('::1')) == ''", 'no matching overload'],
    ['unknown syntax', '[?self.?size] == []', ''],
    ['an unknown variable', 'other > 0', 'unresolved attribute'],
    ['a pattern that JavaScript lacks', "'a'.find('a(?i)b') == 'b'", 'JavaScript has no pattern'],
  ])('for %s is skipped, and reported once', async (_, rule, why) => {
    const logger = recordingLogger();
    const cluster = memoryCluster({ objects: [definitionWith(rule)], logger });
    for (const name of ['a', 'b']) await cluster.create(Thing, thing(name));

    expect(logger.lines).toEqual([expect.stringContaining(`skips "${rule}" in the CEL rules of Thing`)]);
    expect(logger.lines[0]).toContain(why);
  });

  test('does not stop the others', async () => {
    const cluster = memoryCluster({
      objects: [definitionWith('isSemver("")', 'self.size > 1')],
      logger: recordingLogger(),
    });

    await expect(cluster.create(Thing, thing('a'))).rejects.toThrow('failed rule: self.size > 1');
  });
});

test('a message that cannot be computed is reported, and its rule still refuses', async () => {
  const logger = recordingLogger();
  const rule = { rule: 'false', message: 'plain', messageExpression: 'unknown()' };
  const cluster = memoryCluster({ objects: [definitionWith(rule)], logger });

  await expect(cluster.create(Thing, thing('a'))).rejects.toThrow('plain');
  expect(logger.lines).toEqual([expect.stringContaining('"unknown()"')]);
});

test('an object that exists from the start must obey the rules of its definition', () => {
  const objects = [definitionWith('self.size > 1'), { apiVersion: Thing.apiVersion, kind: 'Thing', ...thing('a') }];

  expect(() => memoryCluster({ objects })).toThrow('failed rule: self.size > 1');
});
