import { describe, expect, it } from '@jest/globals';
import { Deployment, Ingress, Pod } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { mutating, validating, webhookServer } from 'rxkube/webhooks';
import { configurationsOf } from '../../../src/webhooks/admission/configurations.js';
import { namedHooksOf } from '../../../src/webhooks/hooks.js';
import { WebApp } from '../../apply/support/webApp.js';

const pass = () => undefined;
const operator = { name: 'op', namespace: 'ops' };
const service = { name: 'hooks', namespace: 'ops' };
const configured = (hooks, address: any = { service }) =>
  configurationsOf(namedHooksOf('test', hooks), operator, address);
const entryOf = (hook) => configured([hook])[0]!.webhooks![0]!;
const sparing = (...values) => ({ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values });

describe('a configuration', () => {
  it('fails closed for creates and updates, and holds no CA', () => {
    const webhook = {
      name: 'validate-example-com-v1-webapp.op.rxkube',
      clientConfig: { service: { ...service, port: 443, path: '/validate-example-com-v1-webapp' } },
      admissionReviewVersions: ['v1'],
      rules: [
        { apiGroups: ['example.com'], apiVersions: ['v1'], resources: ['webapps'], operations: ['CREATE', 'UPDATE'] },
      ],
      failurePolicy: 'Fail',
      timeoutSeconds: 10,
      sideEffects: 'None',
    };
    const kind = 'ValidatingWebhookConfiguration';
    expect(configured([validating(WebApp, pass)])).toEqual([
      { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: 'op' }, webhooks: [webhook] },
    ]);
  });

  it('keeps the order of the hooks, and gives each its own path under the URL', () => {
    const hooks = [
      mutating(Pod, pass),
      validating(Pod, pass),
      mutating(Pod, pass, { name: 'sidecar' }),
      mutating(Pod, pass),
    ];
    const urls = configured(hooks, { url: 'https://127.0.0.1:9443/' }).map(({ webhooks }) =>
      webhooks!.map(({ clientConfig }) => clientConfig.url!.replace('https://127.0.0.1:9443', '')),
    );
    expect(urls).toEqual([['/mutate--v1-pod', '/sidecar', '/mutate--v1-pod-2'], ['/validate--v1-pod']]);
  });

  it.each([
    [Pod, {}, [sparing('kube-system', 'ops')]],
    [Deployment, { namespaceSelector: 'team' }, [{ key: 'team', operator: 'Exists' }, sparing('kube-system', 'ops')]],
    [Pod, { spare: [] }, undefined],
    [Ingress, {}, undefined],
    [WebApp, {}, undefined],
    [WebApp, { spare: ['lab'] }, [sparing('lab')]],
  ])('spares the namespaces that a start needs: %# %j', (kind, options, expected) => {
    expect(entryOf(validating(kind, pass, options)).namespaceSelector?.matchExpressions).toEqual(expected);
  });

  it('takes subresources, and connections to them', () => {
    expect(entryOf(validating(Pod, pass, { subresources: ['', 'exec'] })).rules).toMatchObject([
      { resources: ['pods', 'pods/exec'], operations: ['CREATE', 'UPDATE', 'CONNECT'] },
    ]);
  });
});

describe('a mistake throws at the call', () => {
  const serve = (hooks, options = {}) =>
    webhookServer(memoryCluster(), hooks, { ...operator, port: 0, service: 'hooks', ...options });

  it.each<[() => unknown, string]>([
    [() => mutating('Pod' as never, pass), 'mutating: expected a Kind'],
    [() => validating(Pod, undefined as never), 'must be a function'],
    [() => mutating(Pod, pass, { operations: ['DELETE'] }), '"operations"[0] must be "CREATE" or "UPDATE"'],
    [() => validating(Pod, pass, { operations: [] }), 'would never be called'],
    [() => validating(Pod, pass, { timeout: 10 }), 'whole seconds, from 1000 to 30000'],
    [() => validating(Pod, pass, { subresources: ['*'] }), 'a name such as "status"'],
    [() => validating(Pod, pass, { objectSelector: 'size>1' }), 'cannot compare with > or <'],
    [() => validating(Pod, pass, { name: 'My_Hook' }), 'a lower-case name'],
    [() => serve([pass]), 'hooks[0] must be a result of mutating, validating or converting'],
    [
      () => serve([mutating(Pod, pass, { name: 'a' }), validating(Pod, pass, { name: 'a' })]),
      'two hooks are named "a"',
    ],
    [() => serve([mutating(Pod, pass, { name: 'convert' })]), '"convert" is reserved'],
    [() => serve([], { service: undefined }), 'needs either "service" or "url"'],
    [() => serve([], { url: 'https://127.0.0.1' }), 'needs either "service" or "url"'],
    [() => serve([], { service: undefined, url: 'http://127.0.0.1' }), 'an https URL'],
    [() => serve([], { service: undefined, url: 'https://127.0.0.1/?a=b' }), 'no user, query or fragment'],
    [() => serve([], { port: '9443' }), 'a port from 0 to 65535'],
  ])('%# %s', (call, message) => expect(call).toThrow(message));
});
