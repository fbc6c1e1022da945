import { memoryCluster } from 'rxkube/testing';
import { SCALE_DEFINITIONS } from './scale.js';
import { subresourceRules } from './subresources.js';

subresourceRules((options) => {
  const cluster = memoryCluster({ ...options, objects: SCALE_DEFINITIONS, garbageCollection: false });
  return { cluster, direct: cluster.direct };
});
