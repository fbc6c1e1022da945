import { describe, expect, it } from '@jest/globals';
import { request } from '../../../src/cluster/index.js';
import { inScope } from '../../../src/cluster/writeScope.js';
import { Deployment, Service } from '../../../src/kinds/index.js';
import { ApiError, manifest } from '../../../src/model/index.js';
import { dryRunAll } from '../../support/dryRunAll.js';
import { failureOf } from '../../support/failures.js';
import { eventually } from '../../support/eventually.js';
import { recordingLogger } from '../../support/loggers.js';
import { fieldManager } from '../support/scene.js';
import { deployment } from '../support/webApp.js';

const options = { slots: { services: Service } };
const service = (...ports) => manifest(Service, { metadata: { name: 'web' }, spec: { ports } });
const http = { name: 'http', port: 80 };
const admin = { name: 'admin', port: 90 };
const metrics = { name: 'metrics', port: 9090 };

const pod = '/spec/template/spec';
const app = `${pod}/containers/0`;
const set = (path, value) => ({ op: 'add', path, value });
const swap = (path, value) => ({ op: 'replace', path, value });
const sidecar = (volume) =>
  set(`${pod}/containers/-`, { name: 'sidecar', image: 'proxy:1', volumeMounts: [{ name: volume, mountPath: '/v' }] });

/** These need the validation of built-in kinds, which only a real server has. */
export function obstacleRules(scene) {
  const applyPorts = (...ports) => scene.apply({ services: [service(...ports)] }, options);
  const livePorts = async () =>
    (await scene.get(Service, 'web')).spec.ports
      .map(({ name, port }) => ({ name, port }))
      .sort((a, b) => a.port - b.port);

  describe("others' fields in the way", () => {
    it.each([
      ['the number of a named port', [http], [swap('/spec/ports/0/port', 81)]],
      ['the number of an unnamed port', [{ port: 80 }], [swap('/spec/ports/0/port', 81)]],
      ['the protocol of a port', [http], [swap('/spec/ports/0/protocol', 'UDP')]],
      ['two ports', [http, admin], [swap('/spec/ports/0/port', 81), swap('/spec/ports/1/port', 91)]],
    ])('undoes an edit of %s, and then rests', async (_, ports, patch) => {
      await applyPorts(...ports);
      const { spec } = await scene.get(Service, 'web');
      await scene.patch(Service, 'web', patch);
      await applyPorts(...ports);
      expect((await scene.get(Service, 'web')).spec).toEqual(spec);
      expect(await scene.applyAfterRestart({ services: [service(...ports)] }, options)).toEqual([]);
    });

    it.each([
      ['its option', () => ({ dryRun: true })],
      ['a middleware', () => ({ operator: scene.start('home', { middleware: [dryRunAll] }) })],
    ])('shows in a dry run by %s how an edit would be undone, and takes over nothing', async (_, dryRunOptions) => {
      await applyPorts(http);
      await scene.patch(Service, 'web', [swap('/spec/ports/0/port', 81)]);
      const read = () => scene.admin.get(Service, scene.ref('web'), { keepManagedFields: true });
      const before = await read();
      const { children } = await scene.apply({ services: [service(http)] }, { ...options, ...dryRunOptions() });
      expect(children.services[0].spec.ports).toMatchObject([http]);
      expect(await read()).toEqual(before);
    });

    it('keeps a harmless item of the same list, and can still remove its own', async () => {
      await applyPorts(http);
      await scene.patch(Service, 'web', [swap('/spec/ports/0/port', 81), set('/spec/ports/0', metrics)]);
      await applyPorts(http);
      expect(await livePorts()).toEqual([http, metrics]);
      await applyPorts(admin);
      expect(await livePorts()).toEqual([admin, metrics]);
    });

    it('adopts an object with other items', async () => {
      await scene.admin.create(Service, { metadata: scene.ref('web'), spec: { ports: [admin, metrics] } });
      await applyPorts({ port: 80 });
      expect(await livePorts()).toEqual([{ port: 80 }]);
    });

    it('changes nothing for a manifest that is invalid by itself, and blames nobody', async () => {
      await applyPorts(http);
      await scene.patch(Service, 'web', [swap('/spec/ports/0/port', 81)]);
      const before = await scene.get(Service, 'web');
      const error = await failureOf(applyPorts(http, { name: 'http', port: 82 }));
      expect(error.message).toMatch(/^Could not write Service .*Duplicate value/);
      expect(await scene.get(Service, 'web')).toEqual(before);
    });

    it('judges afresh when the object changes meanwhile', async () => {
      await applyPorts(http);
      await scene.patch(Service, 'web', [swap('/spec/ports/0/port', 81)]);
      // The refused apply and two dry runs come before the write of ownership.
      for (let count = 0; count < 3; count++) scene.operator.before('patch Service', async () => undefined);
      scene.operator.before('patch Service', () => scene.patch(Service, 'web', [set('/spec/ports/-', metrics)]));
      await applyPorts(http);
      expect(await livePorts()).toEqual([http, metrics]);
    });

    it('logs each takeover with the child, the fields and their managers, but no dry run', async () => {
      const [logger, ofRun] = [recordingLogger(), recordingLogger()];
      const logged = { ...options, operator: scene.start('home', { logger }) };
      const apply = (more?) => scene.apply({ services: [service(http)] }, { ...logged, ...more });
      const edit = () =>
        scene.admin.patch(Service, scene.ref('web'), [swap('/spec/ports/0/port', 81)], { fieldManager: 'person' });
      const warning =
        `warn: took over fields of Service ${scene.namespace}/web to remove them, as they are in the manifest's way: ` +
        'spec.ports[{"port":81,"protocol":"TCP"}] of "person"';
      await apply();
      for (const round of [apply, apply, () => inScope({ logger: ofRun }, apply)]) {
        await edit();
        await apply({ dryRun: true });
        await round();
      }
      expect([logger.complaints(), ofRun.complaints()]).toEqual([[warning, warning], [warning]]);
    });

    it.each([
      ['number', 30020, [swap('/spec/ports/0/port', 81)]],
      ['number and name', 30021, [swap('/spec/ports/0/port', 81), swap('/spec/ports/0/name', 'other')]],
      ['protocol', 30022, [swap('/spec/ports/0/protocol', 'UDP')]],
    ])(
      'undoes an edit of the %s of a port with a pinned nodePort, and keeps an added port',
      async (_, nodePort, edit) => {
        const spec = { type: 'NodePort', ports: [{ ...http, nodePort }] };
        const children = { services: [manifest(Service, { metadata: { name: 'web' }, spec })] };
        await scene.apply(children, options);
        await scene.patch(Service, 'web', [...edit, set('/spec/ports/-', metrics)]);
        await scene.apply(children, options);
        expect(await livePorts()).toEqual([http, metrics]);
        expect(await scene.applyAfterRestart(children, options)).toEqual([]);
      },
    );

    it.each(['x', 'xx', 'xxx', 'xx.x', 'xx.x.x', 'xx..x', 'xx.xx.x'])(
      'takes over nothing when a 500 comes and goes, as in %s',
      async (pattern) => {
        await applyPorts(http);
        await scene.patch(Service, 'web', [set('/spec/ports/-', metrics)]);
        const before = await scene.admin.get(Service, scene.ref('web'), { keepManagedFields: true });
        const outage = () => Promise.reject(new ApiError({ code: 500, cluster: 'home', verb: 'patch', path: '/' }));
        for (const mark of pattern)
          scene.operator.once('patch Service', (_, send) => (mark === 'x' ? outage() : send()));
        expect(await failureOf(applyPorts(http, admin))).toMatchObject({ code: 500 });
        expect(await scene.admin.get(Service, scene.ref('web'), { keepManagedFields: true })).toEqual(before);
      },
    );

    describe('under a quota', () => {
      const children = {
        services: [manifest(Service, { metadata: { name: 'web' }, spec: { type: 'NodePort', ports: [http] } })],
      };
      /** No controller counts the usage here. */
      async function useUpNodePorts(count) {
        const path = `/api/v1/namespaces/${scene.namespace}/resourcequotas`;
        const hard = { 'services.nodeports': `${count}` };
        await request(scene.admin, { verb: 'create', path, body: { metadata: { name: 'ports' }, spec: { hard } } });
        await request(scene.admin, {
          verb: 'patch',
          path: `${path}/ports/status`,
          body: { status: { hard, used: hard } },
        });
        const probe = { metadata: scene.ref('probe'), spec: children.services[0].spec };
        await eventually(() =>
          expect(scene.admin.create(Service, probe, { dryRun: true })).rejects.toThrow(/exceeded/),
        );
      }

      const withPorts = (...ports) => ({
        services: [manifest(Service, { metadata: { name: 'web' }, spec: { type: 'NodePort', ports } })],
      });

      it.each([
        ['another number', admin],
        ['the same number for another protocol', { ...metrics, name: 'udp', protocol: 'UDP' }],
      ])("keeps another writer's port when the manifest adds one with %s, and gives the 403", async (_, added) => {
        await scene.apply(children, options);
        await scene.patch(Service, 'web', [set('/spec/ports/-', metrics)]);
        await useUpNodePorts(2);
        expect(await failureOf(scene.apply(withPorts(http, added), options))).toMatchObject({ code: 403 });
        expect(await livePorts()).toEqual([http, metrics]);
      });

      it("swaps a port of the same field manager's create for the manifest's when it adopts", async () => {
        const created = { metadata: scene.ref('web'), spec: { type: 'NodePort', ports: [admin] } };
        await scene.admin.create(Service, created, { fieldManager });
        await useUpNodePorts(1);
        await scene.apply(children, options);
        expect(await livePorts()).toEqual([http]);
      });
    });

    it('takes back a pinned nodePort that someone has moved to another port of the manifest', async () => {
      const spec = { type: 'NodePort', ports: [{ ...http, nodePort: 30023 }, admin] };
      const children = { services: [manifest(Service, { metadata: { name: 'web' }, spec })] };
      await scene.apply(children, options);
      await scene.patch(Service, 'web', [swap('/spec/ports/0/nodePort', 30024), swap('/spec/ports/1/nodePort', 30023)]);
      expect((await scene.apply(children, options)).children.services[0].spec).toMatchObject(spec);
    });

    describe.each([400, 403, 422, 500])('under a policy that answers %i', (code) => {
      /** Refuses each of the operator's patches whose pod would break the policy. */
      function forbid(isForbidden) {
        const status = { details: { causes: [{ message: 'denied' }] } };
        const refusal = new ApiError({ code, status, cluster: 'home', verb: 'patch', path: '/' });
        scene.operator.once(
          'patch Deployment',
          async ({ verb, kind, namespace, name, patchType, query, body }, send) => {
            forbid(isForbidden);
            const sent = { verb, kind, namespace, name, patchType, query, body };
            const result = await request(scene.admin, { ...sent, dryRun: true });
            return isForbidden(result.spec.template.spec) ? Promise.reject(refusal) : send();
          },
        );
      }
      const container = (name) => ({ name, image: 'app:1' });
      const injected = set(`${pod}/initContainers`, [container('injected')]);
      async function expectRefusal(body) {
        const before = await scene.get(Deployment, 'web');
        expect(await failureOf(scene.apply({ deployments: [body] }))).toMatchObject({ code });
        expect(await scene.get(Deployment, 'web')).toEqual(before);
      }

      it('keeps a sidecar when the manifest adds a container', async () => {
        await scene.apply({ deployments: [deployment('web')] });
        await scene.patch(Deployment, 'web', [set(`${pod}/containers/-`, container('sidecar'))]);
        forbid(({ containers }) => containers.length > 2);
        await expectRefusal(deployment('web', {}, { containers: ['app', 'more'].map(container) }));
      });

      it('keeps injected init containers when the manifest adds a field beside them', async () => {
        await scene.apply({ deployments: [deployment('web')] });
        await scene.patch(Deployment, 'web', [injected]);
        forbid(({ initContainers, hostname }) => initContainers && hostname);
        await expectRefusal(deployment('web', {}, { hostname: 'a' }));
      });

      it('keeps what the policy forbids by itself when a field beside it is restored', async () => {
        const body = deployment('web', {}, { hostname: 'a' });
        await scene.apply({ deployments: [body] });
        await scene.patch(Deployment, 'web', [injected, { op: 'remove', path: `${pod}/hostname` }]);
        forbid(({ initContainers }) => initContainers);
        await expectRefusal(body);
      });

      it("removes an edited copy of the manifest's item", async () => {
        const volumeMounts = [{ name: 'data', mountPath: '/data' }];
        const children = {
          deployments: [deployment('web', { volumeMounts }, { volumes: [{ name: 'data', emptyDir: {} }] })],
        };
        await scene.apply(children);
        await scene.patch(Deployment, 'web', [swap(`${app}/volumeMounts/0/mountPath`, '/edited')]);
        forbid(({ containers }) => containers[0].volumeMounts?.length > 1);
        const { spec } = (await scene.apply(children)).children.deployments[0];
        expect(spec.template.spec.containers[0].volumeMounts).toEqual(volumeMounts);
      });

      it("removes the alternative that has replaced the manifest's field", async () => {
        const children = { deployments: [deployment('web', {}, { hostname: 'a' })] };
        await scene.apply(children);
        await scene.patch(Deployment, 'web', [{ op: 'remove', path: `${pod}/hostname` }, set(`${pod}/subdomain`, 'b')]);
        forbid(({ hostname, subdomain }) => hostname && subdomain);
        const { hostname, subdomain } = (await scene.apply(children)).children.deployments[0].spec.template.spec;
        expect([hostname, subdomain]).toEqual(['a', undefined]);
      });
    });

    const web = deployment(
      'web',
      {
        ports: [{ name: 'http', containerPort: 80 }],
        env: [{ name: 'A', value: '1' }],
        livenessProbe: { httpGet: { port: 80 } },
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
      },
      { volumes: [{ name: 'data', emptyDir: {} }] },
    );
    const children = { deployments: [{ ...web, spec: { ...web.spec, strategy: { type: 'Recreate' } } }] };
    const edits = {
      "a container's port": swap(`${app}/ports/0/containerPort`, 81),
      "a variable's source": swap(`${app}/env/0`, { name: 'A', valueFrom: { secretKeyRef: { name: 'a', key: 'a' } } }),
      "a probe's handler": swap(`${app}/livenessProbe`, { exec: { command: ['true'] } }),
      "a volume's source": swap(`${pod}/volumes/1`, { name: 'data', configMap: { name: 'a' } }),
      'the strategy': swap('/spec/strategy', { type: 'RollingUpdate' }),
    };

    it.each([...Object.entries(edits), ['all of them', Object.values(edits)]])(
      'undoes an edit of %s, keeps a sidecar and its volume, and then rests',
      async (_, edit) => {
        await scene.apply(children);
        await scene.patch(Deployment, 'web', [set(`${pod}/volumes/0`, { name: 'own', emptyDir: {} }), sidecar('own')]);
        const { spec } = await scene.get(Deployment, 'web');
        await scene.patch(Deployment, 'web', [edit].flat());
        await scene.apply(children);
        expect((await scene.get(Deployment, 'web')).spec).toEqual(spec);
        expect(await scene.applyAfterRestart(children)).toEqual([]);
      },
    );

    it('says what to do about an obstacle that it does not remove', async () => {
      await scene.apply(children);
      await scene.patch(Deployment, 'web', [sidecar('data')]);
      const before = await scene.get(Deployment, 'web');
      const error = await failureOf(scene.apply({ deployments: [deployment('web')] }));
      expect(error.message).toMatch(/^Another writer's fields are in the way, so remove them.*Deployment.*Not found/);
      expect(await scene.get(Deployment, 'web')).toEqual(before);
    });
  });
}
