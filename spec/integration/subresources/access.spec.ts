import { afterEach, describe, expect, test } from '@jest/globals';
import { connect, deleteAll, evict, request, scale, type Cluster, type Middleware } from 'rxkube';
import { ConfigMap, Deployment, Pod, Role, RoleBinding, ServiceAccount } from 'rxkube/kinds';
import { deploymentWith } from '../../conformance/kinds.js';
import { silentLogger } from '../../support/loggers.js';
import { eventually, freshNamespace, usePlane } from '../support/plane.js';

const HOUR = 3_600;
const plane = usePlane({ logger: silentLogger, apiServerFlags: ['--service-account-max-token-expiration=2h'] });

const tokenFor = (cluster, account, spec = {}): Promise<any> =>
  request(cluster, { verb: 'create', kind: ServiceAccount, ...account, subresource: 'token', body: { spec } });

describe('a token', () => {
  const account = async () => {
    const metadata = { namespace: await freshNamespace(plane), name: 'robot' };
    await plane.cluster.create(ServiceAccount, { metadata });
    return metadata;
  };

  test.each([
    ['lasts an hour by default', undefined, HOUR],
    ['may expire sooner than was asked for, and the reply says when', 365 * 24 * HOUR, 2 * HOUR],
  ])('%s', async (_, expirationSeconds, lifetime) => {
    const { status } = await tokenFor(plane.cluster, await account(), { expirationSeconds });
    const { iat, exp } = JSON.parse(Buffer.from(status.token.split('.')[1], 'base64url').toString());
    expect(exp - iat).toBe(lifetime);
    // The server reads its clock once for each of the two.
    expect(Math.abs(Date.parse(status.expirationTimestamp) / 1000 - exp)).toBeLessThan(600);
  });

  test('is refused for less than ten minutes, and for a missing account', async () => {
    const robot = await account();
    await expect(tokenFor(plane.cluster, robot, { expirationSeconds: 599 })).rejects.toMatchObject({ code: 422 });
    await expect(tokenFor(plane.cluster, { ...robot, name: 'nobody' })).rejects.toMatchObject({ code: 404 });
  });
});

describe('RBAC', () => {
  let cluster: Cluster;
  afterEach(() => cluster.close());
  const labels = { app: 'a' };
  const pod = { spec: { containers: [{ name: 'main', image: 'app:1' }] } };

  test.each<[string, string, string, any, object, (object) => Promise<unknown>]>([
    ['patch', 'deployments/scale', 'apps', Deployment, deploymentWith(), (it) => scale(cluster, Deployment, it, 2)],
    ['create', 'pods/eviction', '', Pod, pod, (it) => evict(cluster, it)],
    [
      'create',
      'serviceaccounts/token',
      '',
      ServiceAccount,
      {},
      ({ metadata: { namespace, name } }) => tokenFor(cluster, { namespace, name }),
    ],
    [
      'deletecollection',
      'configmaps',
      '',
      ConfigMap,
      {},
      ({ metadata: { namespace } }) => deleteAll(cluster, ConfigMap, { namespace, labelSelector: labels }),
    ],
  ])('needs %s on %s, and nothing else', async (verb, resource, group, kind, content, use) => {
    const namespace = await freshNamespace(plane);
    const metadata = { namespace, name: 'a', labels };
    const object = await plane.cluster.create<any>(kind, { metadata, ...content });
    const asUser: Middleware = (sent, next) =>
      next({ ...sent, headers: { ...sent.headers, 'impersonate-user': 'ada' } });
    cluster = connect({ kubeConfig: plane.kubeConfig, middleware: [asUser] });
    await expect(use(object)).rejects.toThrow(`RBAC must grant "${verb}" on "${resource}"`);

    await plane.cluster.create(Role, {
      metadata,
      rules: [{ apiGroups: [group], resources: [resource], verbs: [verb] }],
    });
    await plane.cluster.create(RoleBinding, {
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'a' },
      subjects: [{ kind: 'User', name: 'ada' }],
    });
    await eventually(() => use(object));
  });
});
