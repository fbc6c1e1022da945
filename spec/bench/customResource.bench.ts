// rxkube beside its peers, on 10,000 objects of a custom resource.
import { compare, listsForAll, syncAndUpdates } from './watch/comparison.js';
import { databases } from './watch/databases.js';

await compare(syncAndUpdates(listsForAll(databases)), { 'events, a second': { atLeast: 1.3 } });
