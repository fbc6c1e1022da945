import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { isRecord } from '../model/json.js';
import type { ServerReady, WebhookEvent } from '../webhooks/index.js';

/**
 * Gives a function that counts what a `webhookServer` emits, and ignores any other value. The metrics are registered when
 * the first server is ready, so an operator without webhooks has none.
 */
export function webhookMetrics(registry: Registry): (event: unknown) => void {
  /** By port, so that a server that is started again takes its own place. */
  const servers = new Map<number, ServerReady>();
  let metrics: ReturnType<typeof register> | undefined;

  return (event) => {
    if (!isWebhookEvent(event)) return;
    const { requests, latency, panics } = (metrics ??= register(registry, servers));
    if (event.type === 'ready') {
      servers.set(event.port, event);
      // `rate` misses the first step of a counter that does not start from 0.
      for (const webhook of event.inFlight().keys()) for (const code of [200, 500]) requests.inc({ webhook, code }, 0);
      return;
    }
    requests.inc({ webhook: event.path, code: event.code });
    latency.observe({ webhook: event.path }, event.duration / 1000);
    if (event.type === 'failed') panics.inc();
  };
}

function isWebhookEvent(value: unknown): value is WebhookEvent {
  if (!isRecord(value)) return false;
  if (value.type === 'ready') return typeof value.inFlight === 'function';
  return typeof value.path === 'string' && typeof value.code === 'number' && typeof value.duration === 'number';
}

function register(registry: Registry, servers: ReadonlyMap<number, ServerReady>) {
  const registers = [registry];
  new Gauge({
    name: 'controller_runtime_webhook_requests_in_flight',
    help: 'Reviews that are under way.',
    labelNames: ['webhook'],
    registers,
    collect() {
      this.reset();
      for (const server of servers.values())
        for (const [webhook, count] of server.inFlight()) this.inc({ webhook }, count);
    },
  });
  new Gauge({
    name: 'rxkube_webhook_certificate_expiry_timestamp_seconds',
    help: 'When the certificate that is being served expires.',
    labelNames: ['port'],
    registers,
    collect() {
      for (const [port, server] of servers) this.set({ port }, server.certificateExpiry() / 1000);
    },
  });
  return {
    requests: new Counter({
      name: 'controller_runtime_webhook_requests_total',
      help: 'Reviews that were answered, by HTTP status code.',
      labelNames: ['webhook', 'code'],
      registers,
    }),
    latency: new Histogram({
      name: 'controller_runtime_webhook_latency_seconds',
      help: 'How long each review took.',
      labelNames: ['webhook'],
      registers,
    }),
    panics: new Counter({ name: 'controller_runtime_webhook_panics_total', help: 'Hooks that threw.', registers }),
  };
}
