import { beforeAll, describe, expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { asDeveloped, createApp, tarball } from './support/app.js';

describe.each([
  ['with', ['@bufbuild/cel'], 422],
  ['without', [], 201],
])('%s the optional evaluator, a write that breaks a CEL rule', (_, peers, code) => {
  let app;
  beforeAll(() => {
    app = createApp(tarball, ...['rxjs', 'jest', ...peers].map(asDeveloped), 'vitest@3', 'vite@6');
    app.transpile('celRule.ts', 'esm', 'celRule.mjs');
    app.transpile('celRule.ts', 'cjs', 'celRule.cjs');
  });
  const verdictOf = (file: string) =>
    Number(
      app.node('-e', `import('./${file}').then((m) => (m.default ?? m).verdict()).then(String).then(console.log)`),
    );
  const check = `test('rule', async () => expect(await verdict()).toBe(${code}), 120_000);`;

  test.each(['celRule.mjs', 'celRule.cjs'])(`gets ${code} in %s`, (file) => {
    expect(verdictOf(file)).toBe(code);
  });

  test.each([
    ['bundle.cjs', 'cjs', ''],
    ['bundle.mjs', 'esm', "import { createRequire } from 'module'; const require = createRequire(import.meta.url);"],
  ] as const)(`gets ${code} in %s`, (file, format, js) => {
    const files = { entryPoints: [app.pathOf('celRule.mjs')], outfile: app.pathOf(file) };
    const { warnings } = buildSync({ ...files, bundle: true, platform: 'node', format, banner: { js } });

    expect([warnings, verdictOf(file)]).toEqual([[], code]);
  });

  test(`gets ${code} under Jest`, () => {
    app.write('jest.test.js', `const { verdict } = require('./celRule.cjs'); ${check}`);

    expect(JSON.parse(app.node('node_modules/jest/bin/jest.js', '--json', 'jest.test.js')).numPassedTests).toBe(1);
  });

  test(`gets ${code} under Vitest`, () => {
    app.write('vitest.test.mjs', `import { verdict } from './celRule.mjs'; ${check}`);
    const flags = ['--globals', '--reporter=json', '--silent=true'];

    expect(
      JSON.parse(app.node('node_modules/vitest/vitest.mjs', 'run', ...flags, 'vitest.test.mjs')).numPassedTests,
    ).toBe(1);
  });
});
