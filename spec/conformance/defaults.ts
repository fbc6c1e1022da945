import { expect, test } from '@jest/globals';
import { HorizontalPodAutoscaler, Job, PersistentVolumeClaim, Service } from '../../src/kinds/index.js';
import { autoscaler, claim, edited, job, service } from './builtIns.js';
import type { Context } from './suite.js';

const labelled = { metadata: { labels: { app: 'a' } } };
const balancer = edited(service, { spec: { type: 'LoadBalancer', externalTrafficPolicy: 'Local' } });

export function defaultRules(context: Context): void {
  const specOf = async (kind, content: object, spec: object = {}) =>
    (await context.api.created(kind, 'a', edited(content, { spec }))).spec;

  test.each(['create', 'apply'] as const)('a Job gets its pods’ labels only when it has none: %s', async (verb) => {
    const { api } = context;
    const content = edited(job, { spec: { template: labelled } });
    const { body: bare } = await api[verb](Job, 'a', content);
    const { body: own } = await api[verb](Job, 'b', { ...content, ...labelled });
    expect(bare.metadata.labels).toEqual(bare.spec.template.metadata.labels);
    expect(bare.metadata.labels).toMatchObject({ app: 'a', 'job-name': 'a' });
    expect(own.metadata.labels).toEqual({ app: 'a' });
  });

  test('a load balancer has a port for health checks while its traffic stays local', async () => {
    const { api } = context;
    const { healthCheckNodePort } = await specOf(Service, balancer);
    expect(healthCheckNodePort).toBeGreaterThanOrEqual(30_000);
    expect((await api.apply(Service, 'a', balancer)).body.spec).toMatchObject({ healthCheckNodePort });
    const { body } = await api.patch(Service, 'a', { spec: { externalTrafficPolicy: 'Cluster' } });
    expect(body.spec).not.toHaveProperty('healthCheckNodePort');
  });

  test('a load balancer that becomes a ClusterIP Service loses all that it was given', async () => {
    await specOf(Service, balancer);
    const { spec } = (await context.api.patch(Service, 'a', { spec: { type: 'ClusterIP' } })).body;
    expect(JSON.stringify(spec)).not.toMatch(/nodePort|externalTrafficPolicy/i);
  });

  test('a port that is served over two protocols gets one node port', async () => {
    const ports = ['TCP', 'UDP'].map((protocol) => ({ name: protocol.toLowerCase(), port: 53, protocol }));
    const [tcp, udp] = (await specOf(Service, service, { type: 'NodePort', ports })).ports;
    expect(udp.nodePort).toBe(tcp.nodePort);
  });

  test.each([
    [
      { clusterIP: 'None', selector: null },
      { ipFamilyPolicy: 'RequireDualStack', ipFamilies: ['IPv4', 'IPv6'] },
    ],
    [{ externalIPs: ['192.0.2.1'] }, { externalTrafficPolicy: 'Cluster' }],
    [
      { sessionAffinity: 'ClientIP', sessionAffinityConfig: {} },
      { sessionAffinityConfig: { clientIP: { timeoutSeconds: 10_800 } } },
    ],
  ])('a Service with %j gets %j', async (given, filled) => {
    expect(await specOf(Service, service, given)).toMatchObject(filled);
  });

  test('an autoscaler with some behavior gets the rest', async () => {
    const behavior = { scaleDown: { stabilizationWindowSeconds: 5 } };
    const doubling = { type: 'Percent', value: 100, periodSeconds: 15 };
    expect((await specOf(HorizontalPodAutoscaler, autoscaler, { behavior })).behavior).toEqual({
      scaleDown: { stabilizationWindowSeconds: 5, selectPolicy: 'Max', policies: [doubling] },
      scaleUp: {
        stabilizationWindowSeconds: 0,
        selectPolicy: 'Max',
        policies: [{ ...doubling, type: 'Pods', value: 4 }, doubling],
      },
    });
  });

  test.each(['dataSource', 'dataSourceRef'])('a claim’s %s is copied to its twin', async (field) => {
    const source = { apiGroup: null, kind: 'PersistentVolumeClaim', name: 'b' };
    const spec = await specOf(PersistentVolumeClaim, claim, { [field]: source });
    expect(spec).toMatchObject({ dataSource: source, dataSourceRef: source });
  });

  test('a claim loses a dataSource that only dataSourceRef could name', async () => {
    const dataSource = { apiGroup: 'example.com', kind: 'Backup', name: 'b' };
    expect(await specOf(PersistentVolumeClaim, claim, { dataSource })).not.toHaveProperty('dataSource');
  });
}
