import { describe, expect, it, jest } from '@jest/globals';
import { retryWithBackoff, TerminalError } from 'rxkube';
import { defer, of, throwError } from 'rxjs';
import { marbleTest } from '../support/marbles.js';

const exact = { initial: 2, jitter: 0 };

describe('retryWithBackoff', () => {
  it(
    'waits twice as long after each failure, and gives up after maxAttempts',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('-a#');
      expectObservable(source.pipe(retryWithBackoff({ ...exact, maxAttempts: 3 }))).toBe('-a---a-----a#');
      expectSubscriptions(source.subscriptions).toBe(['^-!', '----^-!', '----------^-!']);
    }),
  );

  it(
    'never waits longer than max',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a#').pipe(retryWithBackoff({ ...exact, factor: 10, max: 3, maxAttempts: 4 }))).toBe(
        'a--a---a---a#',
      );
    }),
  );

  it.each(['|', '-', '-a-b|'])('leaves the source %s alone', (source) =>
    marbleTest(({ cold, expectObservable }) => expectObservable(cold(source).pipe(retryWithBackoff())).toBe(source))(),
  );

  it(
    'does not retry a TerminalError',
    marbleTest(({ cold, expectObservable }) => {
      const error = new TerminalError('invalid');
      expectObservable(cold('-#', {}, error).pipe(retryWithBackoff())).toBe('-#', {}, error);
    }),
  );

  it(
    'ends a wait when wake emits, and keeps the count',
    marbleTest(({ cold, hot, expectObservable, expectSubscriptions }) => {
      const wake = hot('---w');
      expectObservable(cold('a#').pipe(retryWithBackoff({ initial: 5, jitter: 0, maxAttempts: 3, wake }))).toBe(
        'a--a 10ms a#',
      );
      expectSubscriptions(wake.subscriptions).toBe(['-^-!', '----^ 9ms !']);
    }),
  );

  it(
    'waits in full when wake completes, and errors when wake errors',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a#').pipe(retryWithBackoff({ ...exact, maxAttempts: 2, wake: cold('|') }))).toBe('a--a#');
      expectObservable(cold('a#').pipe(retryWithBackoff({ ...exact, wake: cold('-#', {}, 'wake') }))).toBe(
        'a-#',
        undefined,
        'wake',
      );
    }),
  );

  it(
    'does not recurse when both the source and wake are synchronous',
    marbleTest(({ expectObservable }) => {
      let attempts = 0;
      const source = defer(() => (++attempts < 5_000 ? throwError(() => 'error') : of('a')));
      expectObservable(source.pipe(retryWithBackoff({ wake: of(1) }))).toBe('(a|)');
    }),
  );

  it(
    'starts the count again after a value with resetOnSuccess',
    marbleTest(({ cold, expectObservable }) => {
      expectObservable(cold('a#').pipe(retryWithBackoff({ ...exact, resetOnSuccess: true })), '11ms !').toBe(
        'a--a--a--a',
      );
    }),
  );

  it(
    'counts per subscription',
    marbleTest(({ cold, expectObservable }) => {
      const retried = cold('a#').pipe(retryWithBackoff({ ...exact, maxAttempts: 2 }));
      expectObservable(retried).toBe('a--a#');
      expectObservable(retried, '------^').toBe('------a--a#');
    }),
  );

  it(
    'cancels the wait on unsubscription',
    marbleTest(({ cold, expectObservable, expectSubscriptions }) => {
      const source = cold('a#');
      expectObservable(source.pipe(retryWithBackoff(exact)), '--!').toBe('a');
      expectSubscriptions(source.subscriptions).toBe('^!');
    }),
  );

  it(
    'errors when onRetry throws',
    marbleTest(({ cold, expectObservable }) => {
      const onRetry = () => {
        throw 'hook';
      };
      expectObservable(cold('-#').pipe(retryWithBackoff({ onRetry }))).toBe('-#', {}, 'hook');
    }),
  );

  it(
    'tells onRetry of delays from 50 ms to 5 minutes, shortened by up to a tenth',
    marbleTest(({ cold, flush }) => {
      const onRetry = jest.fn<any>();
      cold('#')
        .pipe(retryWithBackoff({ maxAttempts: 20, onRetry }))
        .subscribe({ error: () => {} });
      flush();
      expect(onRetry).toHaveBeenCalledTimes(19);
      onRetry.mock.calls.forEach(([{ error, attempt, delay }], index) => {
        const full = Math.min(300_000, 50 * 2 ** index);
        expect({ error, attempt }).toEqual({ error: 'error', attempt: index + 1 });
        expect(delay).toBeGreaterThanOrEqual(full * 0.9);
        expect(delay).toBeLessThanOrEqual(full);
      });
    }),
  );

  it.each([{ initial: 0 }, { factor: 0.5 }, { max: -1 }, { jitter: 2 }, { maxAttempts: 0 }, { wake: 1 }])(
    'names the bad option in %j',
    (options) => {
      expect(() => retryWithBackoff(options as any)).toThrow(`"${Object.keys(options)[0]}"`);
    },
  );
});
