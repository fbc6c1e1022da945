import { defineResources, manifest, readinessOf } from 'rxkube';
import { Job } from 'rxkube/kinds';
import { CronJob, DEFAULTS } from './kinds.js';

const SCHEDULED_AT = 'demo.rxkube.example.com/scheduled-at';

export const resources = defineResources(CronJob, { jobs: Job });

/** The Job for the start at `time`. Its name follows from that time, so a second attempt makes no second Job. */
export function jobFor({ metadata, spec: { jobTemplate } }: CronJob, time: number) {
  const annotations = { ...jobTemplate.metadata?.annotations, [SCHEDULED_AT]: timestampOf(time) };
  return manifest(Job, {
    metadata: { name: `${metadata.name}-${time / 1000}`, labels: jobTemplate.metadata?.labels, annotations },
    spec: jobTemplate.spec,
  });
}

/** The Jobs that are active, the finished ones that the limits allow, and the time of the latest start. */
export function survey({ spec, status }: CronJob, jobs: readonly Job[]) {
  const { successfulJobsHistoryLimit, failedJobsHistoryLimit } = { ...DEFAULTS, ...spec };
  const newestFirst = jobs.toSorted((a, b) => scheduledAt(b) - scheduledAt(a));
  const thatAre = (state: string) => newestFirst.filter((job) => readinessOf(job).state === state);
  // The status remembers a start whose Job is gone, and a Job one that a crash kept out of the status.
  const last = Math.max(timeOf(status?.lastScheduleTime), ...jobs.map(scheduledAt));
  return {
    active: thatAre('waiting'),
    history: [
      ...thatAre('ready').slice(0, successfulJobsHistoryLimit),
      ...thatAre('failed').slice(0, failedJobsHistoryLimit),
    ],
    lastScheduleTime: last > 0 ? timestampOf(last) : undefined,
  };
}

const scheduledAt = (job: Job) => timeOf(job.metadata.annotations?.[SCHEDULED_AT]);
const timeOf = (timestamp = '') => Date.parse(timestamp) || 0;
const timestampOf = (time: number) => new Date(time).toISOString().replace('.000', '');
