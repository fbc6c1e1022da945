import { expect, test } from '@jest/globals';
import { ConfigMap } from '../../src/kinds/index.js';
import { eventually } from '../support/eventually.js';
import { Widget } from './kinds.js';
import type { Context } from './suite.js';

export function watchRules(context: Context): void {
  test.each([ConfigMap, Widget])('a watch of $kind replays what came after its version, then goes on', async (kind) => {
    const { api } = context;
    const { resourceVersion } = (await api.created(kind, 'a')).metadata;
    await api.patch(kind, 'a', { metadata: { labels: { a: 'b' } } });
    await api.delete(kind, 'a');
    const watch = await api.watch(kind, { resourceVersion });
    await api.created(kind, 'b');
    expect(await watch.next(3)).toEqual(['MODIFIED a', 'DELETED a', 'ADDED b']);
    const [first, second, third] = watch.frames.map(({ object }) => Number(object.metadata.resourceVersion));
    expect([first < second, second < third]).toEqual([true, true]);
  });

  test('a watch without a version begins with what exists', async () => {
    const { api } = context;
    await api.created(Widget, 'a');
    // With an etcd that cannot report its progress, the server refuses this watch unless a Widget was the last object
    // to be written. The server itself renews a Lease every 10 s.
    let attempt = 0;
    const watch = await eventually(async () => {
      await api.patch(Widget, 'a', { metadata: { labels: { attempt: String(++attempt) } } });
      const opened = await api.watch(Widget, { resourceVersion: undefined });
      expect(await opened.next(1)).toEqual(['ADDED a']);
      return opened;
    });
    await api.created(Widget, 'b');
    expect(await watch.next(1)).toEqual(['ADDED b']);
  });

  test('an object that enters a selector is ADDED, and one that leaves is DELETED with its old state and a new version', async () => {
    const { api } = context;
    await api.created(Widget, 'a');
    const watch = await api.watch(Widget, { labelSelector: 'tier=web' });
    await api.patch(Widget, 'a', { metadata: { labels: { tier: 'web' } } });
    const { resourceVersion } = (await api.patch(Widget, 'a', { metadata: { labels: { tier: 'db' } } })).body.metadata;
    expect(await watch.next(2)).toEqual(['ADDED a', 'DELETED a']);
    expect(watch.frames[1].object.metadata).toMatchObject({ labels: { tier: 'web' }, resourceVersion });
  });

  test('a watch from a version in the future is accepted, and silent', async () => {
    const { api } = context;
    const future = await api.watch(Widget, { resourceVersion: '999999999' });
    const present = await api.watch(Widget);
    await api.created(Widget, 'a');
    await present.next(1);
    expect([future.state, future.frames]).toEqual(['open', []]);
  });

  test('a watch with a bad selector is refused', async () => {
    const { frames } = await context.api.watch(Widget, { labelSelector: 'a b' });
    expect(frames).toMatchObject([{ type: 'REFUSED', reply: { code: 400 } }]);
  });

  test('a watch ends cleanly at its timeout, after a bookmark if it asked for them', async () => {
    const { api, elapse } = context;
    const query = { timeoutSeconds: '6', labelSelector: 'other' };

    async function endsWithFreshBookmark(name: string): Promise<boolean> {
      const marked = await api.watch(ConfigMap, { ...query, allowWatchBookmarks: 'true' });
      const plain = await api.watch(ConfigMap, query);
      const unseen = await api.created(ConfigMap, name);
      await elapse(6000);
      await eventually(() => marked.state === 'ended' && plain.state === 'ended');

      expect(plain.frames).toEqual([]);
      for (const frame of marked.frames)
        expect(frame).toMatchObject({ type: 'BOOKMARK', object: { kind: 'ConfigMap' } });
      return Number(marked.frames.at(-1)?.object.metadata.resourceVersion) >= Number(unseen.metadata.resourceVersion);
    }

    // Kubernetes promises no bookmark. A real server sends one about 2 s before the timeout, from a timer: when it is
    // busy, that can come too late for the watch, or before our write.
    let fresh = false;
    for (let attempt = 1; attempt <= 10 && !fresh; attempt++) fresh = await endsWithFreshBookmark(`a${attempt}`);
    expect(fresh).toBe(true);
  });
}
