import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe } from '@jest/globals';
import { connect, type Cluster } from 'rxkube';
import { startControlPlane, type ControlPlane } from 'rxkube/testing';
import { readRecording, releases } from './releases.js';
import { restore } from './restore.js';
import type { Stored } from './stored.js';
import { storedRules } from './storedRules.js';

const { KUBEBUILDER_ASSETS = '', PATH = '', RXKUBE_NO_SKIPS } = process.env;
const folders = [KUBEBUILDER_ASSETS, ...PATH.split(delimiter)].filter(Boolean);
const hasBinaries = ['etcd', 'kube-apiserver'].every((name) => folders.some((one) => existsSync(join(one, name))));
const describeOrSkip = hasBinaries || RXKUBE_NO_SKIPS ? describe : describe.skip;

describeOrSkip.each(releases)('on what $version stored, on a real API server', (release) => {
  const stored = readRecording<Stored>(release, 'stored');
  let plane: ControlPlane | undefined;
  let spoke: Cluster | undefined;

  beforeAll(async () => {
    plane = await startControlPlane({ name: 'hub' });
    // A second connection counts as another cluster for `target`, and saves starting a second server.
    spoke = connect({ kubeConfig: plane.kubeConfig, name: 'spoke' });
  }, 600_000);

  afterAll(async () => {
    spoke?.close();
    await plane?.stop();
  });

  storedRules(release, async () => {
    const hub = plane!.cluster;
    await restore(release, hub, [...stored.hub, ...stored.spoke]);
    return { hub, spoke: spoke! };
  });
});
