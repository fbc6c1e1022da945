import { Job, PersistentVolumeClaim, StatefulSet } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';

const containers = (image) => [{ name: 'app', image }];

export const job = (image = 'app:1', spec = {}, metadata = {}) =>
  manifest(Job, {
    metadata: { name: 'migrate', ...metadata },
    spec: { template: { spec: { restartPolicy: 'Never', containers: containers(image) } }, ...spec },
  });

export const servers = (serviceName = 'db', spec = {}, metadata = {}) =>
  manifest(StatefulSet, {
    metadata: { name: 'db', ...metadata },
    spec: {
      serviceName,
      replicas: 1,
      selector: { matchLabels: { app: 'db' } },
      template: { metadata: { labels: { app: 'db' } }, spec: { containers: containers('db:1') } },
      ...spec,
    },
  });

export const claim = (spec = {}) =>
  manifest(PersistentVolumeClaim, {
    metadata: { name: 'data' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

const time = '2030-01-01T00:00:00Z';
const allTrue = (...types) => types.map((type) => ({ type, status: 'True' }));

/** The statuses of a Job that has ended, as the server demands them. */
export const complete = {
  startTime: time,
  completionTime: time,
  conditions: allTrue('SuccessCriteriaMet', 'Complete'),
};
export const failed = {
  startTime: time,
  conditions: allTrue('FailureTarget', 'Failed').map((each) => ({ ...each, message: 'too many tries' })),
};

/** The status of a workload with one pod, whose rollout is finished. */
export const rolledOut = (observedGeneration = 1) => ({
  observedGeneration,
  replicas: 1,
  updatedReplicas: 1,
  readyReplicas: 1,
  availableReplicas: 1,
});

export const imageOf = (workload) => workload.spec.template.spec.containers[0].image;
