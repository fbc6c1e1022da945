import { describe, expect, it } from '@jest/globals';
import { of, Subject } from 'rxjs';
import { drainRecordOf, DrainShare, recordOn } from '../../../src/operators/queue/drainRecord.js';

describe('drainRecordOf', () => {
  it('gives each until one record of its own', () => {
    const until = new Subject();
    drainRecordOf(until).cutShort++;
    expect(drainRecordOf(until)).toEqual({ open: 0, abandoned: 0, cutShort: 1 });
    expect(drainRecordOf(new Subject())).toEqual({ open: 0, abandoned: 0, cutShort: 0 });
  });

  it('shares nothing among queues that have no until', () => {
    drainRecordOf(undefined).cutShort++;
    expect(drainRecordOf(undefined).cutShort).toBe(0);
  });

  it('keeps the record where another copy of rxkube finds it, and no comparison does', () => {
    const until = new Subject();
    const record = drainRecordOf(until);
    expect(until[Symbol.for('rxkube.drain')]).toBe(record);
    expect(until).toEqual(new Subject());
  });
});

describe('DrainShare', () => {
  it.each([undefined, null, 'value', of(1)])('passes on a result that is no Promise, and counts nothing', (result) => {
    const until = new Subject();
    const share = new DrainShare(until);
    expect(share.track(result)).toBe(result);
    share.end();
    expect(drainRecordOf(until).abandoned).toBe(0);
  });

  it.each(['resolve', 'reject'] as const)(
    'counts a Promise from the end of its queue until just before its %s is handled',
    async (settle) => {
      const until = new Subject();
      const [record, share] = [drainRecordOf(until), new DrainShare(until)];
      const tracked = share.track((Promise as any)[settle]('result')) as Promise<string>;
      expect(record).toMatchObject({ open: 1, abandoned: 0 });
      share.end();
      expect(record).toMatchObject({ open: 0, abandoned: 1 });
      const seen = (result: unknown) => [result, record.abandoned];
      expect(await tracked.then(seen, seen)).toEqual(['result', 0]);
    },
  );

  it('starts a lazy thenable once', async () => {
    let starts = 0;
    expect(await new DrainShare(new Subject()).track({ then: (resolve) => resolve(++starts) })).toBe(1);
    expect(starts).toBe(1);
  });

  it('marks the outcome of a run that was cut short, where no comparison sees it', () => {
    const until = new Subject();
    const outcome = new DrainShare(until).cutShort({ type: 'aborted' });
    expect(recordOn(outcome)).toBe(drainRecordOf(until));
    expect(outcome).toEqual({ type: 'aborted' });
  });
});
