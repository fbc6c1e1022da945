// rxkube alone, on 400 Secrets of 1 MiB with a transform that drops their data. Their page is longer than any string.
import { report } from './measure.js';
import { PAGE, withReplay } from './watch/comparison.js';
import { withReader } from './watch/reader.js';
import { Lists } from './watch/recording.js';
import { digestOf, uidOf, versionOf, type Workload } from './watch/workload.js';

const secrets: Workload = {
  kind: { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true },
  objectAt(i, revision) {
    const name = `release-${String(i).padStart(3, '0')}`;
    return {
      metadata: { name, namespace: 'shop', uid: uidOf(name), resourceVersion: versionOf(i, revision) },
      data: { release: Buffer.alloc(2 ** 20, digestOf(name, 999)).toString('base64') },
    };
  },
};
const lists = new Lists(secrets, 400, [PAGE]);

await withReplay(lists, (server) =>
  withReader('rxkube with keysOnly', secrets, server.kubeConfig, async (reader) => {
    const { time, stall } = await reader.step(lists.expected);
    const { held, peak } = await reader.memory();
    report('cold sync', time, 'ms');
    report('longest stall of the sync', stall, 'ms');
    report('heap held', held, 'MB');
    report('peak resident memory', peak, 'MB', { atMost: 300 });
  }),
);
