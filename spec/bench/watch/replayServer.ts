import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { authority } from '../../http/support/certificates.js';
import { chunkOf, type Lists } from './recording.js';

/** A TLS server on loopback that sends ready-made bytes, so that a reader never waits for it. */
export interface ReplayServer {
  /** The path of a kubeconfig for it. */
  readonly kubeConfig: string;
  /** Resolves when a watch is open. */
  watching(): Promise<void>;
  /** Sends chunks to the watch that is open, or the next. */
  send(bytes: readonly Buffer[]): Promise<void>;
  /** Ends the watch: cleanly, by breaking its connection, or with a 410, after which a reader lists again. */
  endWatch(how: 'clean' | 'broken' | 'expired'): Promise<void>;
  /** Answers the lists that follow from these. */
  serve(lists: Lists): void;
  /** How many lists have been started. */
  listsServed(): number;
  stop(): void;
}

const EXPIRED = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'Expired', code: 410 };

export async function startReplayServer(lists: Lists): Promise<ReplayServer> {
  const ca = authority();
  let watch: ServerResponse | undefined;
  let listsServed = 0;

  const server = createServer(ca.issue('replay', ['127.0.0.1']), (request, response) => {
    const query = new URL(request.url!, 'https://127.0.0.1').searchParams;
    response.setHeader('content-type', 'application/json');
    if (query.has('watch')) {
      response.flushHeaders();
      watch = response.on('close', () => watch === response && (watch = undefined));
      return void server.emit('watch');
    }
    if (!query.has('continue')) listsServed++;
    const body = lists.gzipped(Number(query.get('continue')), Number(query.get('limit')));
    if (request.headers['accept-encoding']?.includes('gzip')) response.setHeader('content-encoding', 'gzip').end(body);
    else response.end(gunzipSync(body));
  });
  server.keepAliveTimeout = 90_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const folder = mkdtempSync(join(tmpdir(), 'rxkube-bench-'));
  const kubeConfig = join(folder, 'kubeconfig');
  writeFileSync(kubeConfig, kubeConfigOf((server.address() as AddressInfo).port, ca.cert));

  async function openWatch(): Promise<ServerResponse> {
    while (!watch) await once(server, 'watch');
    return watch;
  }

  async function send(bytes: readonly Buffer[]): Promise<void> {
    const socket = (await openWatch()).socket!;
    for (const part of bytes) await new Promise((written) => socket.write(part, written));
  }

  return {
    kubeConfig,
    watching: async () => void (await openWatch()),
    send,
    serve: (next) => void (lists = next),
    listsServed: () => listsServed,
    async endWatch(how) {
      if (how === 'expired') await send([Buffer.from(chunkOf('ERROR', EXPIRED))]);
      const response = await openWatch();
      watch = undefined;
      if (how === 'broken') response.destroy();
      else response.end();
    },
    stop() {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
}

function kubeConfigOf(port: number, ca: string): string {
  const name = 'replay';
  return JSON.stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name, user: { token: 'anything' } }],
  });
}
