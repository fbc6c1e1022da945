import { memoryCluster } from 'rxkube/testing';
import { seamRules } from './seam.js';

seamRules((options) => {
  const cluster = memoryCluster(options);
  return { cluster, direct: cluster.direct };
});
