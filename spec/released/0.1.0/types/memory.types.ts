import { manifest, type Cluster } from 'rxkube';
import { ConfigMap, Deployment } from 'rxkube/kinds';
import { fixture, memoryCluster } from 'rxkube/testing';

// A fixture may leave out required fields at any depth, and has the kind's whole type.
const deployment: Deployment = fixture(Deployment, { spec: { template: { spec: { containers: [{ image: 'a' }] } } } });

// @ts-expect-error: a misspelt field
fixture(Deployment, { spec: { replica: 1 } });
// @ts-expect-error: a wrong type
fixture(ConfigMap, { data: { a: 1 } });

const memory = memoryCluster({
  objects: [
    deployment,
    manifest(ConfigMap, { metadata: { name: 'a', namespace: 'a' } }),
    { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a' }, spec: {} },
  ],
});
memory satisfies Cluster;
memory.faults.fail({ kind: Deployment, verb: ['create', 'patch'] });

// @ts-expect-error: an object needs its kind
memoryCluster({ objects: [{ metadata: { name: 'a' } }] });
