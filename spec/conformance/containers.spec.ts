import { memoryCluster } from 'rxkube/testing';
import { containerRules, unscheduledRules } from './containers.js';

containerRules((options) => ({ cluster: memoryCluster(options), nodeName: 'node' }));

const bare = memoryCluster();
unscheduledRules(() => bare);
