import { readFileSync } from 'node:fs';
import * as first from './0.1.0/index.js';

/** What the `index.ts` of a release's folder exports. */
export type Release = typeof first;

export const releases: Release[] = [first];

/** A file that `record.ts` writes. */
export function recordingPath({ version }: Release, name: 'stored' | 'verbs'): string {
  return `spec/released/${version}/${name}.json`;
}

export function readRecording<T>(release: Release, name: 'stored' | 'verbs'): T {
  return JSON.parse(readFileSync(recordingPath(release, name), 'utf8'));
}
