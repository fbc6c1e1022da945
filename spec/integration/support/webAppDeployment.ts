import { afterEach, beforeAll, expect } from '@jest/globals';
import type { Kind } from 'rxkube';
import { crdOf } from 'rxkube/crd';
import { WebApp } from '../../../demos/web-app/kinds.js';
import { webAppOperator } from '../../../demos/web-app/operator.js';
import { shopIn } from '../../demos/webAppShop.js';
import { silentLogger } from '../../support/loggers.js';
import { startFaultProxy, type FaultProxy, type ProxiedRequest } from './faultProxy.js';
import { eventually, freshNamespace, kubectl, START_LIMIT, usePlane } from './plane.js';

export const DEPLOY = 'demos/web-app/deploy';
export const SYSTEM = 'web-app-system';
export const STRICT_OWNERS = '--enable-admission-plugins=OwnerReferencesPermissionEnforcement';

export const isWrite = ({ verb }: ProxiedRequest) => !['get', 'list', 'watch'].includes(verb);

/** Waits until the app's present generation is `Reconciled` for this reason, and gives the condition. */
export const shows = (shop, reason = 'Applied') =>
  eventually(async () => {
    const condition = await shop.condition();
    expect(condition).toMatchObject({ reason });
    return condition;
  });

/**
 * A control plane with the guide's manifests applied. Its operators run as the guide's ServiceAccount, and a test fails
 * when the server forbids them anything.
 */
export function useWebAppDeployment(controllers: string[]) {
  const plane = usePlane({ crds: [crdOf(WebApp)], controllers, apiServerFlags: [STRICT_OWNERS] });
  const proxies: FaultProxy[] = [];
  let token: string;

  beforeAll(async () => {
    await kubectl(plane, 'apply', '--kustomize', DEPLOY);
    token = (await kubectl(plane, 'create', 'token', 'web-app-operator', '--namespace', SYSTEM)).trim();
    await ownerKindIsKnown(plane, `system:serviceaccount:${SYSTEM}:web-app-operator`);
  }, START_LIMIT);

  afterEach(async () => {
    const used = proxies.splice(0);
    await Promise.all(used.map((proxy) => proxy.stop()));
    expect(used.flatMap(({ requests }) => requests).filter(({ code }) => code === 403)).toEqual([]);
  });

  /** A way to the server on which every request is the ServiceAccount's. */
  async function accountProxy(): Promise<FaultProxy> {
    proxies.push(await startFaultProxy({ ...plane, token }));
    return proxies.at(-1)!;
  }

  return {
    plane,
    accountProxy,
    freshShop: async () => shopIn(plane.cluster, await freshNamespace(plane)),

    /** Starts an operator for the shop's namespace. `prepare` may set faults first. */
    async start({ namespace }, prepare: (proxy: FaultProxy) => unknown = () => undefined) {
      const proxy = await accountProxy();
      prepare(proxy);
      const cluster = proxy.connect({ logger: silentLogger });
      const outcomes: any[] = [];
      const running = webAppOperator(cluster, { namespace }).subscribe({
        next: (outcome) => outcomes.push(outcome),
        error: (error) => outcomes.push({ type: 'error', error }),
      });
      const stopProxy = proxy.stop;
      proxy.stop = () => (running.unsubscribe(), stopProxy());
      return { proxy, outcomes, stop: proxy.stop, writes: () => proxy.requests.filter(isWrite) };
    },
  };
}

/** The admission plugin learns of a new kind of owner only every 30 s. Until then it refuses every reference to one. */
export function ownerKindIsKnown(
  plane,
  user: string,
  owner: Kind<any> = WebApp,
  namespace = 'default',
): Promise<unknown> {
  const { apiVersion, kind } = owner;
  const ownerReferences = [{ apiVersion, kind, name: 'any', uid: 'any', blockOwnerDeletion: true }];
  const input = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace, name: 'trial', ownerReferences },
  };
  const trial = ['create', '--dry-run=server', '--validate=false', `--as=${user}`, '--filename=-'];
  return eventually(() => kubectl(plane, ...trial, { input }), { timeout: 120_000 });
}
