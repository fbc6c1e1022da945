import type { Observable } from 'rxjs';
import {
  connect,
  defineKind,
  scanStore,
  type Kind,
  type KubeObject,
  type MetadataOf,
  type Namespaced,
  type Snapshot,
  type WatchEvent,
  type WatchOptions,
} from 'rxkube';
import { ConfigMap, Deployment, Pod } from 'rxkube/kinds';

type Same<A, B> = (<V>() => V extends A ? 1 : 2) extends <V>() => V extends B ? 1 : 2 ? true : false;
declare function typeOf<A>(value: A): { is<B>(...same: Same<A, B> extends true ? [] : [never]): void };

type Thing = Namespaced<
  'Thing',
  { spec: { size: number; tags?: string[] }; status?: { ready: boolean; note?: string } }
>;
const Thing = defineKind<Thing>({ apiVersion: 'example.com/v1', kind: 'Thing', plural: 'things', namespaced: true });
declare const thing: Thing;
const ref = { namespace: 'a', name: 'b' };
const cluster = connect();

// A watch's element type follows its options.
typeOf(cluster.watch(Thing)).is<Observable<WatchEvent<Thing>>>();
typeOf(cluster.watch(Pod, { namespace: ['a'], metadataOnly: false })).is<Observable<WatchEvent<Pod>>>();
typeOf(cluster.watch(Thing, { metadataOnly: true })).is<Observable<WatchEvent<MetadataOf<Thing>>>>();
typeOf(cluster.watch(Thing, { transform: (each) => (each.spec.size > 1 ? each : undefined) })).is<
  Observable<WatchEvent<Thing>>
>();
typeOf(cluster.watch(Thing).pipe(scanStore())).is<Observable<Snapshot<Thing>>>();

cluster
  .watch(Thing, { transform: ({ spec }) => ({ size: spec.size }) })
  .pipe(scanStore())
  .subscribe((things) => {
    const one = things.get(ref)!;
    typeOf(one.size).is<number>();
    typeOf(one.metadata.namespace).is<string>();
    // @ts-expect-error The transform left it out.
    void one.spec;
  });
// @ts-expect-error With metadataOnly there is no spec to transform.
cluster.watch(Thing, { metadataOnly: true, transform: (each) => ({ size: each.spec.size }) });
// @ts-expect-error The element type cannot be wished for.
export const wished: Observable<WatchEvent<Thing & { extra: 1 }>> = cluster.watch(Thing);
// @ts-expect-error No such policy.
cluster.watch(Thing, { onError: 'retry' });
cluster.watch(Thing, { onError: (_error, attempt) => (attempt < 3 ? 'backoff' : 'terminate') });

// Code that is generic in the kind needs no cast.
export function watchAny<T extends KubeObject>(kind: Kind<T>, options: WatchOptions<T>): Observable<WatchEvent<T>>[] {
  return [cluster.watch(kind), cluster.watch(kind, options)];
}

// reflect infers the names of its indexes, whose functions see the transformed object.
typeOf(cluster.reflect(Thing)).is<Observable<Snapshot<Thing>>>();
typeOf(cluster.reflect(Thing, { indexes: { tag: (each) => each.spec.tags } })).is<Observable<Snapshot<Thing, 'tag'>>>();
cluster
  .reflect(Pod, { transform: (pod) => ({ node: pod.spec?.nodeName }), indexes: { node: (pod) => pod.node } })
  .subscribe((pods) => {
    typeOf(pods.byIndex('node', 'a')[0]!.node).is<string | undefined>();
    // @ts-expect-error No such index.
    pods.byIndex('zone', 'a');
  });

// Requests.
typeOf(cluster.get(Thing, ref)).is<Promise<Thing | undefined>>();
typeOf(cluster.list(Thing)).is<Promise<Thing[]>>();
typeOf(cluster.list(Thing, { metadataOnly: true })).is<Promise<MetadataOf<Thing>[]>>();
typeOf(cluster.create(Thing, { metadata: ref, spec: { size: 1 } })).is<Promise<Thing>>();
// @ts-expect-error A misspelt field.
void cluster.create(ConfigMap, { metadata: ref, dta: {} });
// @ts-expect-error apply needs a field manager.
void cluster.apply(ConfigMap, { metadata: ref }, {});

void cluster.patch(Thing, ref, { metadata: { labels: { old: null } }, spec: { tags: ['a'] } });
void cluster.patch(Thing, thing, [{ op: 'remove', path: '/spec/tags' }]);
// @ts-expect-error The wrong type.
void cluster.patch(Thing, ref, { spec: { size: 'big' } });

typeOf(cluster.edit(Thing, thing, (draft) => draft.spec.tags?.push('a'))).is<Promise<Thing>>();
declare const deployment: Deployment;
void cluster.edit(Deployment, deployment, (draft) => (draft.spec!.replicas = 3));
declare const partial: MetadataOf<Thing>;
void cluster.edit(Thing, partial, (draft) => (draft.metadata.labels = { a: 'b' }));
// @ts-expect-error A partial object's draft has only what the object has.
void cluster.edit(Thing, partial, (draft) => draft.spec);
// @ts-expect-error An object of another kind.
void cluster.edit(Thing, deployment, () => undefined);
// @ts-expect-error A Ref has no resource version to guard with.
void cluster.patchStatus(Thing, ref, { ready: true });

typeOf(cluster.patchStatus(Thing, thing, { note: null })).is<Promise<Thing>>();
// @ts-expect-error Not a field of the status.
void cluster.patchStatus(Thing, thing, { done: true });
