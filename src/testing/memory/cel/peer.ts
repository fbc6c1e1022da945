// Not by name: many a bundle has a banner that declares `createRequire`.
import nodeModule from 'node:module';
import { join } from 'node:path';
import type * as Core from '@bufbuild/cel';
import type * as Extensions from '@bufbuild/cel/ext';

/** The optional peer that parses and evaluates CEL. */
export type Cel = typeof Core & typeof Extensions;

/**
 * Loads the peer, or gives `undefined` where it is not installed. It does so with `require`, because the server answers
 * at once, and out of a bundler's sight, so that a bundle builds without the peer.
 */
export function loadCel(): Cel | undefined {
  // A bundle in CommonJS has no URL, and one that was moved has no packages beside it.
  for (const base of [import.meta.url as string | undefined, join(process.cwd(), 'index.js')]) {
    if (!base || base.startsWith('http')) continue;
    const load = nodeModule.createRequire(base);
    try {
      return { ...load('@bufbuild/cel'), ...load('@bufbuild/cel/ext') } as Cel;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  return undefined;
}
