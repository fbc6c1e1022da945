import { merge, of } from 'rxjs';
import {
  connect,
  controller,
  defineKind,
  defineResources,
  generationChanged,
  inShard,
  manifest,
  references,
  referrers,
  requeueAfter,
  selected,
  workloadsAvailable,
  type Condition,
  type LabelSelector,
  type Namespaced,
  type Ref,
  changes,
  debounceByKey,
  keyOf,
  mapOldAndNew,
  reconcile,
  scanStore,
  toSelf,
} from 'rxkube';
import { ConfigMap, Deployment, Pod, Secret } from 'rxkube/kinds';

type MyThing = Namespaced<
  'MyThing',
  { spec: { secret: string; selector?: LabelSelector }; status?: { configs?: string[]; conditions?: Condition[] } }
>;
type MyThingConfig = Namespaced<'MyThingConfig', { spec: { myThingRef: string } }>;
const MyThing = defineKind<MyThing>({
  apiVersion: 'example.com/v1',
  kind: 'MyThing',
  plural: 'mythings',
  namespaced: true,
});
const MyThingConfig = defineKind<MyThingConfig>({
  apiVersion: 'example.com/v1',
  kind: 'MyThingConfig',
  plural: 'mythingconfigs',
  namespaced: true,
});

const cluster = connect();
const thingOf = (config: MyThingConfig): Ref => ({
  namespace: config.metadata.namespace,
  name: config.spec.myThingRef,
});

const things$ = cluster.watch(MyThing).pipe(scanStore());
const configs$ = cluster.watch(MyThingConfig).pipe(scanStore({ indexes: { thing: thingOf } }));

merge(things$.pipe(changes(), mapOldAndNew(toSelf)), configs$.pipe(changes(), mapOldAndNew(thingOf)))
  .pipe(
    debounceByKey(50),
    reconcile(
      async (ref, { stores: { things, configs }, signal }) => {
        const thing = things.get(ref);
        if (!thing) return;
        const names = configs.byIndex('thing', ref).map((config) => config.metadata.name);
        await cluster.patchStatus(MyThing, thing, { configs: names }, { signal });
      },
      { stores: { things: things$, configs: configs$ } },
    ),
  )
  .subscribe((outcome) => console.log(outcome.type, keyOf(outcome.trigger)));

controller(cluster, MyThing, {
  name: 'thing-controller',
  related: { configs: referrers(cluster, MyThingConfig, thingOf) },
  reconcile: (thing, { related, setStatus }) =>
    setStatus({ configs: related.configs.map((config) => config.metadata.name) }),
}).subscribe();

const resources = defineResources(MyThing, { configMaps: ConfigMap, deployments: Deployment });

controller(cluster, MyThing, {
  name: 'everything',
  watch: { namespace: 'shop', transform: (thing) => (thing.spec.secret ? thing : undefined) },
  owns: resources,
  related: {
    configs: referrers(cluster, MyThingConfig, (config) => ({ name: config.spec.myThingRef }), {
      filter: generationChanged,
    }),
    secrets: references(cluster, Secret, (thing) => ({ name: thing.spec.secret }), { watch: { metadataOnly: true } }),
    pods: selected(cluster, Pod, (thing) => thing.spec.selector, {
      watch: { transform: (pod) => ({ node: pod.spec?.nodeName }) },
      filter: ({ before, after }) => before?.node !== after?.node,
    }),
  },
  stores: { size: of(3) },
  triggers: of({ namespace: 'shop', name: 'a' }),
  filter: inShard({ index: 0, count: 2 }),
  finalizer: {
    name: 'example.com/clean-up',
    cleanUp: (thing, { related }) => (related.pods.length > thing.spec.secret.length ? requeueAfter(5) : undefined),
  },
  async reconcile(thing, { related, stores, apply, setStatus, setConditions, record }) {
    const nodes: (string | undefined)[] = related.pods.map((pod) => pod.node);
    // @ts-expect-error only metadata is watched
    void related.secrets[0]?.data;
    // @ts-expect-error there is no such relation
    void related.nodes;
    const prepared = resources.prepare(thing, {
      configMaps: [manifest(ConfigMap, { metadata: { name: 'a' } })],
      deployments: [],
    });
    // @ts-expect-error the status follows what was applied, not what was prepared
    await setStatus(prepared, () => ({}));
    await setStatus(await apply(prepared), ({ deployments }) => ({ conditions: [workloadsAvailable(deployments)] }));
    // @ts-expect-error the status has no such field
    await setStatus({ config: [] });
    await setConditions([{ type: 'Ready', remove: true }]);
    await record({ reason: 'Counted', message: `${nodes.length + stores.size}` });
    return stores.size;
  },
  onFailure: (error, thing, { setConditions }) =>
    setConditions([{ type: 'Ready', status: 'False', reason: 'Failed', message: thing.spec.secret }]),
}).subscribe((outcome) => outcome.type === 'done' && outcome.value?.toFixed());

// @ts-expect-error these are the resources of another kind
controller(cluster, MyThingConfig, { name: 'a', owns: resources, reconcile: () => undefined });

const ofThings = { secrets: references(cluster, Secret, (thing: MyThing) => ({ name: thing.spec.secret })) };
// @ts-expect-error this relation reads another kind of primary
controller(cluster, MyThingConfig, { name: 'a', related: ofThings, reconcile: () => undefined });
