import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { NEVER, of } from 'rxjs';
import * as z from 'zod';
import { crdOf, customKind, installCrds } from 'rxkube/crd';
import { ConfigMap, CustomResourceDefinition } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { createCluster } from '../../src/cluster/createCluster.js';
import { dryRunAll } from '../support/dryRunAll.js';

const names = { group: 'example.com', version: 'v1', kind: 'Thing', plural: 'things', namespaced: true };
const Thing = customKind({ ...names, spec: z.object({ size: z.int().default(2) }) });
const crd = crdOf(Thing);
const established = { acceptedNames: crd.spec.names, conditions: [{ type: 'Established', status: 'True' }] };

/** A server whose answers the test changes as time passes. */
function serverWith(state: { status?: object; listCode?: number; mute?: boolean }) {
  const request = ({ verb }) => {
    if (state.mute) return NEVER;
    if (verb === 'list') return of({ code: state.listCode ?? 200, body: { metadata: {}, items: [] } });
    const metadata = { ...crd.metadata, uid: 'uid', resourceVersion: '1' };
    return of({ code: 200, body: JSON.parse(JSON.stringify({ ...crd, metadata, status: state.status })) });
  };
  return createCluster({ name: 'east', transport: { request, close() {} } });
}

function settlingOf(promise) {
  const result = { state: 'pending' };
  promise.then(
    () => (result.state = 'resolved'),
    ({ message }) => (result.state = message),
  );
  return result;
}

beforeEach(() => void jest.useFakeTimers());
afterEach(() => {
  const timers = jest.getTimerCount();
  jest.useRealTimers();
  expect(timers).toBe(0);
});

describe('installCrds', () => {
  it('waits until the definition is established, and then until it is served', async () => {
    const state = { listCode: 404 };
    const result = settlingOf(installCrds(serverWith(state), [Thing]));
    for (const change of [{}, { status: established }, { listCode: 503 }]) {
      Object.assign(state, change);
      await jest.advanceTimersByTimeAsync(1000);
      expect(result.state).toBe('pending');
    }
    state.listCode = 200;
    await jest.advanceTimersByTimeAsync(200);
    expect(result.state).toBe('resolved');
  });

  it.each([
    [{ mute: true }, 'the server has not answered'],
    [{}, 'its names are not accepted yet'],
    [
      { status: { ...established, conditions: [{ type: 'Established', status: 'False', message: 'installing' }] } },
      'it is not established (installing)',
    ],
    [{ status: established, listCode: 404 }, 'it is established but not served yet'],
  ])('names the cause at the timeout, and not before: %#', async (state, cause) => {
    const result = settlingOf(installCrds(serverWith(state), [Thing], { timeout: 5050 }));
    await jest.advanceTimersByTimeAsync(5049);
    expect(result.state).toBe('pending');
    await jest.advanceTimersByTimeAsync(1);
    expect(result.state).toContain(`cluster "east" after 5050 ms: things.example.com: ${cause}`);
  });

  it.each([
    ['its option', { dryRun: true }, []],
    ['a middleware', {}, [dryRunAll]],
  ])('stores nothing and waits for nothing in a dry run by %s', async (_, options, middleware) => {
    const cluster = memoryCluster({ middleware });
    const result = settlingOf(installCrds(cluster, [Thing], options));
    await jest.advanceTimersByTimeAsync(10);
    expect([result.state, cluster.requests.length]).toEqual(['resolved', 2]);
    expect(await cluster.direct.get(CustomResourceDefinition, crd)).toBeUndefined();
  });

  it('is not misled by a conflict over a name that it no longer asks for', async () => {
    const conflict = { type: 'NamesAccepted', status: 'False', message: '"old" is already in use' };
    const state = { status: { conditions: [conflict] } };
    const result = settlingOf(installCrds(serverWith(state), [Thing]));
    await jest.advanceTimersByTimeAsync(1000);
    state.status = established;
    await jest.advanceTimersByTimeAsync(200);
    expect(result.state).toBe('resolved');
  });

  it("stops at once with the signal's reason", async () => {
    const controller = new AbortController();
    const result = settlingOf(installCrds(serverWith({}), [Thing], { signal: controller.signal }));
    await jest.advanceTimersByTimeAsync(100);
    controller.abort(new Error('shutting down'));
    await jest.advanceTimersByTimeAsync(0);
    expect(result.state).toBe('shutting down');
  });

  it('needs no timer when the server is ready at once, as an in-memory cluster is', async () => {
    const cluster = memoryCluster();
    await installCrds(cluster, [Thing]);
    const created = await cluster.create({ ...Thing }, { metadata: { namespace: 'default', name: 'a' }, spec: {} });
    expect(created.spec).toEqual({ size: 2 });
  });

  it('takes one kind twice, and no kind at all', async () => {
    await expect(installCrds(serverWith({ status: established }), [Thing, crd])).resolves.toBeUndefined();
    await expect(installCrds(serverWith({ mute: true }), [])).resolves.toBeUndefined();
  });

  it('refuses bad arguments before it sends anything', async () => {
    const cluster = serverWith({ mute: true });
    const v2 = customKind({ ...names, version: 'v2', spec: z.object({}) });
    await expect(installCrds(cluster, [Thing, v2])).rejects.toThrow('two of the kinds are named things.example.com');
    await expect(installCrds(cluster, [ConfigMap])).rejects.toThrow('kinds[0] must be a kind from customKind');
    await expect(installCrds(cluster, Thing)).rejects.toThrow('must be an array');
    await expect(installCrds(cluster, [Thing], { timeout: 0 })).rejects.toThrow('option "timeout"');
  });
});
