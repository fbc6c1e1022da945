import { EMPTY, fromEvent, merge, takeUntil } from 'rxjs';
import { connect } from 'rxkube';
import { memoryCluster } from 'rxkube/testing';
import type { Demo, DemoOptions } from '../demo.js';
import { activity, startingObjects } from './activity.js';
import { podChecker } from './operator.js';
import { podsOf } from './pods.js';
import { serveDashboard } from './server.js';
import { viewsOf } from './view.js';

export const summary = 'A live web page of pods and reconcile outcomes; it runs until you interrupt it';
export const flags: Demo['flags'] = ['port', 'pods'];

export async function run({ kubeConfig, port, pods, say, signal }: DemoOptions): Promise<void> {
  if (signal.aborted) return;
  if (kubeConfig && pods) throw new Error('--pods fills the in-memory cluster, so it cannot go with --kubeconfig');
  // `direct`, because an in-memory cluster records every other request, and this one may run for days.
  const cluster = kubeConfig
    ? connect({ kubeConfig })
    : memoryCluster({ name: 'in-memory', objects: startingObjects(pods) }).direct;
  const pods$ = podsOf(cluster);
  const views$ = viewsOf(cluster, pods$, podChecker(pods$));

  try {
    // One subscription holds the server, the watch, the queue and every timer, so one unsubscription frees them all.
    await merge(serveDashboard(views$, port), kubeConfig ? EMPTY : activity(cluster, pods))
      .pipe(takeUntil(fromEvent(signal, 'abort')))
      .forEach((url) => say(`The dashboard is at ${url} (Ctrl-C stops it)`));
  } finally {
    cluster.close();
  }
  say('Stopped.');
}
