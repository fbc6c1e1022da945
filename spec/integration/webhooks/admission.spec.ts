import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { firstValueFrom, ReplaySubject, type Subscription } from 'rxjs';
import { connect, deleteAll, isNotFound, request, scale } from 'rxkube';
import {
  ConfigMap,
  Deployment,
  MutatingWebhookConfiguration,
  Secret,
  ValidatingWebhookConfiguration,
} from 'rxkube/kinds';
import { mutating, validating, webhookServer } from 'rxkube/webhooks';
import { crds, deployment, WebApp } from '../../apply/support/webApp.js';
import { everythingIn, failureOf } from '../../support/failures.js';
import { recordingLogger } from '../../support/loggers.js';
import { eventually, freshNamespace, kubectl, usePlane } from '../support/plane.js';

const plane = usePlane({ crds, controllers: ['namespace'] });
const CONFIGURATIONS = [MutatingWebhookConfiguration, ValidatingWebhookConfiguration];

let [own, namespace] = ['', ''];
let running: Subscription | undefined;
let logger: ReturnType<typeof recordingLogger>;
const at = (name = 'a') => ({ namespace, name });

beforeEach(async () => {
  [own, namespace] = await Promise.all([freshNamespace(plane), freshNamespace(plane)]);
  logger = recordingLogger();
});

// The next test's hooks must not meet this one's, whose server is gone.
afterEach(async () => {
  running?.unsubscribe();
  for (const kind of CONFIGURATIONS) await plane.cluster.delete(kind, { name: 'op' });
  await eventually(() => plane.cluster.create(WebApp, { metadata: { namespace: own, name: 'a' } }, { dryRun: true }));
  await eventually(() =>
    plane.cluster.create(ConfigMap, { metadata: { namespace: 'default', name: 'a' } }, { dryRun: true }),
  );
});

/** Resolves at the server's first value, after which the hooks are in force. */
async function serve(...hooks) {
  const [events$, events] = [new ReplaySubject<any>(), [] as any[]];
  events$.subscribe((event) => events.push(event));
  const url = (port) => `https://127.0.0.1:${port}`;
  running = webhookServer(plane.cluster, hooks, { name: 'op', namespace: own, port: 0, url, logger }).subscribe(
    events$,
  );
  await firstValueFrom(events$);
  return events;
}

it('hooks are in force at the first value, and the probe has left nothing', async () => {
  const events = await serve(
    mutating(WebApp, (draft) => void (draft.spec.size ??= 3)),
    validating(WebApp, ({ spec }, { deny }) => spec.size > 5 && deny('spec.size', 'is above 5')),
  );
  expect((await plane.cluster.create(WebApp, { metadata: at(), spec: {} })).spec).toEqual({ size: 3 });
  await expect(plane.cluster.patch(WebApp, at(), { spec: { size: 6 } })).rejects.toMatchObject({ code: 422 });
  expect(events.map(({ type }) => type)).toEqual(['ready', 'patched', 'allowed', 'allowed', 'denied']);
  for (const kind of CONFIGURATIONS)
    expect((await plane.cluster.list(kind)).map(({ metadata }) => metadata.name)).toEqual(['op']);
  expect([(await plane.cluster.list(Secret, { namespace: own })).length, logger.lines]).toEqual([1, []]);
});

it("a patch holds only the recipe's edits, so unknown fields and 64-bit integers stay", async () => {
  await serve(mutating(WebApp, ({ spec }) => spec.items.unshift({ id: 1 })));
  const spec = '{"unknown":{"a":null},"items":[{"id":9007199254740993}]}';
  const input = `{"apiVersion":"example.com/v1","kind":"WebApp","metadata":${JSON.stringify(at())},"spec":${spec}}`;
  const stored = await kubectl(plane, 'create', '-f', '-', '-o', 'jsonpath={.spec}', { input });
  expect(stored).toBe('{"items":[{"id":1},{"id":9007199254740993}],"unknown":{"a":null}}');
});

it('several denials and a warning reach the client, and kubectl prints them', async () => {
  await serve(
    validating(WebApp, (_, { deny, warn }) => {
      deny('spec.schedule', 'is not a cron expression');
      deny('metadata.name', 'is too short');
      warn('spec.legacy is\nobsolete');
    }),
  );
  const input = { apiVersion: 'example.com/v1', kind: 'WebApp', metadata: at() };
  const { code, status } = await failureOf(plane.cluster.create(WebApp, input));
  expect([code, status.details.causes.map(({ field }) => field)]).toEqual([422, ['spec.schedule', 'metadata.name']]);
  const { stderr } = await failureOf(kubectl(plane, 'create', '-f', '-', { input }));
  expect(stderr).toMatch(
    /Warning: spec.legacy is obsolete[^]*spec.schedule: is not a cron expression[^]*metadata.name: is too short/,
  );
});

it('an object that no longer passes validation can lose its finalizer, and go', async () => {
  await plane.cluster.create(WebApp, { metadata: { ...at(), finalizers: ['example.com/a'] }, spec: {} });
  await serve(...[mutating, validating].map((hookOf: any) => hookOf(WebApp, (_, { deny }) => deny('no longer valid'))));
  await plane.cluster.delete(WebApp, at());
  await expect(plane.cluster.patch(WebApp, at(), { metadata: { labels: { a: 'b' } } })).rejects.toThrow(
    'no longer valid',
  );
  await plane.cluster.patch(WebApp, at(), { metadata: { finalizers: null } });
  expect(await plane.cluster.get(WebApp, at())).toBeUndefined();
});

it('a validator learns the names when a collection or a namespace is deleted', async () => {
  const names: string[] = [];
  await serve(
    validating(ConfigMap, ({ metadata }, { name }) => names.push(`${name} ${metadata.name}`), {
      operations: ['DELETE'],
    }),
  );
  for (const name of ['a', 'b']) await plane.cluster.create(ConfigMap, { metadata: { ...at(name), labels: { name } } });
  await deleteAll(plane.cluster, ConfigMap, { namespace, labelSelector: { name: 'a' } });
  await request(plane.cluster, { verb: 'delete', path: `/api/v1/namespaces/${namespace}` });
  await eventually(() => expect(names).toEqual(['a a', 'b b']));
});

it('a configuration that outlives its server fails closed, but spares kube-system and the operator, who can start again', async () => {
  const hooks = () => [ConfigMap, Secret].map((kind) => validating<any>(kind, (_, { warn }) => warn('seen')));
  await serve(...hooks());
  running!.unsubscribe();
  const createIn = (place) => plane.cluster.create(ConfigMap, { metadata: { namespace: place, generateName: 'a-' } });
  await expect(createIn(namespace)).rejects.toMatchObject({
    code: 500,
    message: expect.stringContaining('failed calling webhook'),
  });
  await Promise.all(['kube-system', own].map(createIn));
  await plane.cluster.delete(Secret, { namespace: own, name: 'op-webhook-tls' });
  const events = await serve(...hooks());
  await createIn(namespace);
  expect(events.at(-1)).toMatchObject({ type: 'allowed', kind: 'ConfigMap' });
});

it('a mutator that cannot compute its value denies with its reason', async () => {
  await serve(mutating(WebApp, async (_, { deny }) => deny(await Promise.resolve('no address is free'))));
  await expect(plane.cluster.create(WebApp, { metadata: at() })).rejects.toMatchObject({
    code: 403,
    message: expect.stringContaining('denied the request: no address is free'),
  });
});

it("a hook's own 404 is a 500 to the client, also under the policy Ignore, and a Secret's value is nowhere", async () => {
  const events = await serve(
    validating(WebApp, () => plane.cluster.patch(ConfigMap, at('missing'), {}), { failurePolicy: 'Ignore' }),
    validating(Secret, ({ data }) => JSON.parse(atob(data!.password!))),
  );
  const error = await failureOf(plane.cluster.create(WebApp, { metadata: at() }));
  expect([error.code, isNotFound(error)]).toEqual([500, false]);
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: at(), stringData: { password: 'hunter2' } };
  const { stderr } = await failureOf(kubectl(plane, 'create', '-f', '-', { input: secret }));
  expect([stderr, logger.entries.length]).toEqual([expect.stringContaining('SyntaxError'), 2]);
  expect(everythingIn([stderr, events, logger.entries])).not.toContain('hunter2');
});

it.each([
  ['Fail', 500],
  ['Ignore', undefined],
] as const)(
  'a hook that is too slow has its signal aborted, and the policy %s decides',
  async (failurePolicy, code) => {
    let reason;
    const slow = (_, { signal }) =>
      new Promise((resolve) => signal.addEventListener('abort', () => resolve((reason = signal.reason))));
    await serve(validating(WebApp, slow, { timeout: 1000, failurePolicy }));
    expect((await plane.cluster.create(WebApp, { metadata: at() }).catch((error) => error)).code).toBe(code);
    await eventually(() => expect(reason.name).toBe('TimeoutError'));
  },
);

it('a hook is called only for its selectors and subresources, with the user, the options and the dry run', async () => {
  const seen: any[] = [];
  const note = (object, context) => seen.push({ kind: object.kind, ...context });
  const namespaceSelector = { 'kubernetes.io/metadata.name': namespace };
  await serve(
    validating(Deployment, note, { subresources: ['scale'], namespaceSelector }),
    validating(ConfigMap, note, { objectSelector: 'checked' }),
  );
  const user = connect({ kubeConfig: plane.kubeConfig });
  await user.create(Deployment, { ...deployment('a'), metadata: at() });
  await scale(user, Deployment, at(), 2, { fieldManager: 'autoscaler' });
  await user.create(ConfigMap, { metadata: at() });
  await user.create(ConfigMap, { metadata: { ...at('b'), labels: { checked: '' } } }, { dryRun: true });
  user.close();
  expect(seen).toMatchObject([
    {
      kind: 'Scale',
      operation: 'UPDATE',
      subresource: 'scale',
      old: { spec: { replicas: 1 } },
      options: { fieldManager: 'autoscaler' },
    },
    { kind: 'ConfigMap', operation: 'CREATE', ...at('b'), dryRun: true, user: { username: 'admin' } },
  ]);
});

it('an object of nearly the largest size is reviewed, although escaping makes it six times as long', async () => {
  await serve(mutating(ConfigMap, ({ data }) => void (data!.size = String(data!.text!.length))));
  await plane.cluster.create(ConfigMap, { metadata: at(), data: { text: '<'.repeat(1_000_000) } });
  expect((await plane.cluster.patch(ConfigMap, at(), { data: { size: null } })).data!.size).toBe('1000000');
});
