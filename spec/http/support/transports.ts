import { lastValueFrom } from 'rxjs';
import { httpTransport, type HttpTransportOptions } from '../../../src/http/httpTransport.js';
import { defineKind } from '../../../src/model/kind.js';
import type { ResourceRequest, Transport } from '../../../src/model/transport.js';
import { afterTest } from './servers.js';

export const kind = defineKind<any>({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
export const GET: ResourceRequest = { verb: 'get', kind, namespace: 'shop', name: 'settings' };
export const LIST: ResourceRequest = { verb: 'list', kind };
export const WATCH: ResourceRequest = { verb: 'watch', kind };
export const CREATE: ResourceRequest = { verb: 'create', kind, namespace: 'shop', body: { metadata: { name: 'new' } } };

/** A transport that is closed when the test has ended, and that never looks at this machine's own kubeconfig. */
export function open(options: HttpTransportOptions): Transport {
  const transport = httpTransport({ machine: { env: {}, serviceAccount: '' }, ...options });
  afterTest(() => transport.close());
  return transport;
}

export const ask = (transport: Transport, request = GET) => lastValueFrom(transport.request(request));
