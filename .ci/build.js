// Builds dist/esm and dist/cjs. The code is bundled, because Node loads a few large files much faster than many small
// ones. The declarations are not, so that all entry points share one declaration of each type.
// With --if-stale it does nothing while dist and its sources are as the last build left them.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { rollup } from 'rollup';
import ts from 'typescript';
import { entryPoints } from './entryPoints.js';

const ESM_ONLY = '@kubernetes/client-node';
const LAST_BUILD = '.cache/last-build';
const [src, dist] = [resolve('src'), resolve('dist')];

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** The text of each `.js` and `.d.ts` file that the entry points need, by its path under `src`. */
function compile() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve());
  // This runs on every install. Finding type errors is left to `npm run typecheck`.
  const emitting = { ...options, noEmit: false, noCheck: true, incremental: false, declaration: true };
  const roots = entryPoints.map(({ module }) => join(src, `${module}.ts`));
  const program = ts.createProgram(roots, emitting);
  const files = new Map();
  const { diagnostics } = program.emit(undefined, (path, text) => files.set(resolve(path), text));
  const errors = [...program.getSyntacticDiagnostics(), ...diagnostics];
  if (errors.length > 0) throw new Error(ts.formatDiagnostics(errors, ts.createCompilerHost(emitting)));
  return files;
}

/** A hash of what a build reads and writes. */
function fingerprint() {
  const hash = createHash('sha256').update(readFileSync(new URL(import.meta.url)));
  const settings = ['package.json', 'package-lock.json', 'tsconfig.json', '.ci/entryPoints.js'];
  for (const path of [...settings, ...ts.sys.readDirectory(src), ...ts.sys.readDirectory(dist)]) {
    hash.update(`${path}\0${ts.sys.readFile(path)}\0`);
  }
  return hash.digest('hex');
}

if (process.argv.includes('--if-stale') && ts.sys.readFile(LAST_BUILD) === fingerprint()) process.exit();

const files = compile();
const bundle = await rollup({
  input: Object.fromEntries(entryPoints.map(({ module }) => [module, join(src, `${module}.js`)])),
  external: (id) => !id.startsWith('.') && !isAbsolute(id),
  treeshake: { moduleSideEffects: 'no-external' },
  plugins: [
    {
      name: 'compiled',
      resolveId: (id, importer) => (importer ? resolve(dirname(importer), id) : id),
      load: (id) => files.get(id),
      // In CommonJS every other `import()` becomes `require`, which also works under Jest.
      renderDynamicImport: ({ targetModuleId }) =>
        targetModuleId?.startsWith(ESM_ONLY) ? { left: 'import(', right: ')' } : null,
    },
  ],
});

rmSync(dist, { recursive: true, force: true });
for (const format of ['esm', 'cjs']) {
  await bundle.write({
    format,
    dir: join(dist, format),
    chunkFileNames: 'chunks/[name].js',
    dynamicImportInCjs: false,
    generatedCode: 'es2015',
    hoistTransitiveImports: false,
    minifyInternalExports: false,
  });
  for (const [path, text] of files) if (path.endsWith('.d.ts')) write(join(dist, format, relative(src, path)), text);
}
write(join(dist, 'cjs/package.json'), `${JSON.stringify({ type: 'commonjs', sideEffects: false })}\n`);
write(LAST_BUILD, fingerprint());
