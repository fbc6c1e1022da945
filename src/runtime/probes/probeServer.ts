import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../model/errors/errors.js';
import type { Logger } from '../../model/logger.js';
import type { MetricsSource } from '../runOptions.js';
import { answerServer, type Answer } from './answerServer.js';
import type { Readiness } from './readiness.js';
import { sharedWork } from './sharedWork.js';

export interface ProbeServerOptions {
  readonly host: string;
  readonly port: number;
  readonly readiness: () => Readiness;
  readonly metrics: MetricsSource | undefined;
  readonly logger: Logger;
}

export interface ProbeServer {
  readonly port: number;
  /** Resolves when the port is free. Open connections are cut, so that no client can hold up an exit. */
  close(): Promise<void>;
}

const ALIVE = text(200, 'ok');
const NOT_FOUND = text(404, 'not found');
const NO_METRICS = text(404, 'not found: run has no option "http.metrics"');
const NOT_ALLOWED = { ...text(405, 'method not allowed'), headers: { allow: 'GET, HEAD' } };
const FAILED = text(500, 'internal error: see the log');

/** Serves `/healthz`, `/readyz` and `/metrics`. It rejects when it cannot listen. */
export async function startProbeServer(options: ProbeServerOptions): Promise<ProbeServer> {
  const { host, port, logger } = options;
  const server = answerServer(routerOf(options));
  await new Promise<void>((resolve, reject) => {
    server.on('error', (err: NodeJS.ErrnoException) => {
      if (server.listening) return logger.error({ err }, 'The probe server failed to accept a connection');
      const why = err.code === 'EADDRINUSE' ? 'the port is already in use' : messageOf(err);
      reject(new Error(`run: cannot listen on ${host} port ${port} (option "http"): ${why}`, { cause: err }));
    });
    server.listen(port, host, resolve);
  });
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function routerOf({ readiness, metrics, logger }: ProbeServerOptions) {
  const shared = (render: () => Promise<Answer>) =>
    sharedWork(() =>
      render().catch((err: unknown) => {
        logger.error({ err }, 'Cannot answer a probe or a scrape');
        return FAILED;
      }),
    );
  const probe = shared(async () => {
    const { ready, problems } = readiness();
    return text(ready ? 200 : 503, [ready ? 'ok' : 'not ready', ...problems].join('\n'));
  });
  const scrape = shared(async () => {
    if (!metrics) return NO_METRICS;
    return { code: 200, body: Buffer.from(await metrics.metrics()), headers: { 'content-type': metrics.contentType } };
  });

  return ({ method, url = '' }: IncomingMessage): Answer | Promise<Answer> => {
    if (method !== 'GET' && method !== 'HEAD') return NOT_ALLOWED;
    switch (url.split('?', 1)[0]) {
      case '/healthz':
        return ALIVE;
      case '/readyz':
        return probe();
      case '/metrics':
        return scrape();
      default:
        return NOT_FOUND;
    }
  };
}

function text(code: number, lines: string): Answer {
  return { code, body: Buffer.from(`${lines}\n`) };
}
