import { runInNewContext } from 'node:vm';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { entryPoints } from '../../.ci/entryPoints.js';
import { asDeveloped, createApp, run, tarball } from './support/app.js';

// The one kind of credential that makes rxkube load client-node, which is an ES module.
const providerUser = JSON.stringify({ 'auth-provider': { name: 'azure', config: { 'access-token': 'provided' } } });

let app;
beforeAll(() => {
  const developed = ['rxjs', 'zod', 'prom-client', 'jest', 'typescript', '@types/node'].map(asDeveloped);
  app = createApp(tarball, ...developed, 'typescript5@npm:typescript@5.9', 'vitest@3', 'vite@6');
  // For the server in connect.ts: credentials are sent over TLS alone.
  const certificate = 'req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=test';
  run(app.folder, 'openssl', ...certificate.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1');
});

/** Evaluates the body of an async function in a process that has both `import()` and `require`. */
function evaluate(body) {
  // Newer Nodes can `require` an ES module, which would hide a CommonJS build that needs to.
  const flags = process.features.require_module ? ['--no-experimental-require-module'] : [];
  return JSON.parse(
    app.node(...flags, '-e', `(async () => { ${body} })().then((x) => console.log(JSON.stringify(x)))`),
  );
}

describe('module formats', () => {
  test.each(entryPoints)('$specifier has the exports of its source by import and by require', async (entry) => {
    const names = Object.keys(await import(`../../src/${entry.module}.js`)).sort();
    const loaded = evaluate(`
      return [await import('${entry.specifier}'), require('${entry.specifier}')].map((m) => Object.keys(m).sort());`);

    expect(names).not.toEqual([]);
    expect(loaded).toEqual([names, names]);
  });

  test.each([
    ['esm', 'connect.mjs', 'import'],
    ['cjs', 'connect.cjs', 'require'],
  ])('connect can load client-node from %s', (format, file, load) => {
    app.transpile('connect.ts', format, file);

    expect(evaluate(`return (await ${load}('./${file}')).authorizationOf(${providerUser});`)).toBe('Bearer provided');
  });

  test.each([
    ['esm', 'exec.mjs', 'import'],
    ['cjs', 'exec.cjs', 'require'],
  ])("exec loads only client-node's WebSocket code from %s, and kubeConfigOf the rest", (format, file, load) => {
    app.transpile('exec.ts', format, file);
    const hasRest = "() => Object.keys(require.cache).some((path) => path.includes('tar-fs'))";

    expect(evaluate(`return (await ${load}('./${file}')).runCommand(${hasRest});`)).toEqual([
      'done',
      false,
      'default',
      true,
    ]);
  });

  describe.each([
    ['require', 'import'],
    ['import', 'require'],
  ])('what is made through %s and used through %s', (maker, user) => {
    const across = (body) =>
      evaluate(`
        const { of, firstValueFrom } = require('rxjs');
        const [a, b] = [await ${maker}('rxkube'), await ${user}('rxkube')];
        const { ConfigMap } = await ${maker}('rxkube/kinds');
        const cluster = (await ${maker}('rxkube/testing')).memoryCluster();
        const owner = await cluster.create(ConfigMap, { metadata: { name: 'owner', namespace: 'default' } });
        const outcomeOf = (work) => firstValueFrom(of('key').pipe(b.reconcile(work)));
        if (a.reconcile === b.reconcile) throw new Error('Only one build was loaded');
        ${body}`);

    test('every error class is recognised', () => {
      const recognised = across(`
        const classes = Object.keys(a).filter((name) => a[name].prototype instanceof Error);
        return Object.fromEntries(classes.map((name) => [name, Object.create(a[name].prototype) instanceof b[name]]));`);

      expect(recognised).toMatchObject({ ApiError: true, TerminalError: true, LeadershipLostError: true });
      expect(Object.values(recognised)).not.toContain(false);
    });

    test('a guard knows a refusal', () => {
      const again = "cluster.create(ConfigMap, { metadata: { name: 'owner', namespace: 'default' } })";

      expect(across(`return ${again}.catch(b.isAlreadyExists);`)).toBe(true);
    });

    test('reconcile knows a requeue and a terminal error', () => {
      const outcomes = across(`
        return [await outcomeOf(() => a.requeueAfter(5)), await outcomeOf(() => Promise.reject(new a.TerminalError()))];`);

      expect(outcomes).toMatchObject([{ type: 'done', requeueAfter: 5 }, { type: 'failed' }]);
    });

    test('changes reads a snapshot', () => {
      const change = across('return firstValueFrom(of(a.snapshotOf([owner])).pipe(b.changes()));');

      expect(change).toMatchObject({ type: 'added', after: { metadata: { name: 'owner' } } });
    });

    test('applyResources takes a cluster and prepared resources', () => {
      const child = across(`
        const once = a.createOnce(ConfigMap, { metadata: { name: 'child' } }, () => ({ data: { made: 'once' } }));
        const prepared = a.defineResources(ConfigMap, { children: ConfigMap }).prepare(owner, { children: [once] });
        await b.applyResources(cluster, prepared, { fieldManager: 'test' });
        return cluster.get(ConfigMap, { name: 'child', namespace: 'default' });`);

      expect(child.data).toEqual({ made: 'once' });
    });
  });
});

test.each([
  ['typescript', 'nodenext', 'nodenext', ['mts', 'cts']],
  ['typescript', 'preserve', 'bundler', ['ts']],
  ['typescript5', 'node16', 'node16', ['cts']],
  ['typescript5', 'commonjs', 'node10', ['ts']],
])(
  'the declarations compile without skipLibCheck: %s, %s, %s, %j',
  (compiler, module, moduleResolution, extensions) => {
    const files = ['operator', 'types'].flatMap((name) =>
      extensions.map((extension) => {
        app.write(`${name}.${extension}`, app.read(`${name}.ts`));
        return `${name}.${extension}`;
      }),
    );
    const compilerOptions = { module, moduleResolution, target: 'es2022', lib: ['es2022'], types: ['node'] };
    const strictly = { strict: true, esModuleInterop: true, skipLibCheck: false, declaration: true, noEmit: true };
    app.write('check.json', JSON.stringify({ files, compilerOptions: { ...compilerOptions, ...strictly } }));

    expect(app.node(`node_modules/${compiler}/bin/tsc`, '--project', 'check.json')).toBe('');
  },
);

describe("a user's test runner", () => {
  const jest = (file, ...flags) => JSON.parse(app.node(...flags, 'node_modules/jest/bin/jest.js', '--json', file));

  test('default CommonJS Jest runs marbles and the in-memory cluster', () => {
    expect(jest(app.transpile('userTests.ts', 'cjs', 'jest.test.js')).numPassedTests).toBe(2);
  });

  test('Vitest runs them too', () => {
    const file = app.transpile('userTests.ts', 'esm', 'vitest.test.mjs');
    const result = app.node('node_modules/vitest/vitest.mjs', 'run', '--globals', '--reporter=json', file);

    expect(JSON.parse(result).numPassedTests).toBe(2);
  });

  function connectUnderJest(user, ...flags) {
    app.transpile('connect.ts', 'cjs', 'connect.cjs');
    const body = `expect(await require('./connect.cjs').authorizationOf(${user})).toMatch('Bearer')`;
    app.write('connect.test.js', `test('connects', async () => ${body}, 300_000);`);
    return jest('connect.test.js', ...flags);
  }

  test('connect works in default CommonJS Jest', () => {
    expect(connectUnderJest("{ token: 'a' }").numPassedTests).toBe(1);
  });

  test('there, an auth-provider needs --experimental-vm-modules, and the error says so', () => {
    expect(() => connectUnderJest(providerUser)).toThrow(/failed to load.*--experimental-vm-modules/);
    expect(connectUnderJest(providerUser, '--experimental-vm-modules').numPassedTests).toBe(1);
  });
});

test("rxkube/operators bundles for a browser, and runs without Node's globals", async () => {
  const contents = `
    import { of } from 'rxjs';
    import { changes, mapOldAndNew, reconcile, scanStore, toSelf } from 'rxkube/operators';
    const object = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a', uid: '1', resourceVersion: '1' } };
    of({ type: 'SYNC', objects: [object] })
      .pipe(scanStore(), changes(), mapOldAndNew(toSelf), reconcile((ref) => ref.name))
      .subscribe({ next: resolve, error: reject });`;
  const stdin = { contents, resolveDir: app.folder };
  const [bundle] = buildSync({ stdin, bundle: true, platform: 'browser', write: false }).outputFiles;
  const browser = {
    setTimeout,
    clearTimeout,
    setInterval,
    clearInterval,
    queueMicrotask,
    AbortController,
    performance,
  };

  const outcome = await new Promise((resolve, reject) => runInNewContext(bundle.text, { ...browser, resolve, reject }));
  expect(outcome).toMatchObject({ type: 'done', value: 'a' });
});
