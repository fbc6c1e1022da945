import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { TLSSocket } from 'node:tls';
import { connect, type ConnectOptions } from 'rxkube';
import { Pod } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';
import { WebSocketServer } from 'ws';
import { configOf, useFolder } from '../../http/support/files.js';
import { afterTest, ca, listen } from '../../http/support/servers.js';
import { silentLogger } from '../../support/loggers.js';
import { base64 } from '../../support/objects.js';

export const pod = { namespace: 'shop', name: 'web' };
export const message = (channel: number, text: string | Buffer) =>
  Buffer.concat([Buffer.of(channel), Buffer.from(text)]);
export const SUCCESS = message(3, '{"status":"Success"}');

/** Answers the read of the pod that comes before a followed log, and leaves other requests to `onRequest`. */
export const besidePod = (onRequest) => (request, response) =>
  request.url.endsWith('/pods/web')
    ? response.setHeader('content-type', 'application/json').end(JSON.stringify(fixture(Pod, { metadata: pod })))
    : onRequest(request, response);

/** A stand-in API server that takes WebSockets. A test may replace each of its `on` functions. */
export async function socketServer(hosts = ['127.0.0.1']) {
  const seen: { url: string; headers: IncomingMessage['headersDistinct']; client?: string }[] = [];
  const note = ({ url, headersDistinct, socket }: IncomingMessage) =>
    seen.push({
      url: url!,
      headers: headersDistinct,
      client: (socket as TLSSocket).getPeerCertificate().subject?.CN as string,
    });
  const webSockets = new WebSocketServer({ noServer: true, handleProtocols: () => stub.protocol });
  const stub = {
    protocol: 'v5.channel.k8s.io',
    onRequest: (_request, response): unknown => response.setHeader('content-type', 'application/json').end('{}'),
    onUpgrade: (request, socket, head): unknown => stub.accept(request, socket, head),
    accept: (request, socket, head) => webSockets.handleUpgrade(request, socket, head, (open) => stub.onSocket(open)),
    onSocket: (webSocket): unknown => webSocket.send(SUCCESS),
  };
  const tls = { ...ca.issue('server', hosts), ca: ca.cert, requestCert: true, rejectUnauthorized: false };
  const server = createServer(tls, (request, response) => (note(request), stub.onRequest(request, response)));
  server.on('upgrade', (request, socket, head) => {
    note(request);
    socket.on('error', () => undefined).on('end', () => socket.destroy());
    stub.onUpgrade(request, socket, head);
  });
  const listener = await listen(server);
  const entry = { server: `https://127.0.0.1:${listener.port}`, 'certificate-authority-data': base64(ca.cert) };
  return Object.assign(stub, listener, { seen, entry });
}

/** Gives a `connect` that takes the entries of a kubeconfig, and closes its cluster when the test has ended. */
export function useConnect() {
  const folder = useFolder();
  function open(entry: object, user: object = { token: 'token' }, options: ConnectOptions = {}) {
    const kubeConfig = folder.write('kubeconfig', configOf(entry, user, { namespace: 'shop' }));
    const cluster = connect({ kubeConfig, logger: silentLogger, ...options });
    afterTest(cluster.close);
    return cluster;
  }
  return { open, folder };
}
