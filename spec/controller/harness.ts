import { afterEach, beforeEach, jest } from '@jest/globals';
import { controller, defineKind } from 'rxkube';
import { fixture, memoryCluster } from 'rxkube/testing';
import { Subscription } from 'rxjs';
import { recordingLogger } from '../support/loggers.js';
import { useVirtualTime } from '../support/virtualTime.js';

export const Widget = defineKind<any>({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});
export const widget = (name, spec = {}, metadata = {}) =>
  fixture(Widget, { metadata: { namespace: 'default', name, ...metadata }, spec });
export const at = (name, namespace = 'default') => ({ namespace, name });
export const settle = (time = 100) => jest.advanceTimersByTimeAsync(time);

let running: Subscription;
beforeEach(() => void (running = new Subscription()));
afterEach(() => running.unsubscribe());
useVirtualTime();

/** An in-memory cluster that keeps its log, and a way to run controllers on it until the test ends. */
export function world(...objects) {
  const logger = recordingLogger(['info', 'warn', 'error']);
  const logs = logger.entries;
  const cluster = memoryCluster({ objects, logger });
  const runs: string[] = [];
  const outcomes: any[] = [];
  const ends: unknown[] = [];

  async function start({ reconcile = () => undefined, ...options }: any = {}, kind = Widget) {
    const noted = (object, context) => (runs.push(object.metadata.name), reconcile(object, context));
    const subscription = controller(cluster, kind, { name: 'widgets', reconcile: noted, ...options }).subscribe({
      next: (outcome) => outcomes.push(outcome),
      error: (error) => ends.push(error),
      complete: () => ends.push('complete'),
    });
    running.add(subscription);
    await settle();
    return subscription;
  }

  /** The names of the primaries that `act` causes to run. */
  async function runsAfter(act: () => unknown, time?: number) {
    runs.length = 0;
    await act();
    await settle(time);
    return runs.toSorted();
  }

  const writes = () => cluster.requests.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb));
  const read = (name) => cluster.direct.get(Widget, at(name));
  return { cluster, other: cluster.direct, logs, runs, outcomes, ends, start, runsAfter, writes, read };
}
