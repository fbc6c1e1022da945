import { expect, test } from '@jest/globals';
import { connect, request, type Middleware } from 'rxkube';
import { ConfigMap, Secret, ServiceAccount } from 'rxkube/kinds';
import { seamRules } from '../../conformance/seam.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();

seamRules((options) => ({ cluster: connect({ kubeConfig: plane.kubeConfig, ...options }), direct: plane.cluster }));

test('request asks for a token of a service account', async () => {
  const account = { namespace: await freshNamespace(plane), name: 'robot' };
  await plane.cluster.create(ServiceAccount, { metadata: account });
  const body = { spec: { expirationSeconds: 600 } };
  expect(
    await request(plane.cluster, { verb: 'create', kind: ServiceAccount, ...account, subresource: 'token', body }),
  ).toMatchObject({ kind: 'TokenRequest', status: { token: expect.stringMatching(/^ey/) } });
});

test('request gets the form of reply that its accept header asks for', async () => {
  const headers = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' };
  expect(await request(plane.cluster, { kind: ConfigMap, headers })).toMatchObject({ kind: 'Table' });
});

test('a refused write to the path of a Secret shows none of its values', async () => {
  const metadata = { namespace: await freshNamespace(plane), name: 'key' };
  await plane.cluster.create(Secret, { metadata, stringData: { old: 'stored-secret' } });
  const path = `/api/v1/namespaces/${metadata.namespace}/secrets/key`;
  const error = await failureOf(request(plane.cluster, { verb: 'patch', path, body: { data: { a: 'sent secret!' } } }));
  expect(error.message).toContain('[redacted]');
  expect(everythingIn(error)).not.toMatch(/sent secret|c3RvcmVkLXNlY3JldA/);
});

test('a middleware can impersonate a user whose name is not ASCII, and never sees the credentials', async () => {
  const seen: unknown[] = [];
  const asZoe: Middleware = (sent, next) => {
    seen.push(...Object.keys(sent.headers));
    return next({ ...sent, headers: { ...sent.headers, 'Impersonate-User': 'Zoë' } });
  };
  const cluster = connect({ kubeConfig: plane.kubeConfig, middleware: [asZoe] });
  await expect(cluster.list(Secret).finally(cluster.close)).rejects.toThrow('User "Zoë" cannot list');
  expect(seen).toEqual(['user-agent', 'accept']);
});
