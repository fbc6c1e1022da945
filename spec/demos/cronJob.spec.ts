import { describe, expect, it, jest } from '@jest/globals';
import { crdsOf } from 'rxkube/crd';
import { Job } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { parseSchedule } from '../../demos/cron-job/cron.js';
import { run } from '../../demos/cron-job/demo.js';
import { hooks } from '../../demos/cron-job/hooks.js';
import { CronJob, CronJobV2 } from '../../demos/cron-job/kinds.js';
import { cronJobOperator } from '../../demos/cron-job/operator.js';
import { startsOf } from '../../demos/cron-job/starts.js';
import { finishJob } from '../../demos/finishJob.js';
import { pass, useVirtualTime } from '../support/virtualTime.js';
import { STORY } from './cronJobStory.js';

useVirtualTime();

it('the cron-job demo tells its story, and leaves no timer', async () => {
  const lines: string[] = [];
  const finished = run({ say: (line) => lines.push(line.trim()), signal: new AbortController().signal });
  await pass(10_000);
  await finished;
  expect([lines, jest.getTimerCount()]).toEqual([STORY, 0]);
});

describe('a schedule', () => {
  // A Tuesday.
  const start = Date.parse('2030-01-01T00:00Z');

  it.each([
    ['* * * * *', '2030-01-01T00:01', '2030-01-01T00:02'],
    ['5,10-11 * * * *', '2030-01-01T00:05', '2030-01-01T00:10'],
    ['50/5 9-17/4 * * *', '2030-01-01T09:50', '2030-01-01T09:55'],
    ['0 */12 ? * *', '2030-01-01T12:00', '2030-01-02T00:00'],
    ['0 0 * FEB fri-sat', '2030-02-01T00:00', '2030-02-02T00:00'],
    ['0 0 * * 7', '2030-01-06T00:00', '2030-01-13T00:00'],
    ['0 0 3 * sun', '2030-01-03T00:00', '2030-01-06T00:00'],
    ['0 0 29 2 *', '2032-02-29T00:00', '2036-02-29T00:00'],
  ])('"%s" starts at %s and then at %s', (text, ...times) => {
    const schedule = parseSchedule(text);
    const first = schedule.after(start);
    expect([first, schedule.after(first)]).toEqual(times.map((time) => Date.parse(`${time}Z`)));
  });

  it.each([
    ['* * * *', 'it needs five fields, and has 4'],
    ['60 * * * *', '"60" is no minute'],
    ['* * 0 * *', '"0" is no day of the month'],
    ['* * * mon *', '"mon" is no month'],
    ['1,,2 * * * *', '"" is no minute'],
    ['*/0 * * * *', '"*/0" holds no minute'],
    ['* 5-3 * * *', '"5-3" holds no hour'],
    ['0 0 30 2 *', 'none of its months has such a day'],
  ])('"%s" is refused: %s', (text, message) => expect(() => parseSchedule(text)).toThrow(message));
});

describe('a start', () => {
  const MINUTE = 60_000;
  const dueAt = (now, spec = {}) =>
    startsOf(
      { metadata: { creationTimestamp: '1970-01-01T00:00:00Z' }, spec: { schedule: '* * * * *', ...spec } },
      undefined,
      now,
    ).due;

  it('is due at its time, and not before', () =>
    expect([dueAt(MINUTE - 1), dueAt(MINUTE)]).toEqual([undefined, MINUTE]));

  it('is left out after the last second of its deadline', () => {
    const spec = { startingDeadlineSeconds: 10 };
    expect([dueAt(70_999, spec), dueAt(71_000, spec)]).toEqual([MINUTE, undefined]);
  });

  it('is the latest of up to 100 that were missed', () => {
    expect(dueAt(100 * MINUTE)).toBe(100 * MINUTE);
    expect(() => dueAt(101 * MINUTE)).toThrow('more than 100 starts were missed');
  });
});

describe('a CronJob', () => {
  const metadata = { namespace: 'default', name: 'report' };
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'report', image: 'report' }] } };
  const jobTemplate = { metadata: { labels: { team: 'sales' } }, spec: { template } };
  const objects = crdsOf([CronJob, CronJobV2], { conversion: { url: 'https://127.0.0.1' } });
  const newCluster = () => memoryCluster({ objects, webhooks: hooks });

  it('has in v2 only the fields of its schedule that are not "*"', async () => {
    const cluster = newCluster();
    await cluster.create(CronJob, { metadata, spec: { schedule: '*/5 * * * mon', jobTemplate } });
    expect((await cluster.get(CronJobV2, metadata)).spec.schedule).toEqual({ minute: '*/5', dayOfWeek: 'mon' });
  });

  it('is validated in v2 too', async () => {
    const created = newCluster().create(CronJobV2, { metadata, spec: { schedule: { hour: '24' }, jobTemplate } });
    await expect(created).rejects.toThrow('"24" is no hour');
  });

  it('makes no start twice when it keeps no history', async () => {
    jest.setSystemTime(Date.parse('2030-01-01T00:00:30Z'));
    const cluster = newCluster();
    const operator = cronJobOperator(cluster).subscribe();
    await cluster.create(CronJob, {
      metadata,
      spec: { schedule: '* * * * *', successfulJobsHistoryLimit: 0, jobTemplate },
    });
    await pass(31_000);
    const [job] = await cluster.list(Job);
    expect(job.metadata).toMatchObject({ name: 'report-1893456060', labels: { team: 'sales' } });
    await finishJob(cluster, job.metadata);
    await pass(30_000);
    expect(await cluster.list(Job)).toEqual([]);
    expect((await cluster.get(CronJob, metadata)).status).toMatchObject({ lastScheduleTime: '2030-01-01T00:01:00Z' });
    operator.unsubscribe();
  });
});
