const labels = { app: 'shop' };
const resources = { limits: { cpu: 2, memory: '1024Mi' }, requests: { cpu: '0.5' } };
const probe = { httpGet: { port: 'http', scheme: 'HTTP' }, periodSeconds: 5 };
const port = { name: 'http', containerPort: 80, protocol: 'TCP' };
const key = { name: 'settings', key: 'a', optional: false };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const claimTemplate = { metadata: { labels }, spec: claim };
const volume = { name: 'data', ephemeral: { volumeClaimTemplate: claimTemplate } };
const spread = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' };
const term = { topologyKey: 'zone', labelSelector: { matchLabels: labels } };
const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };

export const container = {
  name: 'main',
  image: 'shop:1',
  args: ['a', 'a'],
  env: [{ name: 'A', valueFrom: { secretKeyRef: key } }],
  ports: [port],
  resources,
  readinessProbe: probe,
};
export const template = {
  metadata: { labels, annotations: { note: '' } },
  spec: {
    containers: [container],
    affinity,
    imagePullSecrets: [{ name: 'registry' }],
    topologySpreadConstraints: [spread],
    volumes: [volume, { name: 'cache', emptyDir: { sizeLimit: 1024 } }],
  },
};

/** For each schema of `rxkube/schemas`, a value that it takes as it is, and one that it refuses. */
export const samples: Record<string, { good: unknown; bad: unknown }> = {
  affinity: { good: affinity, bad: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{}] } } },
  configMapKeySelector: { good: key, bad: { name: 'a' } },
  container: { good: container, bad: { name: 'a', imagePullPolicy: 'Sometimes' } },
  containerPort: { good: port, bad: { containerPort: 2 ** 31 } },
  envFromSource: { good: { prefix: 'A_', secretRef: { name: 'a' } }, bad: { secretRef: 'a' } },
  envVar: { good: { name: 'A', value: '' }, bad: { name: 'A', value: 1 } },
  intOrString: { good: '25%', bad: true },
  jobSpec: { good: { backoffLimit: 0, template }, bad: { backoffLimit: 0 } },
  jobTemplateSpec: { good: { metadata: { labels }, spec: { template } }, bad: { spec: { template: { spec: {} } } } },
  labelSelector: { good: { matchExpressions: [{ key: 'a', operator: 'Exists' }] }, bad: { matchLabels: { a: 1 } } },
  lifecycle: { good: { preStop: { sleep: { seconds: 5 } } }, bad: { preStop: { sleep: {} } } },
  localObjectReference: { good: {}, bad: { name: 1 } },
  persistentVolumeClaimSpec: { good: claim, bad: { accessModes: ['Write'] } },
  persistentVolumeClaimTemplate: { good: claimTemplate, bad: { metadata: { labels } } },
  podSecurityContext: { good: { runAsUser: 2 ** 32, supplementalGroups: [1] }, bad: { runAsNonRoot: 'yes' } },
  podSpec: { good: template.spec, bad: { containers: [{ name: 'a' }, { name: 'a' }] } },
  podTemplateSpec: { good: template, bad: { metadata: { labels: { a: 1 } } } },
  probe: { good: probe, bad: { tcpSocket: { port: 1.5 } } },
  quantity: { good: '1.5e3', bad: '1GB' },
  resourceRequirements: { good: resources, bad: { limits: { memory: 'lots' } } },
  secretKeySelector: { good: key, bad: {} },
  securityContext: { good: { capabilities: { drop: ['ALL'] } }, bad: { seccompProfile: {} } },
  servicePort: { good: { port: 80, targetPort: 8080 }, bad: { port: 'http' } },
  toleration: { good: { operator: 'Exists', effect: '' }, bad: { effect: 'Never' } },
  topologySpreadConstraint: { good: spread, bad: { ...spread, whenUnsatisfiable: '' } },
  volume: { good: volume, bad: { emptyDir: {} } },
  volumeMount: { good: { name: 'data', mountPath: '/data' }, bad: { name: 'data' } },
};
