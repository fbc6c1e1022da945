// A migration of 10,000 objects of about 1 KB, on a real API server that calls a webhook on loopback. The heap is read
// after a full collection at the end of each page. It includes the webhook, which is in the same process.
import { migrateStorage } from '../../src/crd/index.js';
import { startControlPlane } from '../../src/testing/controlPlane/index.js';
import { backupsIn } from '../crd/backups.js';
import { startConversionServer } from '../integration/support/conversionServer.js';
import { heapUsed, report, skipWithoutControlPlane } from './measure.js';

const [OBJECTS, WRITERS] = [10_000, 8];

skipWithoutControlPlane();
// A watch cache for the other version would convert each object in the background.
const plane = await startControlPlane({ apiServerFlags: ['--watch-cache=false'] });
const { cluster } = plane;
const webhook = await startConversionServer(cluster);
const { V1, V2, Stored2, Old1 } = backupsIn('example.com');

async function createAll(): Promise<void> {
  const targets = Array.from({ length: 10 }, (_, index) => ({ name: `target-${index}`, path: '/var/lib/data' }));
  const spec = { copies: 2, legacy: 'only in v1', note: 'n'.repeat(500), targets };
  let next = 0;
  const write = async () => {
    while (next < OBJECTS) await cluster.create(V1, { metadata: { namespace: 'default', name: `b${next++}` }, spec });
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}

try {
  await webhook.install(V1, V2);
  await createAll();
  await webhook.install(Stored2, Old1);
  const heaps: number[] = [];
  const idle = await heapUsed();
  const start = performance.now();
  const { rewritten } = await migrateStorage(cluster, Stored2, {
    onProgress() {
      globalThis.gc!();
      heaps.push((process.memoryUsage().heapUsed - idle) / 2 ** 20);
    },
  });
  report('objects rewritten', rewritten, 'objects', { atLeast: OBJECTS });
  report('the migration', (performance.now() - start) / 1000, 's');
  report('heap held after 1,000 objects', heaps[1]!, 'MiB');
  report('its greatest growth from there to 10,000', Math.max(...heaps.slice(1)) - heaps[1]!, 'MiB', { atMost: 2 });

  const again = performance.now();
  report('objects that a repeat rewrites', (await migrateStorage(cluster, Stored2)).rewritten, 'objects', {
    atMost: 0,
  });
  report('the repeat', (performance.now() - again) / 1000, 's');
} finally {
  webhook.close();
  await plane.stop();
}
