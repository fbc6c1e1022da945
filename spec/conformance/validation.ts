import { expect, test } from '@jest/globals';
import * as kinds from '../../src/kinds/index.js';
import { autoscaler, causesIn, claim, edited, inPods, job, main, pod, service, workload } from './builtIns.js';
import type { Context } from './suite.js';

const { CronJob, DaemonSet, Deployment, Job, PersistentVolumeClaim: Claim, Pod, Service, StatefulSet } = kinds;
const PODS = 'spec.template.spec';
const MISMATCH = 'Invalid spec.template.metadata.labels';
const mislabelled = { spec: { template: { metadata: { labels: { app: 'b' } } } } };
const mounting = inPods({ containers: [{ ...main, volumeMounts: [{ name: 'data', mountPath: '/data' }] }] });
const cronJob = { spec: { schedule: '0 0 * * *', jobTemplate: job } };

// prettier-ignore
const INVALID: [what: string, kind: any, content: object, ...causes: string[]][] = [
  ['a Deployment without containers', Deployment, edited(workload, inPods({ containers: [] })), `Required ${PODS}.containers`],
  ['a container without a name', Deployment, edited(workload, inPods({ containers: [{ image: 'a' }] })), `Required ${PODS}.containers[0].name`],
  ['a container without an image', DaemonSet, edited(workload, inPods({ containers: [{ name: 'a' }] })), `Required ${PODS}.containers[0].image`],
  ['a container’s name in capitals', Pod, { spec: { containers: [{ ...main, name: 'A' }] } }, 'Invalid spec.containers[0].name'],
  ['two containers of one name', Pod, edited(pod, { spec: { initContainers: [main] } }), 'Duplicate spec.initContainers[0].name'],
  ['a mount of no volume', Deployment, edited(workload, mounting), `NotFound ${PODS}.containers[0].volumeMounts[0].name`],
  ['a Deployment whose pods end', Deployment, edited(workload, inPods({ restartPolicy: 'Never' })), `NotSupported ${PODS}.restartPolicy`],
  ['negative replicas', Deployment, edited(workload, { spec: { replicas: -1 } }), 'Invalid spec.replicas'],
  ['a Deployment without a selector', Deployment, edited(workload, { spec: { selector: null } }), MISMATCH, 'Required spec.selector'],
  ['a Deployment that does not select its pods', Deployment, edited(workload, mislabelled), MISMATCH],
  ['a DaemonSet that does not select its pods', DaemonSet, edited(workload, mislabelled), MISMATCH],
  ['a StatefulSet that does not select its pods', StatefulSet, edited(workload, mislabelled), MISMATCH],
  ['a Job without a restart policy', Job, edited(job, inPods({ restartPolicy: null })), `Required ${PODS}.restartPolicy`],
  ['a Job with an unknown restart policy', Job, edited(job, inPods({ restartPolicy: 'No' })), `NotSupported ${PODS}.restartPolicy`],
  ['a Job with a selector of its own', Job, edited(job, { spec: { selector: workload.spec.selector, template: workload.spec.template } }), 'Invalid spec.selector'],
  ['a Job that sets a generated label', Job, edited(job, { spec: { template: { metadata: { labels: { 'job-name': 'b' } } } } }), `${MISMATCH}[job-name]`],
  ['a negative backoff limit', Job, edited(job, { spec: { backoffLimit: -1 } }), 'Invalid spec.backoffLimit'],
  ['a CronJob with a long name', CronJob, { metadata: { name: 'a'.repeat(53) }, ...cronJob }, 'Invalid metadata.name'],
  ['an unknown concurrency policy', CronJob, edited(cronJob, { spec: { concurrencyPolicy: 'No' } }), 'NotSupported spec.concurrencyPolicy'],
  ['a CronJob without a schedule', CronJob, edited(cronJob, { spec: { schedule: null } }), 'Required spec.schedule'],
  ['a CronJob without containers', CronJob, edited(cronJob, { spec: { jobTemplate: inPods({ containers: [] }) } }), `Required spec.jobTemplate.${PODS}.containers`],
  ['a Service without ports', Service, edited(service, { spec: { ports: null } }), 'Required spec.ports'],
  ['a second port without a name', Service, { spec: { ports: [{ name: 'a', port: 1 }, { port: 2 }] } }, 'Required spec.ports[1].name'],
  ['a node port in a ClusterIP Service', Service, { spec: { ports: [{ port: 1, nodePort: 30_001 }] } }, 'Forbidden spec.ports[0].nodePort'],
  ['a headless Service with node ports', Service, edited(service, { spec: { type: 'NodePort', clusterIP: 'None' } }), 'Invalid spec.clusterIPs[0]'],
  ['an autoscaler whose least exceeds its most', kinds.HorizontalPodAutoscaler, edited(autoscaler, { spec: { minReplicas: 3 } }), 'Invalid spec.maxReplicas'],
  ['a budget with both limits', kinds.PodDisruptionBudget, { spec: { minAvailable: 1, maxUnavailable: 1 } }, 'Invalid spec'],
  ['a claim template without a size', StatefulSet, edited(workload, { spec: { volumeClaimTemplates: [{ metadata: { name: 'a' }, spec: { ...claim.spec, resources: {} } }] } }), 'Required spec.volumeClaimTemplates[0].spec.resources[storage]'],
  ['an unknown access mode', Claim, edited(claim, { spec: { accessModes: ['Write'] } }), 'NotSupported spec.accessModes'],
  ['an empty claim', Claim, {}, 'Required spec.accessModes', 'Required spec.resources[storage]'],
  ['a claim of no size', Claim, edited(claim, { spec: { resources: { requests: { storage: '0' } } } }), 'Invalid spec.resources[storage]'],
];

export function validationRules(context: Context): void {
  test.each(INVALID)('%s is refused', async (_, kind, content, ...causes) => {
    expect(causesIn(await context.api.create(kind, 'a', content))).toEqual(causes);
  });

  test('a claim may ask for less than a byte', async () => {
    const tiny = edited(claim, { spec: { resources: { requests: { storage: '500m' } } } });
    expect((await context.api.create(Claim, 'a', tiny)).code).toBe(201);
  });

  test('a StatefulSet’s container may mount a claim template', async () => {
    const claims = { spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, ...claim }] } };
    expect((await context.api.create(StatefulSet, 'a', edited(workload, mounting, claims))).code).toBe(201);
  });
}
