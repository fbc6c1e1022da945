// rxkube with each option that adds work to an event, beside its peers with their defaults, on 10,000 pods.
import { compare, listsForAll, syncAndUpdates } from './watch/comparison.js';
import { pods } from './watch/pods.js';

await compare(syncAndUpdates(listsForAll(pods)), { 'events, a second': { atLeast: 1 } }, [
  'rxkube with keepManagedFields',
  'rxkube with index',
  'rxkube with lightTransform',
  'rxkube with heavyTransform',
]);
