import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

/** The text of a program as one ES module, which starts several times faster than its source does through tsx. */
export function bundled(entry: URL): string {
  return buildSync({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['@kubernetes/client-node'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    write: false,
  }).outputFiles[0]!.text;
}
