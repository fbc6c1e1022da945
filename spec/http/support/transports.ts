import { lastValueFrom } from 'rxjs';
import { HTTP_RETRIES } from '../../../src/cluster/client/retries.js';
import { createCluster } from '../../../src/cluster/createCluster.js';
import { httpTransport, type HttpTransportOptions } from '../../../src/http/httpTransport.js';
import { defineKind } from '../../../src/model/kind.js';
import type { ResourceRequest } from '../../../src/model/request.js';
import { silentLogger } from '../../support/loggers.js';
import { takingResourceRequests, type ResourceTransport } from '../../support/resourceRequests.js';
import { afterTest } from './servers.js';

export const kind = defineKind<any>({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
export const GET: ResourceRequest = { verb: 'get', kind, namespace: 'shop', name: 'settings' };
export const LIST: ResourceRequest = { verb: 'list', kind };
export const WATCH: ResourceRequest = { verb: 'watch', kind };
export const CREATE: ResourceRequest = { verb: 'create', kind, namespace: 'shop', body: { metadata: { name: 'new' } } };

/** A transport that is closed when the test has ended, and that never looks at this machine's own kubeconfig. */
export function open(options: HttpTransportOptions): ResourceTransport {
  const transport = httpTransport({ machine: { env: {}, serviceAccount: '' }, ...options });
  afterTest(() => transport.close());
  return takingResourceRequests(transport);
}

export const ask = (transport: ResourceTransport, request: any = GET) => lastValueFrom(transport.request(request));

/** A cluster over `transport`, with the retries that `connect` gives one. */
export const clusterOver = ({ transport }: ResourceTransport, options = {}) =>
  createCluster({ name: 'test', transport, retries: HTTP_RETRIES, logger: silentLogger, ...options });
