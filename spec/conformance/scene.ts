import { afterEach, beforeEach } from '@jest/globals';
import { tap } from 'rxjs';
import type { Cluster, Ref } from 'rxkube';
import { Namespace } from 'rxkube/kinds';
import type { Open } from './seam.js';

/** What one test works with, in a namespace of its own. Its fields can be read inside the test. */
export interface Scene {
  cluster: Cluster;
  /** Another client of the same server. */
  direct: Cluster;
  namespace: string;
  /** Each write that `cluster` has sent, as `patch scale 200`. */
  writes: string[];
  at(name: string): Ref;
}

export function useScene(open: Open): Scene {
  const scene = { at: (name) => ({ namespace: scene.namespace, name }) } as Scene;
  const audit = (sent, next) =>
    next(sent).pipe(
      tap(({ code }) => {
        if (['get', 'list', 'watch'].includes(sent.verb)) return;
        scene.writes.push([sent.verb, sent.subresource, code].filter(Boolean).join(' '));
      }),
    );
  beforeEach(async () => {
    Object.assign(scene, open({ middleware: [audit] }), { writes: [] });
    scene.namespace = (await scene.direct.create(Namespace, { metadata: { generateName: 'scene-' } })).metadata.name;
  });
  afterEach(() => scene.cluster.close());
  return scene;
}
