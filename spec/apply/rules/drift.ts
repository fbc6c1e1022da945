import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ConfigMap, Deployment, Secret, Service, StatefulSet } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { deepEqual, isRecord } from '../../../src/model/json.js';
import { Bare, config, deployment, key, Terse } from '../support/webApp.js';
import { rbac } from './writing.js';

const slots = { services: Service, statefulSets: StatefulSet, things: Terse, bare: Bare, ...rbac.slots };
const secret = (stringData) => manifest(Secret, { metadata: { name: 'db' }, stringData });

/** Manifests that the server defaults, normalises or strips. */
const awkward = {
  ...rbac.children,
  configMaps: [
    config('empty', {}, { labels: {}, annotations: {}, finalizers: [], ownerReferences: [] }),
    config('keys', JSON.parse('{"__proto__":"a","constructor":"b","blank":""}')),
  ],
  secrets: [key(), secret({ password: 'hunter2', blank: '' })],
  services: [
    manifest(Service, {
      metadata: { name: 'dns' },
      spec: {
        selector: { app: 'web' },
        ports: [
          { name: 'tcp', port: 53 },
          { name: 'udp', port: 53, protocol: 'UDP' },
        ],
      },
    }),
  ],
  deployments: [
    deployment(
      'web',
      {
        args: ['--fast'],
        command: [],
        env: [],
        ports: [{ containerPort: 80 }],
        stdin: false,
        resources: { requests: { cpu: '0.5', memory: '1024Mi' }, limits: {} },
      },
      {
        hostNetwork: false,
        nodeSelector: {},
        securityContext: {},
        initContainers: ['first', 'second'].map((name) => ({
          name,
          image: 'init:1',
          env: [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
        })),
        volumes: [{ name: 'scratch', emptyDir: {} }],
      },
    ),
  ],
  statefulSets: [
    manifest(StatefulSet, {
      metadata: { name: 'db' },
      spec: {
        ...deployment('db').spec,
        serviceName: 'db',
        volumeClaimTemplates: [
          {
            metadata: { name: 'data' },
            spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1024Mi' } } },
          },
        ],
      },
      status: { replicas: 0 },
    }),
  ],
  things: [
    manifest(Terse, {
      metadata: { name: 'thing', labels: {}, finalizers: [] },
      spec: { groups: { a: { size: 1 } }, list: [{ a: 1 }], none: [], nothing: {} },
    }),
  ],
  bare: [manifest(Bare, { metadata: { name: 'bare' }, status: { phase: 'Given' } })],
};

const pod = '/spec/template/spec';
const app = `${pod}/containers/0`;
const replace = (path, value) => [{ op: 'replace', path, value }];
const add = (path, value) => [{ op: 'add', path, value }];
const remove = (path) => [{ op: 'remove', path }];

/** Whether `live` has all that is `wanted`. An empty list may be absent, or filled by another writer. */
function holds(live, wanted) {
  if (Array.isArray(wanted)) return wanted.length === 0 ? Array.isArray(live ?? []) : deepEqual(live, wanted);
  if (!isRecord(wanted)) return live === wanted;
  const fields = Object.entries(wanted);
  return (
    isRecord(fields.length > 0 ? (live ?? {}) : live) && fields.every(([name, value]) => holds(live?.[name], value))
  );
}

export function driftRules(scene) {
  const content = ({ metadata: { labels, annotations, ownerReferences }, status, ...rest }) => ({
    ...rest,
    labels,
    ownerReferences,
    marks: Object.entries(annotations).filter(([name]) => name.startsWith('rxkube/')),
  });

  describe('drift', () => {
    it('sends one request for each child from cold, and none after a restart', async () => {
      const { secrets, ...children } = awkward;
      const sent = await scene.applyAfterRestart(children, { slots });
      expect(sent.map((line) => line.split(' ')[0])).toEqual(
        Object.values(children).flatMap((list) => list.map(() => 'patch')),
      );
      await scene.apply(awkward, { slots });
      expect(await scene.applyAfterRestart(awkward, { slots })).toEqual([]);
    });

    it('only lists when nothing changed and it has no cache', async () => {
      await scene.apply(awkward, { slots });
      const operator = scene.start();
      await scene.apply(awkward, { slots, operator });
      expect(operator.sent().filter((line) => !line.startsWith('list '))).toEqual([]);
    });

    it('only reads a child outside the namespaces of its cache when nothing changed', async () => {
      const children = { configMaps: [config('far', undefined, { namespace: await scene.newNamespace() })] };
      const options = { cached: await scene.cachesOfNamespace() };
      await scene.apply(children, options);
      scene.operator.sent();
      await scene.apply(children, options);
      expect(scene.operator.sent()).toEqual(['get ConfigMap far']);
    });

    it('lists just the kinds that have no cache', async () => {
      await scene.apply({ configMaps: [config('a')], secrets: [key()] });
      const caches = await scene.caches();
      scene.operator.sent();
      await scene.apply(
        { configMaps: [config('a')], secrets: [key()] },
        { cached: (kind) => (kind === Secret ? undefined : caches(kind)) },
      );
      expect(scene.operator.sent()).toEqual(['list Secret']);
    });

    it.each([
      ['a value', Deployment, 'web', replace(`${app}/image`, 'other:1')],
      ['a normalised quantity', Deployment, 'web', replace(`${app}/resources/requests/cpu`, '1')],
      ['a false that the server dropped', Deployment, 'web', add(`${app}/stdin`, true)],
      ['a list that is replaced whole', Deployment, 'web', add(`${app}/args/-`, '--more')],
      ['a removed item', Deployment, 'web', remove(`${app}/ports/0`)],
      ['a removed map', Deployment, 'web', remove(`${app}/resources/requests`)],
      [
        'the order of items',
        Deployment,
        'web',
        [{ op: 'move', from: `${pod}/initContainers/0`, path: `${pod}/initContainers/1` }],
      ],
      ['an item whose key has a default', Service, 'dns', replace('/spec/ports/0/name', 'other')],
      ['a selector', Service, 'dns', add('/spec/selector/more', 'x')],
      ['the stringData of a Secret', Secret, 'db', replace('/data/password', 'b3RoZXI=')],
      ['a removed key of a Secret', Secret, 'db', remove('/data/blank')],
      ['a key named constructor', ConfigMap, 'keys', replace('/data/constructor', 'c')],
      ['the only field of a custom map', Terse, 'thing', replace('/spec/groups/a/size', 2)],
      ['the removal of that field', Terse, 'thing', remove('/spec/groups/a/size')],
      ['a status that is no subresource', Bare, 'bare', replace('/status/phase', 'Other')],
      ['the labels', ConfigMap, 'keys', remove('/metadata/labels')],
      ['the annotations', ConfigMap, 'keys', remove('/metadata/annotations')],
      ['the owner reference', ConfigMap, 'keys', remove('/metadata/ownerReferences')],
    ])('undoes an edit of %s, and then rests', async (_, kind, name, patch) => {
      const slot = Object.keys(awkward).find((each) => awkward[each].at(-1).kind === kind.kind);
      const children = { [slot]: awkward[slot] };
      await scene.apply(children, { slots });
      const before = content(await scene.get(kind, name));
      await scene.patch(kind, name, patch);
      expect(await scene.applyAfterRestart(children, { slots })).toContain(`patch ${kind.kind} ${name}`);
      expect(content(await scene.get(kind, name))).toEqual(before);
      if (kind === Bare) expect((await scene.get(kind, name)).status).toEqual({ phase: 'Given' });
      expect(await scene.applyAfterRestart(children, { slots })).toEqual([]);
    });

    it('undoes any edit of any custom spec, and then rests', async () => {
      const { fields } = fc.letrec((tie) => ({
        value: fc.oneof({ maxDepth: 2 }, fc.constantFrom(0, 1, '', false, [], [1], [{ a: 1 }]), tie('fields')),
        fields: fc.dictionary(fc.constantFrom('a', 'b'), tie('value'), { noNullPrototype: true }),
      }));
      let count = 0;
      const property = fc.asyncProperty(fields, fc.array(fields, { maxLength: 2 }), async (spec, edits) => {
        const name = `thing-${++count}`;
        const children = { things: [manifest(Terse, { metadata: { name }, spec })] };
        const options = { slots: { things: Terse } };
        await scene.apply(children, options);
        for (const edit of edits) await scene.patch(Terse, name, replace('/spec', edit));
        await scene.applyAfterRestart(children, options);
        expect(holds((await scene.get(Terse, name)).spec, spec)).toBe(true);
        expect(await scene.applyAfterRestart(children, options)).toEqual([]);
      });
      const listBecomesMap = [{ a: 1, b: [] }, [{ a: 1, b: { a: 1 } }]];
      await fc.assert(property, { seed: 9, numRuns: 25, endOnFailure: true, examples: [listBecomesMap] });
    }, 180_000);

    it('restores a deleted child', async () => {
      await scene.apply({ configMaps: [config('a')] });
      await scene.admin.delete(ConfigMap, scene.ref('a'));
      expect(await scene.applyAfterRestart({ configMaps: [config('a')] })).toEqual(['patch ConfigMap a']);
      expect((await scene.get(ConfigMap, 'a')).data).toEqual({ colour: 'blue' });
    });

    it('takes back a field that another manager forced', async () => {
      await scene.apply({ configMaps: [config('a')] });
      const theirs = config('a', { colour: 'red' }, { namespace: scene.namespace });
      await scene.admin.apply(ConfigMap, theirs, { fieldManager: 'other', force: true });
      await scene.applyAfterRestart({ configMaps: [config('a')] });
      expect((await scene.get(ConfigMap, 'a')).data).toEqual({ colour: 'blue' });
    });

    it("rests beside others' fields and list items, and keeps them", async () => {
      const children = { deployments: awkward.deployments };
      await scene.apply(children);
      await scene.patch(Deployment, 'web', [
        ...add(`${pod}/containers/0`, { name: 'sidecar', image: 'proxy:1' }),
        ...add(`${pod}/containers/1/env`, [{ name: 'INJECTED', value: '1' }]),
        ...add('/metadata/labels/team', 'blue'),
        ...add('/metadata/finalizers', ['example.com/theirs']),
      ]);
      expect(await scene.applyAfterRestart(children)).toEqual([]);
      const [web] = (await scene.apply({ deployments: [deployment('web')] })).children.deployments;
      expect(web.metadata.labels.team).toBe('blue');
      expect(web.spec.template.spec.containers).toMatchObject([{ name: 'sidecar' }, { env: [{ name: 'INJECTED' }] }]);
    });

    it('changes a Deployment to Recreate, past the rollingUpdate that the server defaulted', async () => {
      const web = deployment('web');
      const strategy = { type: 'Recreate' };
      await scene.apply({ deployments: [web] });
      await scene.apply({ deployments: [{ ...web, spec: { ...web.spec, strategy } }] });
      expect((await scene.get(Deployment, 'web')).spec.strategy).toEqual(strategy);
    });

    it('removes a field that is no longer wanted', async () => {
      await scene.apply({ configMaps: [config('a', { a: '1', b: '2' })], secrets: [secret({ a: '1', b: '2' })] });
      await scene.applyAfterRestart({ configMaps: [config('a', { a: '1' })], secrets: [secret({ a: '1' })] });
      expect((await scene.get(ConfigMap, 'a')).data).toEqual({ a: '1' });
      expect((await scene.get(Secret, 'db')).data).toEqual({ a: 'MQ==' });
    });

    it("writes a Secret's new value, which its hash does not depend on", async () => {
      const [before] = (await scene.apply({ secrets: [secret({ pin: '1234' })] })).children.secrets;
      await scene.applyAfterRestart({ secrets: [secret({ pin: '4321' })] });
      const after = await scene.get(Secret, 'db');
      expect(after.data).toEqual({ pin: btoa('4321') });
      expect(after.metadata.annotations).toEqual(before.metadata.annotations);
    });

    it('writes a change although its cache is stale', async () => {
      await scene.apply({ configMaps: [config('a')] });
      const cached = await scene.caches();
      await scene.patch(ConfigMap, 'a', { data: { theirs: 'x' } });
      await scene.apply({ configMaps: [config('a', { colour: 'red' })] }, { cached });
      expect((await scene.get(ConfigMap, 'a')).data).toEqual({ colour: 'red', theirs: 'x' });
    });
  });
}
