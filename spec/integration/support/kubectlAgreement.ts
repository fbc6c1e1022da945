import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { request } from 'rxkube';
import { defineKind } from '../../../src/model/kind.js';
import { findBinary } from '../../../src/testing/controlPlane/binaries.js';
import { clusterOver } from '../../http/support/transports.js';
import type { ResourceTransport } from '../../support/resourceRequests.js';

const SelfSubjectReview = defineKind<any>({
  apiVersion: 'authentication.k8s.io/v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
  namespaced: false,
});

/** Who the API server takes `transport` for. */
export async function identityOf(transport: ResourceTransport): Promise<any> {
  const { apiVersion, kind } = SelfSubjectReview;
  const review: any = await request(clusterOver(transport), {
    verb: 'create',
    kind: SelfSubjectReview,
    body: { apiVersion, kind },
  });
  return review.status.userInfo;
}

/** Runs kubectl with this environment and no other. `HOME` must be a folder of the test's. */
export async function kubectlWith(env: { HOME: string; KUBECONFIG?: string }, ...args: string[]): Promise<string> {
  const run = promisify(execFile)(findBinary('kubectl')!, args, { env });
  run.child.stdin!.end();
  return (await run).stdout;
}

/** Who the API server takes kubectl for. */
export async function kubectlIdentity(env: { HOME: string; KUBECONFIG?: string }): Promise<any> {
  return JSON.parse(await kubectlWith(env, 'auth', 'whoami', '--output=json')).status.userInfo;
}
