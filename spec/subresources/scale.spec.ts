import { describe, expect, it } from '@jest/globals';
import { ConnectionError, scale } from 'rxkube';
import { scriptedCluster, Thing, thing, Zone } from '../cluster/support/scriptedCluster.js';

describe('scale', () => {
  it.each<[any[], string]>([
    [[Thing, thing('a'), -1], 'replicas must be a whole number from 0 to 2147483647, not -1'],
    [[Thing, thing('a'), 1.5], 'not 1.5'],
    [[Thing, thing('a'), 2 ** 31], 'not 2147483648'],
    [[Thing, thing('a'), NaN], 'not NaN'],
    [[Thing, thing('a'), '3'], 'not a string'],
    [[Thing, thing('a')], 'not undefined'],
    [[Zone, thing('a'), 1], "expected a Zone, but the object's kind is Thing"],
    [[Thing, { name: 'a' }, 1], 'needs a namespace'],
    [[Thing, thing('a'), 1, { dryrun: true }], '"dryrun" is unknown'],
    [[Thing, thing('a'), 1, { signal: AbortSignal.abort(new Error('enough')) }], 'enough'],
  ])('refuses bad input, and sends nothing (%#)', async (args, message) => {
    const { cluster, calls } = scriptedCluster();
    await expect((scale as any)(cluster, ...args)).rejects.toThrow(message);
    expect(calls).toEqual([]);
  });

  it("does not take a proxy's sign-in page for a success", async () => {
    const { cluster } = scriptedCluster((call) => call.reply('<html>'));
    await expect(scale(cluster, Thing, thing('a'), 1)).rejects.toThrow(ConnectionError);
  });
});
