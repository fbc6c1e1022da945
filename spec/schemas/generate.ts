// `npm run generate:schemas` starts an API server from KUBEBUILDER_ASSETS, and writes the files made from its OpenAPI.
import { writeFile } from 'node:fs/promises';
import { startControlPlane } from '../../src/testing/controlPlane/index.js';
import { generatedFiles } from './generatedFiles.js';

const plane = await startControlPlane();
try {
  for (const { path, text } of await generatedFiles(plane)) await writeFile(path, text);
} finally {
  await plane.stop();
}
