import { EMPTY, mergeMap, of, Subject, Subscription, type MonoTypeOperatorFunction } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { writeLogOf } from '../../cluster/writeLog.js';
import { deepEqual } from '../../model/json.js';
import type { Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import type { Change } from '../../store/change.js';

/**
 * Knows the changes of a primary that need no run: those that the controller's writes of its finalizer and its status
 * made, with nothing else in them.
 *
 * Each such write is guarded by resource version, so no version lies between the one that it was sent for and the one
 * in its reply. A change is the controller's own when these steps lead from its `before` to its `after`. Comparing
 * statuses would not do. A default in the schema, or a `transform`, makes the stored one differ from the wanted one,
 * which is a hot loop; and a wanted status includes the conditions of others, whose arrival would be swallowed.
 */
export class EchoFilter {
  /** From the uid and version in a reply to the version that was written on, until the watches show the reply. */
  private readonly steps = new Map<string, string>();
  /** By uid; emits when the write is over. The writes to one primary go one after another. */
  private readonly underWay = new Map<string, Subject<void>>();
  private readonly waits = new Subscription();

  constructor(
    private readonly cluster: Cluster,
    private readonly kind: Kind,
    private readonly finalizer: string | undefined,
  ) {}

  /** Calls `write`, which must be guarded by the version of `object`, and takes note of the version that it makes. */
  async track<R extends KubeObject | undefined>(object: KubeObject, write: () => Promise<R>): Promise<R> {
    const { uid, resourceVersion } = object.metadata;
    const over = new Subject<void>();
    this.underWay.set(uid, over);
    let made: KubeObject | undefined;
    try {
      const reply = await write();
      if (reply && reply.metadata.resourceVersion !== resourceVersion) {
        made = reply;
        this.steps.set(stepTo(uid, reply.metadata.resourceVersion), resourceVersion);
      }
      return reply;
    } finally {
      this.underWay.delete(uid);
      over.next();
      over.complete();
      if (made) this.forgetWhenShown(made);
    }
  }

  /**
   * Leaves out the controller's own changes, but for those that `needsRun` picks. An event can overtake the reply to its
   * write, and then waits for it.
   */
  others(needsRun: (before: KubeObject, after: KubeObject) => boolean): MonoTypeOperatorFunction<Change<KubeObject>> {
    return mergeMap((change) => {
      if (change.type !== 'modified') return of(change);
      const { before, after } = change;
      const over = this.underWay.get(after.metadata.uid);
      if (!over && !this.leadsFrom(before, after)) return of(change);
      if (!deepEqual(this.remainderOf(before), this.remainderOf(after)) || needsRun(before, after)) return of(change);
      if (!over || this.leadsFrom(before, after)) return EMPTY;
      return over.pipe(mergeMap(() => (this.leadsFrom(before, after) ? EMPTY : of(change))));
    });
  }

  unsubscribe(): void {
    this.waits.unsubscribe();
  }

  private leadsFrom(before: KubeObject, { metadata: { uid, resourceVersion } }: KubeObject): boolean {
    let version = this.steps.get(stepTo(uid, resourceVersion));
    while (version !== undefined && version !== before.metadata.resourceVersion) {
      version = this.steps.get(stepTo(uid, version));
    }
    return version !== undefined;
  }

  private forgetWhenShown(object: KubeObject): void {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    const shown$ = writeLogOf(this.cluster).whenWatched({ verb: 'patch', kind: this.kind, namespace, name, object });
    this.waits.add(shown$.subscribe({ complete: () => this.steps.delete(stepTo(uid, resourceVersion)) }));
  }

  /** All of an object but its status, the controller's finalizer, and what changes with every write. */
  private remainderOf(object: KubeObject): object {
    const { resourceVersion, managedFields, finalizers = [], ...metadata } = object.metadata;
    return {
      ...object,
      status: undefined,
      metadata: { ...metadata, finalizers: finalizers.filter((name) => name !== this.finalizer) },
    };
  }
}

function stepTo(uid: string, version: string): string {
  return `${uid}/${version}`;
}
