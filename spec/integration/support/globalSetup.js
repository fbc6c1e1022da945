import { tsImport } from 'tsx/esm/api';

const load = (module) => tsImport(`../../../src/testing/controlPlane/${module}.ts`, import.meta.url);

/**
 * Starts the control plane of `useSharedPlane`, which is removed when Jest ends. Without the binaries, it tells
 * `environment.js` to skip the integration specs.
 */
export default async function globalSetup() {
  const { missingBinaries } = await load('binaries');
  const missing = missingBinaries(['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl']);
  if (missing) return skip(missing);
  // In watch mode this is called before every run.
  if (process.env.RXKUBE_SHARED_PLANE) return;
  const { startControlPlane } = await load('startControlPlane');
  const { kubeConfig, url, ca, token } = await startControlPlane();
  process.env.RXKUBE_SHARED_PLANE = JSON.stringify({ kubeConfig, url, ca, token });
}

function skip(reason) {
  if (process.env.RXKUBE_NO_SKIPS) throw new Error(`The integration specs cannot run: ${reason}`);
  process.env.RXKUBE_SKIP_INTEGRATION = '1';
  // At the end, where it is seen.
  process.once('exit', () => console.error(`The integration specs were skipped: ${reason}`));
}
