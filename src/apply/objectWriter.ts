import type { KubeObject } from '../model/object.js';

/** Wraps one request, which `send` makes. `current` is the version of the object that guards it. */
export type TrackWrite = <R extends KubeObject | undefined>(current: KubeObject, send: () => Promise<R>) => Promise<R>;

/**
 * Sends the writes of one object's status and finalizers one after another, each on the version that the last one left.
 *
 * Each such write is guarded by resource version and skipped when it changes nothing. On the version that a run began
 * with, a second write would conflict with the first, or be skipped wrongly: `Ready`, `Working`, and `Ready` again.
 */
export class ObjectWriter {
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private latest: KubeObject) {}

  /**
   * Calls `send` with the latest version, once the earlier writes have succeeded or failed. `send` resolves to the
   * version that it left, or to `undefined` when the object is gone. What a dry run resolves to is not kept.
   */
  write(
    send: (latest: KubeObject) => Promise<KubeObject | undefined>,
    { dryRun }: { readonly dryRun?: boolean } = {},
  ): Promise<KubeObject | undefined> {
    const result = this.queue.then(async () => {
      const written = await send(this.latest);
      if (written && !dryRun) this.latest = written;
      return written;
    });
    this.queue = result.catch(() => undefined);
    return result;
  }
}
