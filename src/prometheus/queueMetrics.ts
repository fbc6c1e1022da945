import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { QueueEvent, QueueMonitor } from '../operators/queue/monitor.js';

const RECONCILE_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2,
  2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];

// Go multiplies 1e-8 by ten again and again. Buckets add up across operators only if they share its rounding errors.
const QUEUE_BUCKETS = [1e-8, 1e-7, 1e-6, 9.999999999999999e-6, 9.999999999999999e-5, 1e-3, 0.01, 0.1, 1, 10, 100, 1000];

const RESULTS = ['error', 'requeue', 'requeue_after', 'success'] as const;

type Finished = Extract<QueueEvent, { type: 'finished' }>;

/** Registers the `controller_runtime_*` and `workqueue_*` metrics, and gives a maker of monitors that feed them. */
export function queueMetrics(registry: Registry): (name?: string) => QueueMonitor {
  const metrics = register(registry);
  const known = new Set<string>();

  // `rate` misses the first step of a counter that does not start from 0.
  function introduce(controller: string): void {
    if (known.has(controller)) return;
    known.add(controller);
    const queue = { name: controller, controller };
    for (const result of RESULTS) metrics.total.inc({ controller, result }, 0);
    for (const metric of [metrics.errors, metrics.terminalErrors, metrics.workers]) metric.inc({ controller }, 0);
    for (const metric of [metrics.depth, metrics.adds, metrics.retries]) metric.inc(queue, 0);
    for (const metric of [metrics.waited, metrics.worked]) metric.zero(queue);
    metrics.time.zero({ controller });
  }

  function count(event: QueueEvent, controller: string): void {
    const queue = { name: controller, controller };
    switch (event.type) {
      case 'queued':
        metrics.depth.inc(queue);
        return metrics.adds.inc(queue);
      case 'started':
        metrics.depth.dec(queue);
        metrics.workers.inc({ controller });
        return metrics.waited.observe(queue, event.waited / 1000);
      case 'finished': {
        const result = resultOf(event);
        metrics.workers.dec({ controller });
        metrics.total.inc({ controller, result });
        if (result === 'error') metrics.errors.inc({ controller });
        if (event.outcome === 'failed') metrics.terminalErrors.inc({ controller });
        // client-go counts whatever is added after a delay as a retry.
        if (event.outcome === 'retrying' || event.requeued) metrics.retries.inc(queue);
        metrics.time.observe({ controller }, event.duration / 1000);
        return metrics.worked.observe(queue, event.duration / 1000);
      }
      case 'dropped':
        return metrics.depth.dec(queue, event.count);
      case 'stopped':
        return;
    }
  }

  return (ownName) => {
    if (ownName !== undefined) introduce(ownName);
    return (event, givenName) => {
      const controller = ownName ?? givenName ?? 'reconcile';
      introduce(controller);
      count(event, controller);
    };
  };
}

function resultOf({ outcome, requeued }: Finished): (typeof RESULTS)[number] {
  switch (outcome) {
    case 'done':
      return requeued ? 'requeue_after' : 'success';
    case 'retrying':
    case 'failed':
      return 'error';
    case 'aborted':
      return 'requeue';
  }
}

function register(registry: Registry) {
  const ofController = { registers: [registry], labelNames: ['controller'] };
  const ofQueue = { registers: [registry], labelNames: ['name', 'controller'] };
  return {
    total: new Counter({
      name: 'controller_runtime_reconcile_total',
      help: 'Runs that have ended, by result.',
      registers: [registry],
      labelNames: ['controller', 'result'],
    }),
    errors: new Counter({
      name: 'controller_runtime_reconcile_errors_total',
      help: 'Runs that failed.',
      ...ofController,
    }),
    terminalErrors: new Counter({
      name: 'controller_runtime_terminal_reconcile_errors_total',
      help: 'Runs that failed and are not retried.',
      ...ofController,
    }),
    time: new Histogram({
      name: 'controller_runtime_reconcile_time_seconds',
      help: 'How long each run took.',
      buckets: RECONCILE_BUCKETS,
      ...ofController,
    }),
    workers: new Gauge({ name: 'controller_runtime_active_workers', help: 'Runs in progress.', ...ofController }),
    depth: new Gauge({ name: 'workqueue_depth', help: 'Keys that wait for a slot.', ...ofQueue }),
    adds: new Counter({ name: 'workqueue_adds_total', help: 'Times that a key began to wait for a slot.', ...ofQueue }),
    retries: new Counter({ name: 'workqueue_retries_total', help: 'Retries and requeues scheduled.', ...ofQueue }),
    waited: new Histogram({
      name: 'workqueue_queue_duration_seconds',
      help: 'How long each key waited for a slot.',
      buckets: QUEUE_BUCKETS,
      ...ofQueue,
    }),
    worked: new Histogram({
      name: 'workqueue_work_duration_seconds',
      help: 'How long each run held its slot.',
      buckets: QUEUE_BUCKETS,
      ...ofQueue,
    }),
  };
}
