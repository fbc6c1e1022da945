import { distinctUntilChanged, map, type Observable } from 'rxjs';
import { checkKind, type Kind } from '../../model/kind.js';
import type { KubeObject } from '../../model/object.js';
import { checkOptions } from '../../model/options.js';
import { isKubeObject, type Ref } from '../../model/ref.js';
import type { Cluster } from '../cluster.js';
import { aCluster } from '../parts.js';
import { addressed } from '../requests/address.js';
import { writeTargetOf } from '../requests/writes.js';
import { watchRules, type WatchOptions } from './watchOptions.js';

/** The options of {@link watchOne}. They mean what they do for `watch`. */
export type WatchOneOptions = Pick<
  WatchOptions,
  'optional' | 'keepManagedFields' | 'onError' | 'backoff' | 'idleTimeout'
>;

const { optional, keepManagedFields, onError, backoff, idleTimeout } = watchRules;

/**
 * One object, now and after each change; `undefined` while it does not exist. The server sends that object alone.
 *
 * ```text
 * server     --list()--ADDED(a)--MODIFIED(a')--DELETED(a')--
 * watchOne   --undefined--a------a'------------undefined----
 * ```
 *
 * ```ts
 * const job = await cluster.create(Job, manifest);
 * await firstValueFrom(watchOne(cluster, Job, job).pipe(filter((latest) => !latest || !!latest.status?.completionTime)));
 * ```
 *
 * Given an object rather than a `Ref`, it never emits an older state than that, so `undefined` means that the object was
 * deleted. A later object of the same name is emitted too, and has another uid. It errors and completes as `watch` does.
 */
export function watchOne<T extends KubeObject>(
  cluster: Cluster,
  kind: Kind<T>,
  target: Ref | KubeObject,
  options: WatchOneOptions = {},
): Observable<T | undefined> {
  aCluster(cluster, 'watchOne: cluster');
  checkKind('watchOne', kind);
  checkOptions('watchOne', options, { optional, keepManagedFields, onError, backoff, idleTimeout });
  const { namespace, name = '' } = addressed({ ...writeTargetOf('watchOne', kind, target), verb: 'watch', kind });
  // A watch that is open already may lag behind the object. A function of its own keeps this one from being shared with
  // any such, so it starts from a new list.
  const transform = isKubeObject(target) ? (object: T) => object : undefined;
  return cluster.reflect(kind, { ...options, namespace, fieldSelector: { 'metadata.name': name }, transform }).pipe(
    map((snapshot) => snapshot.get({ namespace, name }) as T | undefined),
    distinctUntilChanged(),
  );
}
