import { afterEach, beforeEach } from '@jest/globals';
import { firstValueFrom } from 'rxjs';
import { defer, firstValueFrom } from 'rxjs';
import { applyWithCaches } from '../../../src/apply/applyResources.js';
import { childIndexes, childWatchOptions } from '../../../src/apply/children/childCache.js';
import { childKindsOf } from '../../../src/apply/declare/defineResources.js';
import { deleteResources } from '../../../src/apply/deleteResources.js';
import type { Cluster } from '../../../src/cluster/cluster.js';
import { createCluster } from '../../../src/cluster/createCluster.js';
import { Namespace } from '../../../src/kinds/index.js';
import { patchTypeOf, type ClusterRequest, type ResourceRequest } from '../../../src/model/request.js';
import type { Decoding, Transport } from '../../../src/model/transport.js';
import { snapshotOf } from '../../../src/store/snapshotOf.js';
import { silentLogger } from '../../support/loggers.js';
import { prepareFor, WebApp } from './webApp.js';

export const fieldManager = 'web-app';

/** Opens a connection to one of two servers that have the CRDs of webApp.ts. */
export type Connect = (server: 'home' | 'away') => Transport;

type Interceptor = (request: ResourceRequest, send: () => Promise<any>) => Promise<any>;

/** A cluster that notes its requests, and lets a test come between a request and the server. */
export function spyOn(transport: Transport, options = {}) {
  const requests: ResourceRequest[] = [];
  const interceptors: { test: (request: ResourceRequest) => boolean; intercept: Interceptor }[] = [];
  const request = (given: ClusterRequest, decoding: Decoding) =>
    defer(() => {
      const sent = { ...given, patchType: patchTypeOf(given) } as ResourceRequest;
      requests.push(sent);
      const send = () => firstValueFrom(transport.request(given, decoding));
      const index = interceptors.findIndex(({ test }) => test(sent));
      return index < 0 ? send() : interceptors.splice(index, 1)[0].intercept(sent, send);
    });
  const cluster = createCluster({
    name: 'home',
    ...options,
    transport: {
      request,
      watch: (sent, decoding) => transport.watch(sent, decoding),
      defaultNamespace: () => transport.defaultNamespace(),
      close: () => transport.close(),
    },
  });
  const lineOf = ({ verb, kind, name, body, subresource }) =>
    [verb, kind.kind, name ?? body?.metadata?.name, subresource].filter(Boolean).join(' ');
  const once = (line: string, intercept: Interceptor) =>
    interceptors.push({ test: (sent) => lineOf(sent).startsWith(line), intercept });
  return {
    cluster,
    /** The requests since the last call, each as `verb Kind name`. */
    sent: () => requests.splice(0).map(lineOf),
    /** The writes among them. */
    written: () =>
      requests
        .splice(0)
        .filter(({ verb }) => verb !== 'get' && verb !== 'list')
        .map(lineOf),
    once,
    /** Runs `work` just before the next request that starts with `line` reaches the server. */
    before: (line: string, work: () => Promise<unknown>) => once(line, (_, send) => work().then(send)),
    loseReply: (line: string) => once(line, (_, send) => send().then(() => Promise.reject(new Error('lost reply')))),
  };
}

let count = 0;

/** Gives each test a namespace, a WebApp in it, an operator's connection and an administrator's. */
export function useScene(connect: Connect) {
  const clusters: Cluster[] = [];
  const scene = {
    /** A new connection, as of an operator that has just started. */
    start(server: 'home' | 'away' = 'home', options = {}) {
      const spy = spyOn(connect(server), { name: server, logger: silentLogger, ...options });
      clusters.push(spy.cluster);
      return spy;
    },
    async newNamespace(cluster = scene.admin, name = `scene-${++count}`) {
      await cluster.create(Namespace, { metadata: { name } });
      return name;
    },
    newOwner: (name = 'shop', kind = WebApp, spec = {}) =>
      scene.admin.create(kind, { metadata: { name, namespace: kind.namespaced ? scene.namespace : undefined }, spec }),
    ref: (name: string) => ({ namespace: scene.namespace, name }),
    get: (kind, name) => scene.admin.get(kind, scene.ref(name)),
    patch: (kind, name, patch) => scene.admin.patch(kind, scene.ref(name), patch),
    /** Writes a status, as the object's controller would. */
    report: async (kind, name, status, cluster = scene.admin) =>
      cluster.patchStatus(kind, await cluster.get(kind, scene.ref(name)), status),
    names: async (kind, namespace = scene.namespace) =>
      (await scene.admin.list(kind, { namespace })).map(({ metadata }) => metadata.name),
    /** Applies with live reads. Options that are not those of `applyResources` are for `prepareFor`, as is all of `policy`. */
    apply(
      children,
      { owner = scene.owner, operator = scene.operator, name, slots, tiers, policy, cached, ...options }: any = {},
    ) {
      const prepared = prepareFor(owner, children, { name, slots, tiers, ...policy });
      return applyWithCaches(operator.cluster, prepared, { fieldManager, ...options }, { cached });
    },
    deleteAll: ({ owner = scene.owner, operator = scene.operator, name, slots, policy, ...options }: any = {}) =>
      deleteResources(operator.cluster, prepareFor(owner, {}, { name, slots, ...policy }).set, owner, {
        fieldManager,
        ...options,
      }),
    /** Caches as of now, as a controller's watches would hold them. */
    async caches(slots = {}) {
      const kinds = childKindsOf(prepareFor(scene.owner, {}, { slots }).set);
      const lists = await Promise.all(kinds.map((kind) => scene.admin.list(kind, childWatchOptions(fieldManager))));
      return (kind) => snapshotOf(lists[kinds.indexOf(kind)], { indexes: childIndexes });
    },
    /** Caches of the scene's namespace alone. */
    async cachesOfNamespace() {
      const kinds = childKindsOf(prepareFor(scene.owner, {}, {}).set);
      const options = { ...childWatchOptions(fieldManager), indexes: childIndexes };
      const cacheOf = (kind) =>
        firstValueFrom(
          scene.admin.reflect(kind, { ...options, namespace: kind.namespaced ? scene.namespace : undefined }),
        );
      const caches = await Promise.all(kinds.map(cacheOf));
      return (kind) => caches[kinds.indexOf(kind)];
    },
    /** Applies as a controller that has just started, and gives its requests. */
    async applyAfterRestart(children, options: any = {}) {
      const operator = scene.start();
      await scene.apply(children, { ...options, operator, cached: await scene.caches(options.slots) });
      return operator.sent();
    },
  } as any;

  beforeEach(async () => {
    scene.admin = scene.start().cluster;
    scene.operator = scene.start();
    scene.namespace = await scene.newNamespace();
    scene.owner = await scene.newOwner();
  });
  afterEach(() => clusters.splice(0).forEach((cluster) => cluster.close()));
  return scene;
}
