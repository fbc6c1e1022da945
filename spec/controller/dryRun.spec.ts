import { describe, expect, it } from '@jest/globals';
import { defineResources, manifest } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { pass } from '../support/virtualTime.js';
import { at, widget, Widget, world } from './harness.js';

const resources = defineResources(Widget, { pages: ConfigMap });
const pagesOf = (widget) => resources.prepare(widget, { pages: [manifest(ConfigMap, { metadata: { name: 'home' } })] });
const statusOf = ({ pages }) => ({ pages: pages.length });

describe('controller: a dry run of apply', () => {
  it('stores neither the children nor the status that is computed from them, and causes no run', async () => {
    const { start, other, read, outcomes } = world(widget('a'));
    const before = await read('a');
    await start({
      owns: resources,
      reconcile: async (object, { apply, setStatus }) =>
        setStatus(await apply(pagesOf(object), { dryRun: true }), statusOf),
    });
    await pass(60_000);
    expect(outcomes).toMatchObject([{ value: { status: { pages: 1 } } }]);
    expect([await read('a'), await other.get(ConfigMap, at('home'))]).toEqual([before, undefined]);
  });

  it('does not leak into a later status write of the same run', async () => {
    const { start, read } = world(widget('a'));
    const ready = { type: 'Ready', status: 'True' };
    await start({
      async reconcile(object, { apply, setStatus, setConditions }) {
        await setStatus(await apply(pagesOf(object), { dryRun: true }), statusOf);
        await setConditions([ready]);
      },
    });
    expect((await read('a')).status).toEqual({ conditions: [expect.objectContaining(ready)] });
  });
});
