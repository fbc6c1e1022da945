import { ConfigMap, Deployment } from '../../src/kinds/index.js';
import { fixture, memoryCluster } from '../../src/testing/memory/index.js';
import { BULK_WORK } from './kit/bulkWork.js';
import { crowdedCluster, OPERATIONS } from './kit/crowdedCluster.js';
import { millisecondsEach, reportGrowth, SIZES } from './kit/growth.js';
import { report } from './measure.js';

const metadata = { namespace: 'default', name: 'app' };
const labels = { app: 'app' };
const deploymentOf = (version: number) => ({
  metadata: { ...metadata, labels },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: 'main', image: `app:${version}`, env: [{ name: 'MODE', value: 'fast' }] }] },
    },
  },
});

function startAndSync(): void {
  const objects = Array.from({ length: 10 }, (_, index) => fixture(ConfigMap, { metadata: { name: `map-${index}` } }));
  const cluster = memoryCluster({ objects });
  let synced = false;
  cluster.watch(ConfigMap).subscribe(() => (synced = true));
  if (!synced) throw new Error('The watch did not sync');
  cluster.close();
}

report('the first start in a process', await millisecondsEach(1, () => memoryCluster()), 'ms', { atMost: 10 });
report('a start with 10 objects, up to a synced watch', await millisecondsEach(500, startAndSync), 'ms', {
  atMost: 10,
});

const cluster = memoryCluster();
cluster.watch(Deployment).subscribe();
const apply = (version: number) => cluster.apply(Deployment, deploymentOf(version), { fieldManager: 'bench' });
report('an apply that changes a watched Deployment', await millisecondsEach(3000, apply), 'ms');
const create = (index: number) =>
  cluster.create(ConfigMap, { metadata: { ...metadata, name: `map-${index}` }, data: labels });
report('a create of a ConfigMap', await millisecondsEach(10_000, create), 'ms');
report('a list of those 10,000, in pages', await millisecondsEach(3, () => cluster.list(ConfigMap)), 'ms');
cluster.close();

console.log('  beside 10,000 bystanders of each sort, against 1,000:');
const crowded = await Promise.all(SIZES.map(crowdedCluster));
let names = 0;
for (const [label, operation] of Object.entries(OPERATIONS)) {
  await reportGrowth(label, crowded, (each) => millisecondsEach(100, () => operation(each, `n${names++}`)));
}
for (const each of crowded) each.close();

console.log('  for each of 2,000 objects with finalizers, against 200:');
for (const [label, millisecondsAt] of Object.entries(BULK_WORK))
  await reportGrowth(label, [200, 2_000], millisecondsAt);
