import type { ApiClient } from '../client/apiClient.js';
import { clusterPart } from '../parts.js';

/** What one cluster knows of the kinds that its server serves. */
export class Discovery {
  constructor(readonly client: ApiClient) {}
}

export const discoveryPart = clusterPart<Discovery>('discovery');
export const discoveryOf = discoveryPart.of;
