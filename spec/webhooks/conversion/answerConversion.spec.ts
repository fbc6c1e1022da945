import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { answerConversion } from '../../../src/webhooks/conversion/answerConversion.js';
import { converting } from '../../../src/webhooks/conversion/converting.js';
import { backupsIn } from '../../crd/backups.js';
import { recordingLogger, silentLogger } from '../../support/loggers.js';

const { V1, V2 } = backupsIn('example.com', { breaks: ({ metadata }) => metadata.name === 'bad' });
const hooks = [converting([backupsIn('other.example.com').V2]), converting([V1, V2])];
const head = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview' };
const backup = (name, spec, { apiVersion } = V1) => ({
  apiVersion,
  kind: 'Backup',
  metadata: { namespace: 'n', name },
  spec,
});
const reviewOf = (objects, { apiVersion } = V2) =>
  JSON.stringify({ ...head, request: { uid: 'u', desiredAPIVersion: apiVersion, objects } });

describe('answerConversion', () => {
  it('converts the objects in their order, with the hook of their kind', () => {
    const objects = [backup('a', { copies: 1 }), backup('b', { replicas: 2 }, V2)];
    const { text, ...outcome } = answerConversion(hooks, reviewOf(objects), silentLogger);
    expect(outcome).toEqual({ result: 'converted', kind: 'Backup' });
    const convertedObjects = [backup('a', { replicas: 1 }, V2), objects[1]];
    expect(JSON.parse(text)).toEqual({
      ...head,
      response: { uid: 'u', result: { status: 'Success' }, convertedObjects },
    });
  });

  it('logs a converter that throws with the name of the object, and fails the review', () => {
    const logger = recordingLogger();
    const answer = answerConversion(hooks, reviewOf([backup('a', {}), backup('bad', {})]), logger);
    const message = 'Backup n/bad could not be converted from example.com/v1 to example.com/v2: this one is broken';
    expect(answer).toMatchObject({ result: 'failed', kind: 'Backup', error: { message: 'this one is broken' } });
    expect(JSON.parse(answer.text).response).toEqual({ uid: 'u', result: { status: 'Failure', message } });
    expect(logger.lines).toEqual([message]);
  });

  it('fails a review of a kind that it has no hook for, and reports no kind', () => {
    const { text, kind } = answerConversion([], reviewOf([backup('a', {})]), silentLogger);
    expect([JSON.parse(text).response.result.message, kind]).toEqual([
      expect.stringContaining('no "converting" hook'),
      undefined,
    ]);
  });

  it.each([
    '',
    '{"secret',
    'null',
    JSON.stringify(head),
    reviewOf({}),
    reviewOf([null]),
    reviewOf([{ kind: 'Backup' }]),
    reviewOf([backup({ toString: 1 }, {})]),
    reviewOf([]).replace('ConversionReview', 'AdmissionReview'),
  ])('gives nothing and logs nothing for what is no review: %#', (text) => {
    const logger = recordingLogger();
    expect([answerConversion(hooks, text, logger), logger.lines]).toEqual([undefined, []]);
  });

  it('passes on every 64-bit integer, there and back, also neighbours and those that it keeps', () => {
    const near = fc.tuple(fc.constantFrom(2n ** 53n, -(2n ** 53n), 10n ** 18n, 2n ** 63n - 9n), fc.bigInt(-8n, 8n));
    const integer = fc.oneof(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      near.map(([base, step]) => base + step),
    );
    const property = fc.property(fc.array(integer), fc.array(integer), (passed, kept) => {
      const fields = [`"data":[${passed}]`, `"extra":[${kept}]`, `"note":"\\":${passed[0]},"`];
      const there = reviewOf([backup('a', 0, V2)], V1).replace('"spec":0', `"spec":{${fields}}`);
      const [, objects] = /"convertedObjects":(.*)}}$/.exec(answerConversion(hooks, there, silentLogger).text);
      const back = reviewOf(0).replace('"objects":0', () => `"objects":${objects}`);
      const { text } = answerConversion(hooks, back, silentLogger);
      for (const field of fields) expect(text).toContain(field);
    });
    fc.assert(property, { seed: 20261231, numRuns: 300 });
  });
});
