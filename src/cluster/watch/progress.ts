import { defer, EMPTY, filter, finalize, ignoreElements, Subject, take, type Observable } from 'rxjs';
import { groupOf } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { localKeyOf } from '../../model/ref.js';
import type { ResourceRequest } from '../../model/request.js';
import { matchesFields } from '../../model/selectors/fieldSelector.js';
import { matches } from '../../model/selectors/labelSelector.js';
import type { Write } from '../writeLog.js';
import type { ObjectCache } from './objectCache.js';

/** The resource version that one connection has reached, so that a writer can wait until the watch shows its write. */
export class Progress {
  private version: string | undefined;
  private readonly advanced = new Subject<void>();
  /** By key, the latest written object that matches the selectors and that a `whenShown` subscriber still waits for. */
  private readonly awaited = new Map<string, KubeObject>();

  constructor(
    private readonly list: ResourceRequest,
    private readonly cache: ObjectCache,
  ) {}

  /** Call it when subscribers have been told of everything up to `version`. */
  reach(version: string | undefined): void {
    this.version = version ?? this.version;
    this.advanced.next();
  }

  /** Completes when the connection shows `write`: at once when it already does, or never would. */
  whenShown(write: Write): Observable<never> {
    const isShown = this.shownTestOf(write);
    if (!isShown || isShown()) return EMPTY;
    const shown$ = this.advanced.pipe(filter(isShown), take(1), ignoreElements());
    const { object, gone } = write;
    if (gone || !object || !this.selects(object)) return shown$;
    return defer(() => {
      const key = localKeyOf(object);
      this.awaited.set(key, object);
      return shown$.pipe(finalize(() => this.awaited.get(key) === object && this.awaited.delete(key)));
    });
  }

  private shownTestOf({ kind, namespace, name, object, gone }: Write): (() => boolean) | undefined {
    const { list } = this;
    const isOfKind = kind.plural === list.kind.plural && groupOf(kind.apiVersion) === groupOf(list.kind.apiVersion);
    if (!isOfKind || !this.cache.synced) return undefined;
    if (list.namespace && list.namespace !== namespace) return undefined;
    const heldUid = (): string | undefined => this.cache.get({ namespace, name })?.metadata.uid;
    // An object may be missing from the cache only because an earlier write has not arrived yet. After a create and
    // then a delete, the watch must reach the create before the object's absence shows the delete.
    const earlier = this.awaited.get(localKeyOf({ namespace, name }));
    const isPastEarlier = (): boolean => !earlier || this.hasReached(earlier);

    if (gone) {
      // A delete is recognised by uid, because its reply need not have the resource version of the `DELETED` event.
      const uid = (object ?? earlier)?.metadata.uid ?? heldUid();
      return uid === undefined ? undefined : () => isPastEarlier() && heldUid() !== uid;
    }
    if (!object) return undefined;
    const selected = this.selects(object);
    // No event comes for an object that is outside the selection both before and after.
    return () => this.hasReached(object) || (!selected && isPastEarlier() && heldUid() === undefined);
  }

  private hasReached({ metadata }: KubeObject): boolean {
    return !isLower(this.version ?? '', metadata.resourceVersion);
  }

  private selects(object: KubeObject): boolean {
    const { labelSelector = '', fieldSelector = '' } = this.list.query ?? {};
    return matches(labelSelector, object.metadata.labels) && matchesFields(fieldSelector, object);
  }
}

/**
 * Compares resource versions. They are opaque in general, so this is false unless both are numbers, as etcd's are.
 * Those may pass 2^53.
 */
export function isLower(version: string, than: string): boolean {
  return /^\d+$/.test(version) && /^\d+$/.test(than) && BigInt(version) < BigInt(than);
}
