import type { Middleware } from '../../../src/cluster/index.js';

/** Makes a server look like one that has only the discovery from before Kubernetes 1.27. */
export const unaggregated: Middleware = (request, next) =>
  next({ ...request, headers: { ...request.headers, accept: 'application/json' } });
