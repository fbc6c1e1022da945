import type { Writer } from '../apply/finalizers.js';
import type { StatusWriteOptions } from '../apply/status/writeStatus.js';
import type { Cluster } from '../cluster/cluster.js';
import type { Kind } from '../model/kind.js';
import type { KubeObject } from '../model/object.js';
import type { EchoFilter } from './consistency/echoFilter.js';

/** `writeStatus` or `writeConditions`. */
type Write = (
  cluster: Cluster,
  kind: Kind,
  object: KubeObject,
  update: never,
  options: StatusWriteOptions,
) => Promise<KubeObject | undefined>;

/** The status writes of one run. They go one after another, each on the version that the one before left. */
export class PrimaryStatus {
  private queue: Promise<unknown> = Promise.resolve();

  /** `latest` is the newest version of the primary that this run knows. */
  constructor(
    public latest: KubeObject,
    private readonly echoes: EchoFilter,
  ) {}

  write(
    { cluster, kind, fieldManager, signal }: Writer,
    write: Write,
    update: unknown,
    generation: number | undefined,
  ): Promise<KubeObject | undefined> {
    const result = this.queue.then(async () => {
      const after = await write(cluster, kind, this.latest, update as never, {
        generation,
        fieldManager,
        signal,
        track: (current, send) => this.echoes.track(current, send),
      });
      return after && (this.latest = after);
    });
    this.queue = result.catch(() => undefined);
    return result;
  }
}
