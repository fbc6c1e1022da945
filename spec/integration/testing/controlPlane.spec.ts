import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { ConfigMap } from '../../../src/kinds/index.js';
import { findBinary } from '../../../src/testing/controlPlane/binaries.js';
import { startControlPlane } from '../../../src/testing/controlPlane/index.js';
import { probe } from '../../../src/testing/controlPlane/probe.js';
import { eventually, freshNamespace, kubectl, START_LIMIT, usePlane } from '../support/plane.js';

jest.setTimeout(START_LIMIT);

const crd = (plural, kind) => ({
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { plural, kind },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

const processesIn = (folder) =>
  execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(folder));

describe('a running control plane', () => {
  const plane = usePlane({
    name: 'east',
    crds: [crd('things', 'Thing')],
    controllers: ['serviceaccount'],
    apiServerFlags: ['--service-cluster-ip-range=10.7.0.0/24'],
    controllerManagerFlags: ['--leader-elect'],
  });

  test('serves its CRDs at once, to whoever has its url, ca and token', async () => {
    expect((await probe(plane, '/apis/example.com/v1/things')).code).toBe(200);
    expect((await probe({ ...plane, token: 'wrong' }, '/apis/example.com/v1/things')).code).toBe(401);
  });

  test('has a cluster and a kubeconfig that reach the same server', async () => {
    const namespace = await freshNamespace(plane);
    await plane.cluster.create(ConfigMap, { metadata: { name: 'a', namespace } });

    expect(plane.cluster.name).toBe('east');
    expect(await kubectl(plane, 'get', 'configmaps', '-n', namespace, '-o', 'name')).toBe('configmap/a\n');
  });

  test('runs the named controllers', async () => {
    const namespace = await freshNamespace(plane);

    await eventually(async () =>
      expect((await probe(plane, `/api/v1/namespaces/${namespace}/serviceaccounts/default`)).code).toBe(200),
    );
  });

  test('passes flags on, in place of the defaults', async () => {
    const body = async (path) => (await probe(plane, path)).body;

    await eventually(async () => {
      expect(await body('/api/v1/namespaces/default/services/kubernetes')).toContain('10.7.0.1');
      expect(await body('/apis/coordination.k8s.io/v1/leases')).toContain('"kube-controller-manager"');
    });
  });

  test('stops the controller manager alone, and starts it only once', async () => {
    const managers = () => processesIn(plane.kubeConfig);
    await plane.controllerManager.stop();
    expect(managers()).toHaveLength(0);

    await Promise.all([plane.controllerManager.start(), plane.controllerManager.start()]);
    expect(managers()).toHaveLength(1);
  });

  test('restarts the API server with the same address and data', async () => {
    const path = `/api/v1/namespaces/${await freshNamespace(plane)}`;
    await plane.apiServer.stop();
    await expect(probe(plane, path)).rejects.toMatchObject({ code: 'ECONNREFUSED' });

    await plane.apiServer.start();
    expect((await probe(plane, path)).code).toBe(200);
  });

  test('leaves no process or file after stop, and starts no more', async () => {
    const folder = dirname(plane.kubeConfig);
    expect(processesIn(folder)).not.toEqual([]);
    await plane.stop();

    await expect(plane.apiServer.start()).rejects.toThrow('The control plane was stopped');
    expect(processesIn(folder)).toEqual([]);
    expect(existsSync(folder)).toBe(false);
  });
});

describe('a start', () => {
  const original = { ...process.env };
  let scratch;

  beforeEach(() => void (scratch = mkdtempSync(join(tmpdir(), 'rxkube-spec-'))));
  afterEach(() => {
    process.env = { ...original };
    rmSync(scratch, { recursive: true });
  });

  /** Puts a script in KUBEBUILDER_ASSETS in etcd's place, and the real binaries on PATH. */
  function replaceEtcd(script) {
    const real = findBinary('etcd');
    writeFileSync(join(scratch, 'etcd'), `#!/bin/sh\nETCD='${real}'\ncd '${scratch}'\n${script}\n`, { mode: 0o755 });
    process.env.PATH = dirname(findBinary('kube-apiserver')) + delimiter + process.env.PATH;
    process.env.KUBEBUILDER_ASSETS = scratch;
  }

  test('without binaries says which are missing and how to get them', async () => {
    process.env.PATH = process.env.KUBEBUILDER_ASSETS = scratch;

    await expect(startControlPlane()).rejects.toThrow(/no etcd, kube-apiserver in KUBEBUILDER_ASSETS .*conda-forge/);
  });

  test('with a bad option throws at the call', () => {
    expect(() => startControlPlane({ apiServerFlags: ['v=2'] })).toThrow('"apiServerFlags"[0] must be a flag');
    expect(() => startControlPlane({ controllerManagerFlags: ['--v=2'] })).toThrow('needs option "controllers"');
  });

  test('that fails shows the end of the log, and leaves nothing behind', async () => {
    replaceEtcd('echo "$@" > args; exec "$ETCD" "$@"');

    await expect(startControlPlane({ apiServerFlags: ['--no-such-flag'] })).rejects.toThrow(
      /kube-apiserver ended with exit code 1[^]*unknown flag: --no-such-flag/,
    );
    const folder = dirname(/--data-dir=(\S+)/.exec(readFileSync(join(scratch, 'args'), 'utf8'))[1]);
    expect(processesIn(folder)).toEqual([]);
    expect(existsSync(folder)).toBe(false);
  });

  test('gives up on a process that never becomes ready', async () => {
    replaceEtcd('exec sleep 600');

    await expect(startControlPlane({ startTimeout: 300 })).rejects.toThrow('etcd was not ready after 300 ms');
  });

  test('tries other ports when one was taken meanwhile', async () => {
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    const taken = `--listen-client-urls=http://127.0.0.1:${squatter.address().port}`;
    replaceEtcd(`[ -e clashed ] && exec "$ETCD" "$@"; touch clashed; exec "$ETCD" "$@" ${taken}`);

    const plane = await startControlPlane().finally(() => squatter.close());
    await plane.stop();
    expect(existsSync(join(scratch, 'clashed'))).toBe(true);
  });

  test("fails with the server's reason when a CRD is refused", async () => {
    await expect(startControlPlane({ crds: [crd('things', 'Thing'), crd('others', 'Thing')] })).rejects.toThrow(
      /CustomResourceDefinition \w+.example.com was refused: .*already in use/,
    );
  });
});

test.each([
  ['runs out of work', '', [0, null]],
  ['is killed', "process.kill(process.pid, 'SIGKILL');", [null, 'SIGKILL']],
])('a control plane goes when its Node process %s', async (_, ending, exit) => {
  const script = `
    import { writeSync } from 'node:fs';
    import { startControlPlane } from './src/testing/controlPlane/index.ts';
    writeSync(1, (await startControlPlane()).kubeConfig);
    ${ending}`;
  const child = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let kubeConfig = '';
  child.stdout.on('data', (text) => (kubeConfig += text));

  expect(await once(child, 'close')).toEqual(exit);
  await eventually(() => {
    expect(processesIn(dirname(kubeConfig))).toEqual([]);
    expect(existsSync(dirname(kubeConfig))).toBe(false);
  });
});
