import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { filter, firstValueFrom, tap } from 'rxjs';
import {
  controller,
  defineResources,
  isNotFound,
  manifest,
  request,
  whileLeader,
  type Cluster,
  type MiddlewareOptions,
} from 'rxkube';
import { ConfigMap, Namespace, Service } from 'rxkube/kinds';
import { eventually } from '../support/eventually.js';
import { failureOf } from '../support/failures.js';
import { record } from '../support/observables.js';

/** Gives a cluster with these options, and another on the same server with none. */
export type Open = (options: MiddlewareOptions) => { cluster: Cluster; direct: Cluster };

/** What middleware, `request` and `dryRun` do through a whole `Cluster`. It runs in memory and on a real server. */
export function seamRules(open: Open): void {
  let cluster: Cluster;
  let direct: Cluster;
  let namespace: string;
  let heard: string[];
  let change: (request: any) => object;

  beforeEach(async () => {
    [heard, change] = [[], () => ({})];
    const audit = (sent, next) =>
      next({ ...sent, ...change(sent) }).pipe(
        tap(({ code }) => heard.push([sent.verb, sent.kind?.kind, sent.subresource, code].filter(Boolean).join(' '))),
      );
    ({ cluster, direct } = open({ middleware: [audit], userAgent: 'shop-operator/1.2' }));
    namespace = (await direct.create(Namespace, { metadata: { generateName: 'seam-' } })).metadata.name;
  });
  afterEach(() => cluster.close());

  const at = (name: string) => ({ namespace, name });
  const settings = () => direct.create(ConfigMap, { metadata: at('settings'), data: { a: '1' } });
  const service = () =>
    direct.create(Service, { metadata: at('web'), spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });
  const STATUS = { loadBalancer: { ingress: [{ hostname: 'web.example.com' }] } };

  test("middleware sees a controller's lists, watches, finalizer, children, status, Events and Lease", async () => {
    const resources = defineResources(Service, { configMaps: ConfigMap });
    const owner = await service();
    const operator = record(
      controller(cluster, Service, {
        name: 'seam',
        watch: { namespace },
        owns: resources,
        finalizer: { name: 'example.com/seam', cleanUp: () => undefined },
        async reconcile(object, { apply, setStatus, record }) {
          await apply(
            resources.prepare(object, { configMaps: [manifest(ConfigMap, { metadata: { name: 'child' } })] }),
          );
          await setStatus(STATUS as any);
          await record({ reason: 'Done', message: 'done' });
        },
      }).pipe(whileLeader(cluster, { namespace, name: 'seam' })),
    );
    const wanted = [
      ...['get Lease 404', 'create Lease 201', 'list Service 200', 'watch Service 200', 'list ConfigMap 200'],
      ...['watch ConfigMap 200', 'patch Service 200', 'patch ConfigMap 201', 'patch Service status 200'],
      'create Event 201',
    ];
    await eventually(() => expect(heard).toEqual(expect.arrayContaining(wanted)));
    operator.stop();
    expect((await direct.get(Service, owner))!.status).toMatchObject(STATUS);
  });

  test('the user agent names the field manager of a write that names none', async () => {
    const made = await cluster.create(ConfigMap, { metadata: at('a'), data: { a: '1' } }, { keepManagedFields: true });
    expect(made.metadata.managedFields).toMatchObject([{ manager: 'shop-operator' }]);
  });

  test('a middleware can narrow a watch', async () => {
    await settings();
    await direct.create(ConfigMap, { metadata: { ...at('mine'), labels: { team: 'a' } } });
    change = ({ query }) => ({ namespace, query: { ...query, labelSelector: 'team=a' } });
    const snapshot = await firstValueFrom(cluster.reflect(ConfigMap).pipe(filter(({ size }) => size > 0)));
    expect(snapshot.list().map(({ metadata }) => metadata.name)).toEqual(['mine']);
  });

  describe.each<[string, object]>([
    ['the option dryRun', { dryRun: true }],
    ['a middleware that adds dryRun to the query', {}],
  ])('%s', (_, options) => {
    beforeEach(() => {
      if (!('dryRun' in options)) change = ({ query }) => ({ query: { ...query, dryRun: 'All' } });
    });
    const data = { a: '2' };

    test.each<[string, (object: any) => Promise<unknown>, unknown]>([
      ['create', () => cluster.create(ConfigMap, { metadata: at('new'), data }, options), { data }],
      [
        'apply',
        () => cluster.apply(ConfigMap, { metadata: at('new'), data }, { ...options, fieldManager: 'a' }),
        { data },
      ],
      ['patch', (object) => cluster.patch(ConfigMap, object, { data }, options), { data }],
      ['edit', (object) => cluster.edit(ConfigMap, object, (draft) => (draft.data = data), options), { data }],
      ['delete', async (object) => ({ found: await cluster.delete(ConfigMap, object, options) }), { found: true }],
      [
        'request',
        () => request(cluster, { verb: 'delete', kind: ConfigMap, ...at('settings'), ...options }),
        { status: 'Success' },
      ],
    ])('has %s answer as it would, and store nothing', async (_, write, reply) => {
      const object = await settings();
      expect(await write(object)).toMatchObject(reply as any);
      expect(await direct.list(ConfigMap, { namespace, fieldSelector: 'metadata.name!=kube-root-ca.crt' })).toEqual([
        object,
      ]);
    });

    test('has patchStatus store nothing', async () => {
      const object = await service();
      expect((await cluster.patchStatus(Service, object, STATUS, options)).status).toMatchObject(STATUS);
      expect(await direct.get(Service, object)).toEqual(object);
    });

    test('is refused as the real write would be', async () => {
      await settings();
      await expect(cluster.create(ConfigMap, { metadata: at('settings') }, options)).rejects.toThrow('AlreadyExists');
    });
  });

  describe('request', () => {
    test('gives JSON, or text where the server answers in text', async () => {
      expect(await request(cluster, { path: '/version' })).toMatchObject({ major: '1' });
      expect(await request(cluster, { path: '/livez' })).toBe('ok');
    });

    test('creates, reads, replaces, lists and deletes by path', async () => {
      const path = `/api/v1/namespaces/${namespace}/configmaps`;
      await request(cluster, { verb: 'create', path, body: { metadata: { name: 'a' }, data: { a: '1' } } });
      const read: any = await request(cluster, { path: `${path}/a` });
      await request(cluster, { verb: 'update', path: `${path}/a`, body: { ...read, data: { a: '2' } } });
      const page: any = await request(cluster, { path, query: { fieldSelector: 'metadata.name=a' } });
      expect(page.items).toMatchObject([{ data: { a: '2' }, metadata: { managedFields: [expect.anything()] } }]);
      await request(cluster, { verb: 'delete', path: `${path}/a` });
      expect(isNotFound(await failureOf(request(cluster, { path: `${path}/a` })))).toBe(true);
      expect(heard).toEqual(['create 201', 'get 200', 'update 200', 'list 200', 'delete 200', 'get 404']);
    });

    test('gives a list by kind as the server sends it', async () => {
      expect(await request(cluster, { kind: ConfigMap, namespace })).toMatchObject({ kind: 'ConfigMapList' });
    });

    test.each(['/api/v1/nothings', '/apis/nowhere.example.com/v1/things'])('says that %s is not served', (path) =>
      expect(request(cluster, { path })).rejects.toThrow(/404 NotFound.*the server does not serve/),
    );
  });
}
