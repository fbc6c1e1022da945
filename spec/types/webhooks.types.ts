import { run, type Cluster, type ObjectOf } from 'rxkube';
import { customKind } from 'rxkube/crd';
import { Deployment, Pod } from 'rxkube/kinds';
import { mutating, validating, webhookServer, type AdmissionContext } from 'rxkube/webhooks';
import * as z from 'zod';

const CronJob = customKind({
  group: 'example.com',
  version: 'v1',
  kind: 'CronJob',
  plural: 'cronjobs',
  namespaced: true,
  spec: z.object({ schedule: z.string(), suspend: z.boolean().optional(), tags: z.array(z.string()).default([]) }),
});
type CronJob = ObjectOf<typeof CronJob>;
declare const cluster: Cluster;

function check(job: CronJob, { old, deny }: AdmissionContext<CronJob>) {
  if (old && old.spec.schedule !== job.spec.schedule) deny('spec.schedule', 'is immutable');
}

const hooks = [
  mutating(CronJob, (draft) => {
    draft.spec.suspend ??= false;
    draft.spec.tags.push('seen');
    draft.metadata.labels = { ...draft.metadata.labels, seen: 'true' };
    // @ts-expect-error A new object may have no name yet.
    draft.metadata.name.toUpperCase();
    // @ts-expect-error There is no such field.
    draft.spec.suspended = true;
  }),
  mutating(Pod, async (draft) => draft.spec?.containers.push({ name: 'side', image: await Promise.resolve('a') })),
  validating(CronJob, check),
  // @ts-expect-error A validator cannot change its object.
  validating(CronJob, (job) => (job.spec.suspend = true)),
  validating(Deployment, ({ spec }, { old }) => [spec.replicas, old?.spec.replicas], { subresources: ['scale'] }),
  // @ts-expect-error A Scale has no template.
  validating(Deployment, ({ spec }) => spec.template, { subresources: ['scale'] }),
  validating(Deployment, ({ status }) => status?.replicas, { subresources: ['', 'status'] }),
  // @ts-expect-error Only a mutator is called again.
  validating(Pod, () => undefined, { reinvocationPolicy: 'IfNeeded' }),
];

await run((until) => until, {
  services: (until) => webhookServer(cluster, hooks, { name: 'a', namespace: 'b', port: 9443, service: 'a', until }),
});
