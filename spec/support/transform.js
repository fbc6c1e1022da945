// Strips the types from a file for Jest. Checking them is the job of `npm run typecheck`.
import { transformSync } from 'esbuild';

export default {
  process: (text, sourcefile) =>
    transformSync(text, { sourcefile, loader: 'ts', format: 'esm', target: 'node20', sourcemap: 'external' }),
};
