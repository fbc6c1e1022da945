import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../model/errors/errors.js';
import type { Logger } from '../../model/logger.js';
import type { MetricsSource } from '../runOptions.js';
import type { Readiness } from './readiness.js';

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

interface Answer {
  readonly code: number;
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Serves `/healthz`, `/readyz` and `/metrics`. It rejects when it cannot listen. */
export async function startProbeServer(options: ProbeServerOptions): Promise<ProbeServer> {
  const { host, port, logger } = options;
  const server = createServer((request, response) => {
    void answer(request, options)
      .catch((err: unknown): Answer => {
        logger.error({ err }, 'Cannot answer a probe or a scrape');
        return { code: 500, body: 'internal error: see the log\n' };
      })
      .then(({ code, body, headers }) => {
        response.writeHead(code, { 'content-type': 'text/plain; charset=utf-8', ...headers }).end(body);
      });
  });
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

async function answer(
  { method, url = '' }: IncomingMessage,
  { readiness, metrics }: ProbeServerOptions,
): Promise<Answer> {
  if (method !== 'GET' && method !== 'HEAD') {
    return { code: 405, body: 'method not allowed\n', headers: { allow: 'GET, HEAD' } };
  }
  switch (url.split('?', 1)[0]) {
    case '/healthz':
      return { code: 200, body: 'ok\n' };
    case '/readyz': {
      const { ready, problems } = readiness();
      return { code: ready ? 200 : 503, body: [ready ? 'ok' : 'not ready', ...problems, ''].join('\n') };
    }
    case '/metrics':
      if (!metrics) return { code: 404, body: 'not found: run has no option "http.metrics"\n' };
      return { code: 200, body: await metrics.metrics(), headers: { 'content-type': metrics.contentType } };
    default:
      return { code: 404, body: 'not found\n' };
  }
}
