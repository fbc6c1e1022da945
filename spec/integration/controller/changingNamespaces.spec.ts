import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { BehaviorSubject, map, Subscription } from 'rxjs';
import { connect, controller, defineResources, isForbidden, keyOf, manifest, watchOne } from 'rxkube';
import { ConfigMap, Namespace, Role, RoleBinding, Secret, ServiceAccount } from 'rxkube/kinds';
import { silentLogger } from '../../support/loggers.js';
import { record } from '../../support/observables.js';
import { eventually, freshNamespace, useSharedPlane } from '../support/plane.js';

const plane = useSharedPlane();
let running: Subscription;
beforeEach(() => void (running = new Subscription()));
afterEach(() => running.unsubscribe());

const resources = defineResources(ServiceAccount, { configs: ConfigMap });
const FINALIZER = 'example.com/clean-up';

async function tenant() {
  const namespace = await freshNamespace(plane);
  await plane.cluster.create(ServiceAccount, { metadata: { namespace, name: 'app' } });
  return namespace;
}

function start(cluster, namespace) {
  const controlled = controller(cluster, ServiceAccount, {
    name: 'accounts',
    watch: { namespace },
    owns: resources,
    finalizer: { name: FINALIZER, cleanUp: () => undefined },
    reconcile: (account, { apply }) =>
      apply(resources.prepare(account, { configs: [manifest(ConfigMap, { metadata: { name: 'child' } })] })),
  });
  running.add(controlled.subscribe());
  return record(cluster.connections$);
}

/** A client that acts as a user with no roles, whom `grant` gives some. */
function restricted() {
  const user = `user-${crypto.randomUUID()}`;
  const cluster = connect({
    kubeConfig: plane.kubeConfig,
    logger: silentLogger,
    middleware: [(request, next) => next({ ...request, headers: { ...request.headers, 'impersonate-user': user } })],
  });
  running.add(() => cluster.close());
  async function grant(namespace, rule) {
    const metadata = { namespace, name: user };
    const apiGroup = 'rbac.authorization.k8s.io';
    await plane.cluster.create(Role, { metadata, rules: [{ apiGroups: [''], ...rule }] });
    const binding = {
      roleRef: { apiGroup, kind: 'Role', name: user },
      subjects: [{ apiGroup, kind: 'User', name: user }],
    };
    await plane.cluster.create(RoleBinding, { metadata, ...binding });
  }
  return { cluster, grant };
}

const childIn = (namespace) => plane.cluster.get(ConfigMap, { namespace, name: 'child' });
const hasChild = (namespace) => eventually(async () => (await childIn(namespace)) !== undefined);

it('a controller follows the namespaces that have a label, and leaves alone one that loses it', async () => {
  const [first, second] = [await tenant(), await tenant()];
  const label = (name, value) => plane.cluster.patch(Namespace, { name }, { metadata: { labels: { [first]: value } } });
  const labelled$ = plane.cluster.reflect(Namespace, { labelSelector: first });
  const connections = start(
    plane.cluster,
    labelled$.pipe(map((all) => all.list().map(({ metadata }) => metadata.name))),
  );
  await label(first, 'yes');
  await hasChild(first);
  expect(await childIn(second)).toBeUndefined();

  await label(first, null);
  await label(second, 'yes');
  await hasChild(second);
  expect(connections.values.at(-1)).toMatchObject([{ kind: Namespace }, { namespace: second }, { namespace: second }]);
  const account = await plane.cluster.get(ServiceAccount, { namespace: first, name: 'app' });
  expect([account!.metadata.finalizers, keyOf((await childIn(first))!)]).toEqual([[FINALIZER], `${first}/child`]);
});

it('a forbidden namespace holds up no other, and is served once it is granted', async () => {
  const [allowed, forbidden] = [await tenant(), await tenant()];
  const { cluster, grant } = restricted();
  const rule = { resources: ['serviceaccounts', 'configmaps'], verbs: ['list', 'watch', 'get', 'create', 'patch'] };
  await grant(allowed, rule);
  const connections = start(cluster, new BehaviorSubject([forbidden, allowed]));
  await hasChild(allowed);
  await eventually(() =>
    connections.values.flat().some((each: any) => each.namespace === forbidden && isForbidden(each.error)),
  );
  await grant(forbidden, rule);
  await hasChild(forbidden);
});

it('watchOne needs only list and watch on that name, and starts no earlier than its object', async () => {
  const namespace = await freshNamespace(plane);
  const { cluster, grant } = restricted();
  await grant(namespace, { resources: ['secrets'], resourceNames: ['key'], verbs: ['list', 'watch'] });
  const secret = await plane.cluster.create(Secret, { metadata: { namespace, name: 'key' }, data: { a: 'YQ==' } });
  const seen = record(watchOne(cluster, Secret, secret).pipe(map((latest) => latest?.data!.a)));
  await eventually(() => seen.values.length > 0);
  await plane.cluster.patch(Secret, secret, { data: { a: 'Yg==' } });
  await eventually(() => seen.values.length > 1);
  await plane.cluster.delete(Secret, secret);
  await eventually(() => expect(seen.values).toEqual(['YQ==', 'Yg==', undefined]));
});
