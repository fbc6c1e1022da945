import { describe } from '@jest/globals';
import { deleteAllRules } from './deleteAll.js';
import { evictionRules } from './eviction.js';
import { scaleRules } from './scale.js';
import { useScene } from './scene.js';
import type { Open } from './seam.js';

/** For a server that has the `SCALE_DEFINITIONS`, and runs neither a garbage collector nor a disruption controller. */
export function subresourceRules(open: Open): void {
  const scene = useScene(open);
  describe('the scale', () => scaleRules(scene));
  describe('eviction', () => evictionRules(scene));
  describe('deleting a collection', () => deleteAllRules(scene));
}
