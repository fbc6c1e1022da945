import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

/** A port behind the balancer. */
export interface Backend {
  readonly port: number;
  isReady: boolean;
}

/**
 * Stands in for a Service: each new connection goes to the next backend that is ready, and stays there. While none has
 * ever been ready it takes any, because a server with a `url` is ready only once it has been called.
 */
export async function startBalancer(backends: readonly Backend[]) {
  let [connections, hasBeenReady] = [0, false];
  const server = createServer({ noDelay: true }, (client) => {
    hasBeenReady ||= backends.some(({ isReady }) => isReady);
    const choices = backends.filter(({ isReady }) => isReady || !hasBeenReady);
    const backend = choices[connections++ % choices.length];
    if (!backend) return void client.destroy();
    pipeline(client, connect({ host: '127.0.0.1', port: backend.port, noDelay: true }), client, () => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, connections: () => connections, close: () => server.close() };
}
