import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from '@jest/globals';
import { connect } from '../../../src/cluster/index.js';
import { installCrds } from '../../../src/crd/installCrds.js';
import { CustomResourceDefinition } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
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

/** A control plane that a spec may use, but not stop. */
export type SharedPlane = Pick<ControlPlane, 'cluster' | 'kubeConfig' | 'url' | 'ca' | 'token'>;

/**
 * Connects the file or `describe` block to the control plane that the whole run shares, and installs `crds` there. Its
 * fields can be read inside tests and later hooks. Other specs use it at the same time, so work in a `freshNamespace`,
 * and give cluster-scoped objects and CRDs names of their own. It runs none of Kubernetes' controllers.
 */
export function useSharedPlane({ crds = [] }: Pick<ControlPlaneOptions, 'crds'> = {}): SharedPlane {
  const plane = {} as SharedPlane;
  beforeAll(async () => {
    const access = JSON.parse(process.env.RXKUBE_SHARED_PLANE!);
    Object.assign(plane, access, { cluster: connect({ name: 'control-plane', kubeConfig: access.kubeConfig }) });
    const definitions = crds.map((crd) => manifest(CustomResourceDefinition, crd));
    if (definitions.length > 0) await installCrds(plane.cluster, definitions);
  }, START_LIMIT);
  afterAll(() => plane.cluster?.close());
  return plane;
}

/**
 * Starts a control plane for the file or `describe` block alone, and stops it afterwards. That takes seconds, so it is
 * for specs that stop a server, need flags or controllers, or look at the whole cluster.
 */
export function usePlane(options?: ControlPlaneOptions): ControlPlane {
  const plane = {} as ControlPlane;
  beforeAll(async () => void Object.assign(plane, await startControlPlane(options)), START_LIMIT);
  afterAll(() => plane.stop?.());
  return plane;
}

/** Creates a namespace that no other test uses, and gives its name. */
export async function freshNamespace(plane: SharedPlane): Promise<string> {
  const { code, body } = await probe(plane, '/api/v1/namespaces', { metadata: { generateName: 'test-' } });
  if (code !== 201) throw new Error(`No namespace was created: ${body}`);
  return JSON.parse(body).metadata.name;
}

/** Runs kubectl as the administrator and gives what it printed. A last argument `{ input }` goes to its stdin. */
export async function kubectl(plane: SharedPlane, ...args: (string | { input: string | object })[]): Promise<string> {
  const words = args.filter((arg) => typeof arg === 'string');
  const input = args.find((arg) => typeof arg === 'object')?.input;
  const own = [`--kubeconfig=${plane.kubeConfig}`, `--cache-dir=${join(dirname(plane.kubeConfig), 'kubectl')}`];
  const run = promisify(execFile)(findBinary('kubectl')!, [...own, ...words], { maxBuffer: 2 ** 28 });
  run.child.stdin!.end(typeof input === 'object' ? JSON.stringify(input) : input);
  return (await run).stdout;
}
