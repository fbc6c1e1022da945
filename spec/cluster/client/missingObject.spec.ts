import { describe, expect, test } from '@jest/globals';
import { request } from '../../../src/cluster/requests/request.js';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import { ConfigMap } from '../../../src/kinds/index.js';
import { memoryCluster } from '../../../src/testing/memory/memoryCluster.js';
import { scriptedCluster, Thing } from '../support/scriptedCluster.js';

const ref = { namespace: 'ns', name: 'a' };
const status = (fields: object) => ({ kind: 'Status', reason: 'NotFound', ...fields });

function answering(body: unknown, code: number) {
  const { cluster } = scriptedCluster((call) => call.reply(body, code));
  const writes: unknown[] = [];
  writeLogOf(cluster).writes$.subscribe((write) => writes.push(write));
  return { cluster, writes };
}

describe('a 404', () => {
  test.each([
    ['names the object', status({ details: { name: 'a', group: 'example.com', kind: 'things' } })],
    ['names it as an aggregated API may', status({ details: { name: 'ns/a', group: 'example.com', kind: 'others' } })],
    ['names it in its message alone', status({ message: 'things.example.com "a" not found' })],
    ['says no more than that', status({})],
  ])('whose Status %s proves it missing', async (_, body) => {
    const { cluster, writes } = answering(body, 404);
    expect([await cluster.get(Thing, ref), await cluster.delete(Thing, ref)]).toEqual([undefined, false]);
    expect(writes).toMatchObject([{ name: 'a', gone: true }]);
  });

  test.each([
    ['a page', '<html>no route</html>', 'a proxy may have sent it: <html>no route'],
    ['no body', '', 'a proxy may have sent it'],
    ['JSON', { message: 'no route' }, 'a proxy may have sent it'],
    ['JSON with a reason', { reason: 'NotFound' }, 'a proxy or a webhook'],
    ['a Status about a cluster', status({ details: { name: 'east', kind: 'clusters' } }), 'a proxy or a webhook'],
    ['a Status about a namesake', status({ details: { name: 'a', kind: 'services' } }), 'a proxy or a webhook'],
    ['a Status with other words', status({ message: 'cluster "east" not found' }), 'a proxy or a webhook'],
    ["a webhook's denial", status({ message: 'admission webhook "x" denied the request' }), 'a proxy or a webhook'],
    ["the server's text for a path", '404 page not found', 'is the CRD installed'],
    [
      "the server's Status for a path",
      status({ message: 'the server could not find the requested resource', details: {} }),
      'is the CRD installed',
    ],
  ])('with %s is an error', async (_, body, hint) => {
    const { cluster, writes } = answering(body, 404);
    await expect(cluster.get(Thing, ref)).rejects.toThrow(hint);
    await expect(cluster.delete(Thing, ref)).rejects.toThrow('404');
    expect(writes).toEqual([]);
  });

  test("of the in-memory cluster's faults is the server's own", async () => {
    const cluster = memoryCluster();
    cluster.faults.fail({ verb: 'get' }, { code: 404 });
    expect(await cluster.get(ConfigMap, ref)).toBeUndefined();
  });
});

describe('a 200 to a delete', () => {
  test.each([{}, { ok: true }, { kind: 'Status', status: 'Failure' }])('with the body %j is an error', async (body) => {
    const { cluster, writes } = answering(body, 200);
    await expect(cluster.delete(Thing, ref)).rejects.toThrow('did a proxy answer?');
    expect(writes).toEqual([]);
  });

  test("by path is not noted as a write when it is a gateway's page", async () => {
    const { cluster, writes } = answering('<html>Sign in</html>', 200);
    await request(cluster, { verb: 'delete', path: '/apis/example.com/v1/namespaces/ns/things/a' });
    expect(writes).toEqual([]);
  });
});
