import { afterEach, describe, expect, it } from '@jest/globals';
import { memoryCluster, type MemoryCluster } from 'rxkube/testing';
import { readRecording, releases } from './releases.js';
import { reconcileOnce, type Stored } from './stored.js';
import { storedRules } from './storedRules.js';

describe.each(releases)('on what $version stored, in memory', (release) => {
  const stored = readRecording<Stored>(release, 'stored');
  const clusters: MemoryCluster[] = [];
  afterEach(() => clusters.splice(0).forEach((cluster) => cluster.close()));

  async function restore() {
    // Without the garbage collector, a child goes only when the library deletes it.
    const hub = memoryCluster({ name: 'hub', objects: stored.hub, garbageCollection: false });
    const spoke = memoryCluster({ name: 'spoke', objects: stored.spoke, garbageCollection: false });
    clusters.push(hub, spoke);
    return { hub, spoke };
  }

  storedRules(release, restore);

  it('sends no write while nothing differs, not even one that would change nothing', async () => {
    const { hub, spoke } = await restore();
    await release.shops.applyOthers(hub);
    await reconcileOnce(release, hub, spoke);
    const requests = [...hub.requests, ...spoke.requests];
    expect(requests.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb))).toEqual([]);
  });
});
