import { filter, map, merge, type Observable } from 'rxjs';
import {
  changes,
  generationChanged,
  labelsChanged,
  mapOldAndNew,
  scanStore,
  snapshotOf,
  toOwner,
  toSelf,
  type Change,
  type Kind,
  type Namespaced,
  type Ref,
  type Snapshot,
  type Trigger,
  type WatchEvent,
} from 'rxkube/operators';

type Thing = Namespaced<'Thing', { spec: { size: number } }>;
type Config = Namespaced<'Config', { spec: { thingRef: string; secrets: { name?: string }[]; optional?: string } }>;
declare const Thing: Kind<Thing>;
declare const thing: Thing;
declare const config: Config;
declare const thingEvents$: Observable<WatchEvent<Thing>>;
declare const configEvents$: Observable<WatchEvent<Config>>;
const thingOf = ({ metadata, spec }: Config): Ref => ({ namespace: metadata.namespace, name: spec.thingRef });

// The object's type and the index names are inferred, also beside a function that takes any object.
const things$ = thingEvents$.pipe(scanStore());
const configs$ = configEvents$.pipe(
  scanStore({
    indexes: { thing: thingOf, owner: toOwner(Thing), secret: ({ spec }) => spec.secrets.map(({ name }) => name) },
    onObjectError: (_error, object) => object.spec.thingRef,
  }),
);
things$ satisfies Observable<Snapshot<Thing>>;
configs$ satisfies Observable<Snapshot<Config, 'thing' | 'owner' | 'secret'>>;
configEvents$.pipe(scanStore({ indexes: { owner: toOwner(Thing) } })) satisfies Observable<Snapshot<Config, 'owner'>>;

configs$.subscribe((configs) => {
  configs.byIndex('thing', thing) satisfies readonly Config[];
  configs.get(config)?.spec.thingRef satisfies string | undefined;
  [...configs] satisfies Config[];
  configs satisfies Snapshot<Config>;
  // @ts-expect-error: no such index
  configs.byIndex('thnig', thing);
  // @ts-expect-error: lists are read-only
  configs.list().sort();
});
// @ts-expect-error: a store without indexes has none
things$.subscribe((things) => things.countByIndex('thing'));
// @ts-expect-error: nor can it stand in for one that has
things$ satisfies Observable<Snapshot<Thing, 'thing'>>;
// @ts-expect-error: an index function for another kind
thingEvents$.pipe(scanStore({ indexes: { thing: thingOf } }));
// @ts-expect-error: a number is no index value
thingEvents$.pipe(scanStore({ indexes: { size: ({ spec }) => spec.size } }));

snapshotOf([config], { indexes: { ref: ({ spec }) => spec.thingRef } }).byIndex('ref', 'a') satisfies readonly Config[];
snapshotOf([config], { indexes: { owner: toOwner(Thing) } }) satisfies Snapshot<Config, 'owner'>;

// A change narrows by its type, and keeps the object's type through the predicates.
configs$.pipe(changes(), filter(generationChanged), filter(labelsChanged)).subscribe((change) => {
  change satisfies Change<Config>;
  if (change.type === 'modified') [change.before, change.after] satisfies Config[];
  // @ts-expect-error: an added object has no `before`
  change.before satisfies Config;
});

merge(
  things$.pipe(changes(), mapOldAndNew(toSelf)),
  configs$.pipe(changes(), mapOldAndNew(thingOf, { reason: 'config' })),
  configs$.pipe(changes(), mapOldAndNew(toOwner(Thing))),
  configs$.pipe(changes(), mapOldAndNew(thingOf, { onObjectError: (_error, { spec }) => spec.thingRef })),
  configs$.pipe(
    changes(),
    mapOldAndNew(({ spec }) => (spec.optional ? { name: spec.optional } : undefined)),
  ),
  configs$.pipe(
    changes(),
    mapOldAndNew(() => [thing]),
  ),
).pipe(map((trigger) => trigger satisfies Trigger));
// @ts-expect-error: a mapper for another kind
things$.pipe(changes(), mapOldAndNew(thingOf));
configs$.pipe(
  changes(),
  // @ts-expect-error: the name may be undefined
  mapOldAndNew(({ spec }) => ({ name: spec.optional })),
);
// @ts-expect-error: events are no snapshots
thingEvents$.pipe(changes());
