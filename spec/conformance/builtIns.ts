import { afterMergePatch } from '../../src/model/patches.js';

const labels = { app: 'a' };
export const main = { name: 'main', image: 'app:1' };
export const pod = { spec: { containers: [main] } };
export const workload = { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, ...pod } } };
export const job = { spec: { template: { spec: { ...pod.spec, restartPolicy: 'Never' } } } };
export const service = { spec: { selector: labels, ports: [{ port: 80 }] } };
export const claim = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } } };
export const autoscaler = {
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' }, maxReplicas: 2 },
};

/** Some content with merge patches applied. */
export function edited(content: object, ...patches: object[]): any {
  return patches.reduce(afterMergePatch, content);
}

/** A merge patch of a workload's pod spec. */
export const inPods = (spec: object) => ({ spec: { template: { spec } } });

/** A refusal's causes, each as `Invalid spec.selector`, in order. */
export function causesIn({ body }): string[] {
  const causes = body.details?.causes ?? [];
  return [...new Set<string>(causes.map(({ reason, field }) => `${reason.replace('FieldValue', '')} ${field}`))].sort();
}
