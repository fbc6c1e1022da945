import * as z from 'zod';
import type { Cluster, ObjectOf } from 'rxkube';
import { conditionsSchema, crdsOf, customKind, installCrds, migrateStorage, versionOf } from 'rxkube/crd';
import type { Convertible } from 'rxkube/crd';
import { ConfigMap } from 'rxkube/kinds';
import { converting } from 'rxkube/webhooks';

declare const cluster: Cluster;

const names = { group: 'example.com', version: 'v1', kind: 'Pool', plural: 'pools' } as const;
const status = z.object({ ready: z.int().optional(), conditions: conditionsSchema });
const spec = z.object({ replicas: z.int(), ports: z.array(z.object({ port: z.int() })) });
const Pool = customKind({ ...names, namespaced: true, spec, status });
const v2 = { version: 'v2', spec: z.object({ size: z.int().default(1) }), status };

const PoolV2 = versionOf(Pool, {
  ...v2,
  scale: { spec: 'size', status: 'ready' },
  toStored: (pool) => ({ ...pool, spec: { replicas: pool.spec?.size } }),
  fromStored(pool) {
    // @ts-expect-error: there may be no spec
    void pool.spec.replicas;
    // @ts-expect-error: an item is partial too
    void (pool.spec?.ports?.[0]!.port satisfies number);
    // @ts-expect-error: it is for the compiler alone
    void pool['~written'];
    return { ...pool, spec: { size: pool.spec?.replicas } };
  },
});

// A version has its own types, and the kind and scope of the stored one.
const pool = await cluster.create(PoolV2, { metadata: { namespace: 'a', name: 'b' }, spec: {} });
void (pool satisfies { kind: 'Pool'; metadata: { namespace: string }; spec: { size: number } });
void (pool satisfies Convertible<ObjectOf<typeof PoolV2>>);
// @ts-expect-error: a field of the other version
void pool.spec.replicas;

const Global = customKind({ ...names, namespaced: false, spec });
const GlobalV2 = versionOf(Global, { version: 'v2', spec, toStored: (it) => it, fromStored: (it) => it });
const global = await cluster.create(GlobalV2, { metadata: { name: 'a' }, spec: { replicas: 1, ports: [] } });
void (global.metadata.namespace satisfies undefined);

const unused = () => ({});
// @ts-expect-error: a field of the wrong type
versionOf(Pool, { ...v2, toStored: () => ({ spec: { replicas: 'two' } }), fromStored: unused });
// @ts-expect-error: a spec that was not converted
versionOf(Pool, { ...v2, toStored: (it) => it, fromStored: unused });
// @ts-expect-error: a path of the other version
versionOf(Pool, { ...v2, scale: { spec: 'replicas', status: 'ready' }, toStored: unused, fromStored: unused });
// @ts-expect-error: a converter cannot be async
versionOf(Pool, { ...v2, toStored: async () => ({}), fromStored: unused });
// @ts-expect-error: not a custom kind
converting([ConfigMap]);

converting([Pool, PoolV2]);
crdsOf([Pool, PoolV2], { conversion: { url: 'https://127.0.0.1' } });
await installCrds(cluster, [Pool, PoolV2], { conversion: { service: { name: 'a', namespace: 'b' } } });
// @ts-expect-error: one address, not both
crdsOf([Pool], { conversion: { url: 'https://127.0.0.1', service: { name: 'a', namespace: 'b' } } });
void ((await migrateStorage(cluster, PoolV2)).rewritten satisfies number);
