import { clusterRequestOf, type ResourceRequest } from '../../src/model/request.js';
import type { Decoding, Transport } from '../../src/model/transport.js';

const SENDER = { cluster: 'test', userAgent: 'rxkube' };

/** `transport`, taking a request about a kind and its decoding in one object. No middleware or retry stands between. */
export function takingResourceRequests(transport: Transport) {
  return {
    ...transport,
    transport,
    request: (request: ResourceRequest & Decoding) => transport.request(clusterRequestOf(request, SENDER), request),
    watch: (request: ResourceRequest & Decoding) => transport.watch(clusterRequestOf(request, SENDER), request),
  };
}

export type ResourceTransport = ReturnType<typeof takingResourceRequests>;
