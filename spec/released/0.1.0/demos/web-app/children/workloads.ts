import { manifest, type Manifest } from 'rxkube';
import { Deployment, StatefulSet } from 'rxkube/kinds';
import type { RoleGroup } from '../kinds.js';
import { CREDENTIAL_KEYS } from '../steps/dereference.js';
import type { ValidApp } from '../steps/validate.js';
import { accountNameOf, groupMetadataOf, keyNameOf } from './names.js';
import { PORT } from './service.js';
import { checksumOf } from './settings.js';

type PodTemplate = NonNullable<Deployment['spec']>['template'];

export function deploymentOf(valid: ValidApp, group: RoleGroup): Manifest<Deployment> {
  const metadata = groupMetadataOf(valid.app, group);
  return manifest(Deployment, {
    metadata,
    spec: { replicas: group.replicas, selector: { matchLabels: metadata.labels }, template: podOf(valid, group) },
  });
}

/** A store's pods. Their volumes are not children of the app: the data outlives the group, and the app too. */
export function statefulSetOf(valid: ValidApp, group: RoleGroup): Manifest<StatefulSet> {
  const metadata = groupMetadataOf(valid.app, group);
  return manifest(StatefulSet, {
    metadata,
    spec: {
      serviceName: metadata.name,
      replicas: group.replicas,
      selector: { matchLabels: metadata.labels },
      template: podOf(valid, group),
      volumeClaimTemplates: [
        {
          metadata: { name: 'data' },
          spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
        },
      ],
    },
  });
}

function podOf({ app, credentials }: ValidApp, group: RoleGroup): PodTemplate {
  const { name, labels } = groupMetadataOf(app, group);
  const items = CREDENTIAL_KEYS.map((key) => ({ key, path: key }));
  return {
    // A pod reads its environment once. With the checksum, new settings make a new template, which rolls the pods.
    metadata: { labels, annotations: { 'demo.rxkube.example.com/config-checksum': checksumOf(app, group) } },
    spec: {
      serviceAccountName: accountNameOf(app),
      securityContext: { runAsNonRoot: true, fsGroup: 1000, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        {
          name: group.role,
          image: app.spec.image,
          envFrom: [{ configMapRef: { name } }],
          ...(group.role !== 'worker' && {
            ports: [{ name: 'http', containerPort: PORT }],
            readinessProbe: { tcpSocket: { port: 'http' } },
          }),
          volumeMounts: [
            { name: 'credentials', mountPath: '/etc/web-app/credentials', readOnly: true },
            { name: 'key', mountPath: '/etc/web-app/key', readOnly: true },
            ...(group.role === 'store' ? [{ name: 'data', mountPath: '/data' }] : []),
          ],
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        },
      ],
      // Secrets are files, which the kubelet refreshes. So a new password needs no rollout, and no checksum that would
      // show it to whoever can read a Deployment.
      volumes: [
        { name: 'credentials', secret: { secretName: credentials.metadata.name, items } },
        { name: 'key', secret: { secretName: keyNameOf(app) } },
      ],
    },
  };
}
