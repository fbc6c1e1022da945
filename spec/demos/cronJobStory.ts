import { expect } from '@jest/globals';

/** What the cron-job demo says, in memory and on a real server. */
export const STORY = [
  expect.stringMatching(/^Working in namespace rxkube-demo-/),
  '1. Create a CronJob with a long name and a 25th hour.',
  'Refused: metadata.name: must have at most 52 characters',
  'Refused: spec.schedule: "25" is no hour',
  '2. Create the CronJob "report" in v2, to run at minute 0.',
  'In v1 its schedule is "0 * * * *".',
  'By default its policy is Allow, and it keeps 3 successful Jobs.',
  '3. The clock strikes 1, and then 2.',
  'Active: 1:00. Finished: none.',
  'Active: 1:00, 2:00. Finished: none.',
  '4. With the policy Forbid, the Job of 3:00 waits until one has succeeded and the other has failed.',
  'Active: 2:00. Finished: 1:00.',
  'Active: 3:00. Finished: 1:00, 2:00.',
  '5. With the policy Replace, the Job of 4:00 ends that of 3:00.',
  'Active: 4:00. Finished: 1:00, 2:00.',
  '6. It fails too, and only one failed Job is kept.',
  'Active: none. Finished: 1:00, 4:00.',
  '7. The CronJob is suspended for five days.',
  'Log: TerminalError: more than 100 starts were missed: set or lower startingDeadlineSeconds',
  '8. With a starting deadline of ten minutes, it makes the latest start alone.',
  'Active: 124:00. Finished: 1:00, 4:00.',
  'Cleaned up.',
];
