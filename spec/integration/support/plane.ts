import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from '@jest/globals';
import { findBinary } from '../../../src/testing/controlPlane/binaries.js';
import {
  startControlPlane,
  type ControlPlane,
  type ControlPlaneOptions,
} from '../../../src/testing/controlPlane/index.js';
import { probe } from '../../../src/testing/controlPlane/probe.js';

export { eventually } from '../../support/eventually.js';

/** A Jest time limit for whatever starts a control plane. */
export const START_LIMIT = 600_000;

/**
 * Starts one control plane for the file or `describe` block, and stops it afterwards. Its fields can be read inside
 * tests and later hooks.
 */
export function usePlane(options?: ControlPlaneOptions): ControlPlane {
  const plane = {} as ControlPlane;
  beforeAll(async () => void Object.assign(plane, await startControlPlane(options)), START_LIMIT);
  afterAll(() => plane.stop?.());
  return plane;
}

/** Creates a namespace that no other test uses, and gives its name. */
export async function freshNamespace(plane: ControlPlane): Promise<string> {
  const { code, body } = await probe(plane, '/api/v1/namespaces', { metadata: { generateName: 'test-' } });
  if (code !== 201) throw new Error(`No namespace was created: ${body}`);
  return JSON.parse(body).metadata.name;
}

/** Runs kubectl as the administrator and gives what it printed. A last argument `{ input }` goes to its stdin. */
export async function kubectl(plane: ControlPlane, ...args: (string | { input: string | object })[]): Promise<string> {
  const words = args.filter((arg) => typeof arg === 'string');
  const input = args.find((arg) => typeof arg === 'object')?.input;
  const own = [`--kubeconfig=${plane.kubeConfig}`, `--cache-dir=${join(dirname(plane.kubeConfig), 'kubectl')}`];
  const run = promisify(execFile)(findBinary('kubectl')!, [...own, ...words], { maxBuffer: 2 ** 28 });
  run.child.stdin!.end(typeof input === 'object' ? JSON.stringify(input) : input);
  return (await run).stdout;
}
