import { format, resolveConfig } from 'prettier';
import type { ProbeTarget } from '../../src/testing/controlPlane/probe.js';
import { definitionsOf } from './definitions.js';
import { partsSource } from './partsSource.js';
import { quantityFieldsSource } from './quantityFieldsSource.js';

const SOURCES = {
  'src/schemas/parts.generated.ts': partsSource,
  'src/model/quantityFields.generated.ts': quantityFieldsSource,
};

/** The files that are made from a server's OpenAPI. */
export async function generatedFiles(server: ProbeTarget): Promise<{ path: string; text: string }[]> {
  const definitions = await definitionsOf(server);
  const notice = `// Generated from Kubernetes ${definitions.version} by spec/schemas/generate.ts. Do not edit.`;
  return Promise.all(
    Object.entries(SOURCES).map(async ([path, sourceOf]) => {
      const options = { ...(await resolveConfig(path)), filepath: path };
      return { path, text: await format(`${notice}\n\n${sourceOf(definitions)}`, options) };
    }),
  );
}
