import { describe, expect, test } from '@jest/globals';
import { request } from 'rxkube';
import { writeLogOf } from '../../../src/cluster/writeLog.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { record } from '../../support/observables.js';
import { scriptedCluster, Thing, thing } from '../support/scriptedCluster.js';

const ref = { namespace: 'ns', name: 'a' };
const THINGS = '/apis/example.com/v1/namespaces/ns/things';
const answering = (options = {}) =>
  scriptedCluster((call) => (call.request.verb === 'list' ? call.page([]) : call.reply(thing('a'))), options);

describe('request', () => {
  test.each<[any, object]>([
    [{ path: '/version' }, { verb: 'get', path: '/version' }],
    [{ path: THINGS }, { verb: 'list', namespace: 'ns' }],
    [{ path: `${THINGS}/a/scale` }, { verb: 'get', ...ref, subresource: 'scale' }],
    [{ kind: Thing }, { verb: 'list', path: '/apis/example.com/v1/things' }],
    [
      { kind: Thing, namespace: 'ns', name: 'a?b' },
      { verb: 'get', path: `${THINGS}/a%3Fb` },
    ],
    [{ verb: 'create', kind: Thing, ...ref, subresource: 'token', body: {} }, { path: `${THINGS}/a/token` }],
    [{ verb: 'patch', kind: Thing, ...ref, body: {} }, { patchType: 'merge' }],
    [{ verb: 'patch', kind: Thing, ...ref, body: [] }, { patchType: 'json' }],
    [
      {
        verb: 'patch',
        path: `${THINGS}/a`,
        body: {},
        patchType: 'apply',
        fieldManager: 'me',
        query: { force: 'true' },
      },
      { patchType: 'apply', query: { fieldManager: 'me', force: 'true' } },
    ],
    [{ path: '/a', headers: { Accept: 'text/plain' } }, { headers: { accept: 'text/plain' } }],
  ])('%j is sent as %j', async (given, sent) => {
    const { cluster, last } = answering();
    await request(cluster, given);
    expect(last().request).toMatchObject(sent);
  });

  test.each<[any, string]>([
    [undefined, 'option "path" or option "kind" is required'],
    ['/version', 'options must be an object, not a string'],
    [{ path: '/a', kind: Thing }, 'not both'],
    [{ path: '/a', name: 'b' }, 'option "name" goes with "kind"'],
    [{ path: '/a?b=c' }, 'put the parameters in "query"'],
    [{ path: '/a', verb: 'watch' }, 'option "verb" must be'],
    [{ path: '/a', query: { watch: '1' } }, 'only cluster.watch opens a watch'],
    [{ path: '/a', body: {} }, 'a get takes no body'],
    [{ path: '/a', verb: 'patch' }, 'needs option "body"'],
    [{ path: '/a', patchType: 'json' }, 'needs verb "patch"'],
    [{ path: '/a', headers: { host: 'other.test' } }, 'is set by the connection alone'],
    [{ path: '/a', method: 'POST' }, 'option "method" is unknown'],
    [{ verb: 'delete', kind: Thing, namespace: 'ns' }, 'the name must be a string'],
    [{ verb: 'create', kind: Thing, ...ref, body: {} }, 'the path of a create has no name'],
    [{ kind: Thing, namespace: 'ns', subresource: 'scale' }, 'the name must be a string'],
    [{ kind: Thing, ...ref, subresource: '../b' }, 'option "subresource" must not hold "/"'],
  ])('%j is refused, and not sent', async (given, message) => {
    const { cluster, calls } = answering();
    await expect(request(cluster, given)).rejects.toThrow(message);
    expect(calls).toEqual([]);
  });

  test('refuses a third argument, whose dryRun it would otherwise ignore', async () => {
    const sending = (request as any)(answering().cluster, { verb: 'delete', kind: Thing, ...ref }, { dryRun: true });
    await expect(sending).rejects.toThrow('belong in the second argument');
  });

  test("leaves a subresource's reply its own kind, and freezes it", async () => {
    const scale = { apiVersion: 'autoscaling/v1', kind: 'Scale', metadata: ref };
    const { cluster } = scriptedCluster((call) => call.reply(scale));
    const reply: any = await request(cluster, { kind: Thing, ...ref, subresource: 'scale' });
    expect([reply, Object.isFrozen(reply.metadata)]).toEqual([scale, true]);
  });

  test('shows the text of a refusal from a path that is no resource, and blames no proxy', async () => {
    const { cluster } = scriptedCluster((call) => call.reply('[-]etcd failed', 500));
    const { message } = await failureOf(request(cluster, { path: '/readyz' }));
    expect(message).toBe('get /readyz on cluster "test": 500 InternalError ([-]etcd failed)');
  });

  test.each(['/api/v1/namespaces/a/secrets/b', '/api/v1/namespaces/a/%73ecrets/b/'])(
    'hides the values of the Secret at %s',
    async (path) => {
      const { cluster } = scriptedCluster((call) => call.refuse(422, { message: 'bad value hunter2' }));
      const error = await failureOf(request(cluster, { verb: 'patch', path, body: { stringData: { a: 'hunter2' } } }));
      expect(error.message).toContain('bad value [redacted]');
      expect(everythingIn(error)).not.toContain('hunter2');
    },
  );
});

describe('the log of writes', () => {
  const dryRuns = (sent, next) => next({ ...sent, query: { ...sent.query, dryRun: 'All' } });

  test('has a write by path, so that a controller waits to read it', async () => {
    const { cluster } = answering();
    const writes = record(writeLogOf(cluster).writes$);
    await request(cluster, { verb: 'update', path: `${THINGS}/a`, body: thing('a') });
    expect(writes.values).toMatchObject([{ kind: { plural: 'things' }, ...ref, object: thing('a') }]);
  });

  test.each<[string, object, (cluster) => Promise<unknown>]>([
    ['a dry-run create', {}, (cluster) => cluster.create(Thing, { metadata: ref }, { dryRun: true })],
    ['a dry-run delete', {}, (cluster) => cluster.delete(Thing, ref, { dryRun: true })],
    ['what a middleware made a dry run', { middleware: [dryRuns] }, (cluster) => cluster.delete(Thing, ref)],
    [
      'a write that is answered with no object of the kind',
      {},
      (cluster) => request(cluster, { verb: 'create', kind: Thing, ...ref, subresource: 'token', body: {} }),
    ],
  ])('leaves out %s', async (_, options, write) => {
    const { cluster, calls } = answering(options);
    const writes = record(writeLogOf(cluster).writes$);
    await write(cluster);
    expect([calls.length, writes.values]).toEqual([1, []]);
  });
});
