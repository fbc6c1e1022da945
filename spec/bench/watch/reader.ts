import { deepStrictEqual } from 'node:assert';
import { withProcess } from '../measuredProcess.js';
import type { Expected } from './recording.js';
import type { Stored, Workload } from './workload.js';

/** Files of `libraries`. */
export const PEERS = ['client-node', 'fluent-client'] as const;
/** The options that `libraries/rxkube.js` knows. */
type Variant = 'keepManagedFields' | 'index' | 'lightTransform' | 'heavyTransform' | 'keysOnly';
export type Library = (typeof PEERS)[number] | 'rxkube' | `rxkube with ${Variant}`;

const DROPPING: readonly Library[] = ['rxkube with heavyTransform', 'rxkube with keysOnly'];

/** How long a step took, in milliseconds. */
export interface Timing {
  readonly time: number;
  /** Of all threads. */
  readonly cpu: number;
  /** The longest that a timer had to wait. */
  readonly stall: number;
}

/** In megabytes. */
export interface Memory {
  /** The most that the process has had resident. */
  readonly peak: number;
  /** Heap and buffers that are still reachable, beyond those after the imports. */
  readonly held: number;
}

/** A library in a process of its own. */
export interface Reader {
  /** Times the way to the `expected` changes, and checks that it saw them. The first step starts the watch. */
  step(expected: Expected, cause?: () => Promise<void>): Promise<Timing>;
  memory(): Promise<Memory>;
}

/** Loads `library` in a new process, lends it to `use`, and ends it. */
export async function withReader<T>(
  library: Library,
  { kind }: Workload,
  kubeConfig: string,
  use: (reader: Reader) => Promise<T>,
): Promise<T> {
  const script = new URL('readerProcess.js', import.meta.url);
  return withProcess(script, [library, JSON.stringify(kind)], kubeConfig, async (answer) => {
    const loaded = await answer(['memory']);
    return await use({
      async step({ changes, versionSum, last }, cause) {
        await answer(['expect', changes]);
        const [seen] = await Promise.all([answer(), cause?.()]);
        if (versionSum) deepStrictEqual(seen.versionSum, versionSum, `${library} did not see each change once`);
        if (last) deepStrictEqual(seen.last.metadata.uid, last.metadata.uid);
        if (last && !DROPPING.includes(library)) deepStrictEqual(essenceOf(seen.last), essenceOf(last));
        return seen;
      },
      async memory() {
        const { peak, held } = await answer(['memory']);
        return { peak: peak / 1e6, held: (held - loaded.held) / 1e6 };
      },
    });
  });
}

// The libraries differ in how they give managed fields and timestamps: one that was a `Date` arrives with milliseconds.
function essenceOf({ metadata: { uid, resourceVersion }, spec, status }: Stored): unknown {
  return JSON.parse(JSON.stringify({ uid, resourceVersion, spec, status }).replaceAll('.000Z"', 'Z"'));
}
