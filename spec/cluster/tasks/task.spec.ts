import { describe, expect, it } from '@jest/globals';
import { AsyncLocalStorage } from 'node:async_hooks';
import { finalize, of, Subject } from 'rxjs';
import { resultOf } from '../../../src/cluster/tasks/settle.js';
import { awaited, Task } from '../../../src/cluster/tasks/task.js';

const boom = new Error('boom');

/** How `steps` have ended so far: a list of one result, or of none. */
function resultsOf(steps) {
  const results = [];
  Task.run(steps).whenSettled((result) => results.push(result));
  return results;
}

describe('Task', () => {
  it('settles at once when its steps wait for nothing', () => {
    expect(resultsOf(awaited(1))).toEqual([{ value: 1 }]);
  });

  it('throws the failure of a task into the steps that wait for it, in the call that fails it', () => {
    let settle;
    const results = resultsOf(new Task((given) => (settle = given))[Symbol.iterator]());
    expect(results).toEqual([]);
    settle({ error: boom });
    expect(results).toEqual([{ error: boom }]);
  });

  it('waits for a Promise, and gives one', async () => {
    await expect(Task.run(awaited(Promise.resolve(1))).toPromise()).resolves.toBe(1);
    await expect(Task.run(awaited(Promise.reject(boom))).toPromise()).rejects.toBe(boom);
  });

  it('goes on in its own async context, whoever ends its wait', () => {
    const storage = new AsyncLocalStorage();
    const end = new Subject();
    function* steps() {
      yield* resultOf(() => end, undefined);
      return storage.getStore();
    }
    const results = storage.run('own', () => resultsOf(steps()));
    storage.run('other', () => end.complete());
    expect(results).toEqual([{ value: 'own' }]);
  });
});

describe('resultOf', () => {
  it("waits for a Promise that is an Observable's last value", async () => {
    await expect(Task.run(resultOf(() => of(Promise.reject(boom)), undefined)).toPromise()).rejects.toBe(boom);
  });

  it('unsubscribes at an abort, and then throws its reason', () => {
    const aborter = new AbortController();
    const work$ = new Subject().pipe(finalize(() => results.push('teardown')));
    const results = resultsOf(resultOf(() => work$, aborter.signal));
    aborter.abort(boom);
    expect(results).toEqual(['teardown', { error: boom }]);
  });
});
