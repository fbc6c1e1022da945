import { memoryCluster } from 'rxkube/testing';
import { schemaRules } from './rules.js';

schemaRules(memoryCluster);
