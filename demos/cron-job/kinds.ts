import type { ObjectOf } from 'rxkube';
import { customKind, versionOf } from 'rxkube/crd';
import { jobTemplateSpec } from 'rxkube/schemas';
import { z } from 'zod';

const limit = z.int32().min(0).optional();

const spec = z.object({
  schedule: z.string().describe('When to start a Job: a cron expression of five fields, in UTC.'),
  jobTemplate: jobTemplateSpec,
  startingDeadlineSeconds: z.int().min(0).optional().describe('How late a Job may start. Later, it is left out.'),
  concurrencyPolicy: z
    .enum(['Allow', 'Forbid', 'Replace'])
    .optional()
    .describe('Whether a new Job runs beside the active ones, waits for them, or ends them.'),
  suspend: z.boolean().optional().describe('Starts no more Jobs. Those that are active go on.'),
  successfulJobsHistoryLimit: limit.describe('How many Jobs that succeeded are kept.'),
  failedJobsHistoryLimit: limit.describe('How many Jobs that failed are kept.'),
});

const status = z.object({
  active: z
    .array(z.object({ name: z.string(), uid: z.string() }))
    .optional()
    .describe('The Jobs that have not finished.'),
  lastScheduleTime: z.iso.datetime().optional().describe('The time for which the latest Job was started.'),
});

export const CronJob = customKind({
  group: 'demo.rxkube.example.com',
  version: 'v1',
  kind: 'CronJob',
  plural: 'cronjobs',
  namespaced: true,
  spec,
  status,
});
export type CronJob = ObjectOf<typeof CronJob>;

/** What the defaulting hook fills in. */
export const DEFAULTS = {
  concurrencyPolicy: 'Allow',
  suspend: false,
  successfulJobsHistoryLimit: 3,
  failedJobsHistoryLimit: 1,
} satisfies Partial<CronJob['spec']>;

const field = z.string().optional().describe('As in a cron expression. Default: every one.');
const fields = z.object({ minute: field, hour: field, dayOfMonth: field, month: field, dayOfWeek: field });
type Fields = z.infer<typeof fields>;

/** The same kind, with its schedule in fields. */
export const CronJobV2 = versionOf(CronJob, {
  version: 'v2',
  spec: spec.extend({ schedule: fields.describe('When to start a Job, in UTC.') }),
  status,
  toStored: ({ spec, ...rest }) => ({ ...rest, spec: spec && { ...spec, schedule: textOf(spec.schedule) } }),
  fromStored: ({ spec, ...rest }) => ({ ...rest, spec: spec && { ...spec, schedule: fieldsOf(spec.schedule) } }),
});

function textOf(schedule: Fields | undefined): string | undefined {
  if (!schedule) return undefined;
  const { minute, hour, dayOfMonth, month, dayOfWeek } = schedule;
  return [minute, hour, dayOfMonth, month, dayOfWeek].map((part) => part ?? '*').join(' ');
}

function fieldsOf(schedule: string | undefined): Fields | undefined {
  if (schedule === undefined) return undefined;
  const parts = schedule.trim().split(/\s+/);
  const [minute, hour, dayOfMonth, month, dayOfWeek] = parts.map((part) => (part === '*' ? undefined : part));
  return { minute, hour, dayOfMonth, month, dayOfWeek };
}
