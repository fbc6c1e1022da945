import { describe, expect, it, jest } from '@jest/globals';
import { applyResources, createOnce, defineResources, deleteResources, OwnershipError, updateStatus } from 'rxkube';
import { ClusterRole, ConfigMap, Secret } from 'rxkube/kinds';
import { defineKind, manifest } from '../../../src/model/index.js';
import { fixture, memoryCluster } from '../../../src/testing/memory/index.js';
import { config, deployment, key, prepareFor, Tenant, WebApp } from '../support/webApp.js';

const owner = fixture(WebApp, { metadata: { name: 'shop', namespace: 'sales' } });
const slots = { roles: ClusterRole };

describe('defineResources', () => {
  const Old = defineKind({ ...WebApp, apiVersion: 'example.com/v1beta1' });

  it.each([
    ['an owner that is no Kind', () => defineResources('WebApp', {}), /expected a Kind/],
    ['a slot that holds no Kind', () => defineResources(WebApp, { maps: undefined }), /slot "maps": expected a Kind/],
    ['two versions of one kind', () => defineResources(Tenant, { a: WebApp, b: Old }), /both example.com\/v1 and/],
    ['an empty name', () => defineResources(WebApp, {}, { name: '' }), /option "name"/],
    [
      'a tier for no slot',
      () => defineResources(WebApp, slots, { tiers: { maps: 1 } }),
      /"tiers.maps" is for no declared slot/,
    ],
    ['a tier that is no number', () => defineResources(WebApp, slots, { tiers: { roles: NaN } }), /"tiers.roles"/],
  ])('refuses %s', (_, define, message) => expect(define).toThrow(message));

  it('takes any name for a slot', () => {
    const named = (value) => Object.fromEntries(['__proto__', 'constructor'].map((slot) => [slot, value(slot)]));
    const resources = defineResources(
      WebApp,
      named(() => ConfigMap),
      { tiers: {} },
    );
    expect(Object.values(resources.tiers)).toEqual([40, 40]);
    expect(
      Object.keys(
        resources.prepare(
          owner,
          named((slot) => [config(slot)]),
        ).children,
      ),
    ).toHaveLength(2);
  });
});

describe('prepare', () => {
  it("gives the owner's namespace to namespaced children that have none", () => {
    const configMaps = [config('a'), config('a', {}, { namespace: 'other' })];
    const roles = [manifest(ClusterRole, { metadata: { name: 'a' } })];
    const { children } = prepareFor(owner, { configMaps, roles, secrets: [key()] }, { slots });
    const all = [...children.configMaps, ...children.roles, children.secrets[0].manifest];
    expect(all.map(({ metadata }) => metadata.namespace)).toEqual(['sales', 'other', undefined, 'sales']);
  });

  it('neither changes, freezes nor follows what it is given, and generates nothing', () => {
    const given = config('a', { colour: 'blue' });
    const generate = jest.fn();
    const { children } = prepareFor(owner, { configMaps: [given], secrets: [key(generate)] });
    given.data.colour = 'red';
    expect(given.metadata).toEqual({ name: 'a' });
    expect(children.configMaps[0].data).toEqual({ colour: 'blue' });
    expect(Object.isFrozen(children.configMaps[0].data)).toBe(true);
    expect(generate).not.toHaveBeenCalled();
  });

  it("moves a Secret's stringData into data, where it wins as on the server", () => {
    const secret = manifest(Secret, {
      metadata: { name: 'a' },
      data: { a: 'MQ\n==', b: 'MQ==' },
      stringData: { b: 'é' },
    });
    const [prepared] = prepareFor(owner, { secrets: [secret] }).children.secrets;
    expect(prepared).not.toHaveProperty('stringData');
    expect(prepared.data).toEqual({ a: 'MQ==', b: 'w6k=' });
  });

  const secret = (body) => manifest(Secret, { metadata: { name: 'key' }, ...body });
  it.each([
    [
      'one identity twice',
      { configMaps: [config('a'), config('a', {}, { namespace: 'sales' })] },
      /sales\/a is given twice/,
    ],
    ['one identity in two slots', { configMaps: [config('a')], more: [config('a')] }, /sales\/a is given twice/],
    ['one identity to apply and to create once', { secrets: [key(), secret({})] }, /Secret sales\/key is given twice/],
    ['a missing slot', { secrets: undefined }, /slot "secrets" must be an array/],
    ['an extra slot', { services: [] }, /slot "services" is not declared/],
    ['a hole in a slot', { secrets: [undefined] }, /slot "secrets"\[0\] must be an object/],
    [
      'the wrong kind',
      { configMaps: [deployment('a')] },
      /takes manifests of v1 ConfigMap, not of apps\/v1 Deployment/,
    ],
    ['generateName', { configMaps: [config(undefined, {}, { generateName: 'a-' })] }, /needs metadata.name/],
    [
      'a namespace at cluster scope',
      { roles: [manifest(ClusterRole, { metadata: owner.metadata })] },
      /is cluster-scoped/,
    ],
    [
      'another controller',
      { configMaps: [config('a', {}, { ownerReferences: [{ uid: 'x', controller: true }] })] },
      /another controller/,
    ],
    [
      'Secret data that is no string',
      { secrets: [secret({ stringData: { pin: 1234 } })] },
      /^[^1]*stringData.pin must be a string$/,
    ],
  ])('refuses %s', (_, children, message) => {
    expect(() => prepareFor(owner, children, { slots: { ...slots, more: ConfigMap } })).toThrow(message);
  });

  it('refuses a child without a namespace when the owner has none', () => {
    expect(() => prepareFor(fixture(Tenant), { configMaps: [config('a')] })).toThrow('ConfigMap a needs a namespace');
  });

  it('refuses an owner of another kind, or one that was never read', () => {
    const resources = defineResources(WebApp, {});
    expect(() => resources.prepare(fixture(ConfigMap), {})).toThrow('expected a WebApp, not ConfigMap');
    expect(() => resources.prepare(manifest(WebApp, { metadata: { name: 'a' } }), {})).toThrow('with its name and uid');
  });
});

describe('arguments', () => {
  const fieldManager = 'web-app';
  const prepared = prepareFor(owner, {});
  const cluster = memoryCluster();

  it.each([
    [() => applyResources(cluster, { ...prepared }, { fieldManager }), 'expected the result of prepare'],
    [() => applyResources(undefined, prepared, { fieldManager }), 'cluster must be a Cluster'],
    [() => applyResources(cluster, prepared), 'option "fieldManager" is required'],
    [() => applyResources(cluster, prepared, { fieldManager: 'x'.repeat(129) }), '1 to 128 printable characters'],
    [() => applyResources(cluster, prepared, { fieldManager, target: 'edge' }), 'option "target" must be a Cluster'],
    [() => applyResources(cluster, prepared, { fieldManager, force: true }), 'option "force" is unknown'],
    [() => deleteResources(cluster, prepared, owner, { fieldManager }), 'must be the result of defineResources'],
    [async () => createOnce(Secret, { metadata: { name: 'a' } }, {}), 'generate must be a function'],
  ])('are checked before any request (%#)', async (call, message) => {
    await expect(call()).rejects.toThrow(message);
    expect(cluster.requests).toEqual([]);
  });

  it('may come from another copy of the library', async () => {
    let other;
    await jest.isolateModulesAsync(async () => void (other = await import('../../../src/apply/index.js')));
    expect(other.applyResources).not.toBe(applyResources);

    const home = memoryCluster();
    const app = await home.create(WebApp, { metadata: { name: 'shop', namespace: 'default' } });
    const applied = await other.applyResources(home, prepareFor(app, { secrets: [key()] }), { fieldManager });
    const { status } = await updateStatus(home, applied, ({ secrets }) => ({ url: atob(secrets[0].data.key) }));
    expect(status.url).toBe('first');
    expect(new other.OwnershipError('taken')).toBeInstanceOf(OwnershipError);
  });
});

it("takes a manifest whose metadata is its class's getter", async () => {
  class Settings {
    apiVersion = 'v1';
    kind = 'ConfigMap';
    get metadata() {
      return { name: 'settings' };
    }
  }
  const prepared = defineResources(WebApp, { maps: ConfigMap }).prepare(owner, { maps: [new Settings() as any] });
  const { children } = await applyResources(memoryCluster({ objects: [owner] }), prepared, { fieldManager: 'test' });
  expect(children.maps).toMatchObject([{ metadata: { name: 'settings', namespace: 'sales' } }]);
});
