import { describe, expect, it } from '@jest/globals';
import { ConnectionError, deleteAll } from 'rxkube';
import { CustomResourceDefinition } from 'rxkube/kinds';
import { scriptedCluster, Thing, Zone } from '../support/scriptedCluster.js';

const selection = { namespace: 'ns', labelSelector: 'app=old' };

async function refusalOf(...args): Promise<string> {
  const { cluster, calls } = scriptedCluster((call) => call.page([]));
  const outcome = await (deleteAll as any)(cluster, ...args).catch(({ message }) => message);
  expect(calls).toEqual([]);
  return outcome;
}

describe('deleteAll', () => {
  it.each<any>([
    '',
    ' \t',
    {},
    { matchLabels: {} },
    { matchLabels: undefined },
    { matchExpressions: [] },
    { matchLabels: {}, matchExpressions: [] },
  ])('refuses the empty selector %j, even beside a field selector', async (labelSelector) => {
    expect(await refusalOf(Thing, { namespace: 'ns', labelSelector, fieldSelector: 'metadata.name=a' })).toBe(
      'deleteAll: option "labelSelector" is empty, so it would delete every object',
    );
  });

  it.each([
    [undefined],
    [null],
    [','],
    [[]],
    [new Map([['a', 'b']])],
    [{ app: undefined }],
    [{ matchLabels: { app: undefined } }],
  ])('refuses %p for a selector', async (labelSelector) => {
    expect(await refusalOf(Thing, { namespace: 'ns', labelSelector })).toMatch(/^deleteAll: option "labelSelector"/);
  });

  it.each<[any[], string]>([
    [[Thing], '"labelSelector" is required'],
    [[Thing, { labelSelector: 'a' }], 'Thing is namespaced, so option "namespace" is required'],
    [[Thing, { ...selection, namespace: '' }], '"namespace" must not be empty'],
    [[Thing, { ...selection, namespace: '..' }], '"namespace" must not be ".."'],
    [[Thing, { ...selection, namespace: ['a', 'b'] }], '"namespace" must be a string'],
    [[Zone, selection], 'Zone is cluster-scoped, so it takes no namespace'],
    [[Thing, { ...selection, name: 'a' }], '"name" is unknown'],
    [[CustomResourceDefinition, { labelSelector: 'a' }], 'would keep their custom resources'],
    [[Thing, selection, { dryRun: true }], 'belong in the third argument'],
  ])('refuses other bad input (%#)', async (args, message) => {
    expect(await refusalOf(...args)).toContain(message);
  });

  it('shows middleware the kind and the namespace, and sends the selector in the query and a dry run in the body', async () => {
    const { cluster, last } = scriptedCluster((call) => call.page([]));
    await deleteAll(cluster, Thing, { ...selection, dryRun: true });
    expect(last().request).toMatchObject({
      ...{ verb: 'delete', kind: Thing, namespace: 'ns', query: { labelSelector: 'app=old' } },
      body: { propagationPolicy: 'Background', dryRun: ['All'] },
    });
  });

  it("does not take a proxy's sign-in page for a success", async () => {
    const { cluster } = scriptedCluster((call) => call.reply('<html>'));
    await expect(deleteAll(cluster, Thing, selection)).rejects.toThrow(ConnectionError);
  });
});
