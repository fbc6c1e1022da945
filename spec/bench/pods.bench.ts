// rxkube beside its peers, on 10,000 pods from the replay server.
import { compare, listsForAll, newList, syncAndUpdates } from './watch/comparison.js';
import { pods } from './watch/pods.js';

const lists = listsForAll(pods);
await compare(syncAndUpdates(lists), {
  'cold sync, ms': { atMost: 0.6 },
  'events, a second': { atLeast: 2 },
  'heap held after the events, MB': { atMost: 0.2 },
  'peak resident memory, MB': { atMost: 0.3 },
});
await compare(newList(lists));
