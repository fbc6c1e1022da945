import { randomUUID } from 'node:crypto';
import { createOnce, defineResources, handOver, manifest, readinessOf } from 'rxkube';
import {
  Deployment,
  HorizontalPodAutoscaler,
  Job,
  PersistentVolumeClaim,
  Secret,
  Service,
  StatefulSet,
} from 'rxkube/kinds';
import { Database, ServiceMonitor } from './kinds.js';

export const resources = defineResources(
  Database,
  {
    passwords: Secret,
    claims: PersistentVolumeClaim,
    services: Service,
    servers: StatefulSet,
    migrations: Job,
    api: Deployment,
    autoscalers: HorizontalPodAutoscaler,
    monitors: ServiceMonitor,
  },
  {
    after: { migrations: ['servers'], api: ['migrations'] },
    // A Job's template cannot change, so each version gets a new Job. One that is under way runs to its end or deadline.
    replace: { migrations: { when: (job) => readinessOf(job).state !== 'waiting' } },
    // The data is of no use without its password.
    retain: ['claims', 'passwords'],
    optional: ['monitors'],
    ready: { monitors: () => true },
    adopt: { servers: false },
  },
);

export function childrenOf(db: Database) {
  const { name } = db.metadata;
  const { version, storage } = db.spec;
  const [server, api] = [
    { database: name, role: 'server' },
    { database: name, role: 'api' },
  ];
  const env = [
    { name: 'HOST', value: name },
    { name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } },
  ];
  const app = { name: 'app', image: `example.com/shop:${version}`, env };

  const claim = manifest(PersistentVolumeClaim, {
    metadata: { name },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
  });
  const service = manifest(Service, {
    metadata: { name, labels: server },
    spec: {
      selector: server,
      ports: [
        { name: 'sql', port: 5432 },
        { name: 'metrics', port: 9187 },
      ],
    },
  });
  const engine = { name: 'server', image: 'example.com/sql:17', env, resources: db.spec.resources };
  const pod = {
    containers: [{ ...engine, volumeMounts: [{ name: 'data', mountPath: '/data' }] }],
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name } }],
  };
  const servers = manifest(StatefulSet, {
    metadata: { name },
    spec: {
      serviceName: name,
      selector: { matchLabels: server },
      template: { metadata: { labels: server }, spec: pod },
    },
  });
  const migration = manifest(Job, {
    metadata: { name: `${name}-migrate` },
    spec: {
      activeDeadlineSeconds: 3600,
      template: { spec: { restartPolicy: 'Never', containers: [{ ...app, args: ['migrate'] }] } },
    },
  });
  const template = {
    metadata: { labels: api },
    spec: { containers: [{ ...app, resources: { requests: { cpu: '100m' } } }] },
  };
  const deployment = manifest(Deployment, {
    metadata: { name: `${name}-api` },
    spec: { replicas: 2, selector: { matchLabels: api }, template },
  });
  const scaleTargetRef = { apiVersion: Deployment.apiVersion, kind: Deployment.kind, name: `${name}-api` };
  const autoscaler = { scaleTargetRef, minReplicas: 2, maxReplicas: 10 };
  const monitor = { selector: { matchLabels: server }, endpoints: [{ port: 'metrics' }] };

  return resources.prepare(db, {
    passwords: [createOnce(Secret, { metadata: { name } }, () => ({ stringData: { password: randomUUID() } }))],
    claims: [claim],
    services: [service],
    servers: [servers],
    migrations: [migration],
    api: [handOver(deployment, ['spec.replicas'])],
    autoscalers: [manifest(HorizontalPodAutoscaler, { metadata: { name: `${name}-api` }, spec: autoscaler })],
    monitors: [manifest(ServiceMonitor, { metadata: { name }, spec: monitor })],
  });
}
