import { concatMap } from 'rxjs';
import type { Transport } from '../../model/transport.js';
import type { ContainerHandlers } from './containerHandlers.js';
import { answerStream, framesOf } from './containers.js';
import type { MemoryServer } from './memoryServer.js';
import { routedTransport, type Endpoint } from './routing.js';

/** A connection to a {@link MemoryServer}. Unless a hook is called, it answers within `subscribe`. Several can share one server. */
export function memoryTransport(server: MemoryServer, handlers: ContainerHandlers = {}): Transport {
  return routedTransport(server, endpointOf(server, handlers));
}

/** The server itself, with no fault or delay before it. */
export function endpointOf(server: MemoryServer, handlers: ContainerHandlers): Endpoint {
  return {
    request: (request) => server.request(request),
    watch: (request) => server.watch(request),
    stream: (request) =>
      server.admit(request).pipe(concatMap((admitted) => framesOf(answerStream(server, handlers, admitted)))),
  };
}
