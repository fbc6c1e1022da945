import { converting, mutating, validating } from 'rxkube/webhooks';
import { parseSchedule } from './cron.js';
import { CronJob, CronJobV2, DEFAULTS } from './kinds.js';

/** A Job's name has 63 characters at most, and its start time takes 11 of them. */
const LONGEST_NAME = 52;

/** The API server converts a write in v2 before it calls a hook of v1, so these serve both versions. */
export const hooks = [
  mutating(CronJob, (draft) => {
    draft.spec = { ...DEFAULTS, ...draft.spec };
  }),

  validating(CronJob, ({ metadata, spec }, { deny }) => {
    if (metadata.name.length > LONGEST_NAME) deny('metadata.name', `must have at most ${LONGEST_NAME} characters`);
    if (!spec.jobTemplate.spec) deny('spec.jobTemplate.spec', 'is required');
    try {
      parseSchedule(spec.schedule);
    } catch (error) {
      deny('spec.schedule', error instanceof Error ? error.message : String(error));
    }
  }),

  converting([CronJob, CronJobV2]),
];
