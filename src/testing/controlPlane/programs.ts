import { generateKeyPair, randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { probe, type ProbeTarget } from './probe.js';
import type { Program } from './server.js';
import type { Workspace } from './workspace.js';

const etcdUrl = (port: number) => `http://127.0.0.1:${port}`;

export function etcd(workspace: Workspace): Program {
  const member = randomUUID();
  return {
    name: 'etcd',
    async args(port, freePort) {
      const peer = etcdUrl(await freePort());
      return [
        `--name=${member}`,
        `--data-dir=${workspace.pathOf('etcd')}`,
        `--listen-client-urls=${etcdUrl(port)}`,
        `--advertise-client-urls=${etcdUrl(port)}`,
        `--listen-peer-urls=${peer}`,
        `--initial-advertise-peer-urls=${peer}`,
        `--initial-cluster=${member}=${peer}`,
        // The data is thrown away, and a lone member need not wait long to elect itself.
        '--unsafe-no-fsync',
        '--heartbeat-interval=50',
        '--election-timeout=250',
      ];
    },
    isReady: async (port) => (await probe({ url: etcdUrl(port) }, '/v3/cluster/member/list', {})).body.includes(member),
  };
}

/** Also writes the key and the token file that the API server reads. */
export async function apiServer(
  workspace: Workspace,
  { etcdPort, token, flags }: { etcdPort: number; token: string; flags: readonly string[] },
): Promise<Program> {
  const [keyFile, tokenFile] = [workspace.pathOf('service-accounts.key'), workspace.pathOf('tokens.csv')];
  const { privateKey } = await promisify(generateKeyPair)('ec', { namedCurve: 'P-256' });
  await writeFile(keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(tokenFile, `${token},admin,admin,system:masters\n`);
  const defaults = [
    `--etcd-servers=${etcdUrl(etcdPort)}`,
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.0.0.0/16',
    '--authorization-mode=RBAC',
    `--token-auth-file=${tokenFile}`,
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    // No controller makes each namespace's default account, so this plugin would refuse every pod.
    '--disable-admission-plugins=ServiceAccount',
  ];
  return {
    name: 'kube-apiserver',
    args: (port) => [...servingFlags(workspace, port), ...override(defaults, flags)],
    async isReady(port) {
      const endpoint = { ...(await endpointOf(workspace, 'apiserver', port)), token };
      // The default namespace can appear a moment after the server says that it is ready.
      return (await answers(endpoint, '/readyz')) && answers(endpoint, '/api/v1/namespaces/default');
    },
  };
}

export function controllerManager(
  workspace: Workspace,
  { kubeConfig, controllers, flags }: { kubeConfig: string; controllers: readonly string[]; flags: readonly string[] },
): Program {
  const defaults = [`--kubeconfig=${kubeConfig}`, `--controllers=${controllers.join(',')}`, '--leader-elect=false'];
  return {
    name: 'kube-controller-manager',
    args: (port) => [...servingFlags(workspace, port), ...override(defaults, flags)],
    isReady: async (port) => answers(await endpointOf(workspace, 'kube-controller-manager', port), '/healthz'),
  };
}

/** The address of a Kubernetes server, and the certificate that it made for itself. */
export async function endpointOf(
  workspace: Workspace,
  certificate: string,
  port: number,
): Promise<{ url: string; ca: string }> {
  return { url: `https://127.0.0.1:${port}`, ca: await readFile(workspace.pathOf(`${certificate}.crt`), 'utf8') };
}

function servingFlags(workspace: Workspace, port: number): string[] {
  return ['--bind-address=127.0.0.1', `--secure-port=${port}`, `--cert-dir=${workspace.pathOf('')}`];
}

// A repeated flag that takes a list would add to its default instead of replacing it.
function override(defaults: readonly string[], flags: readonly string[]): string[] {
  const nameOf = (flag: string) => flag.split('=')[0];
  const given = new Set(flags.map(nameOf));
  return [...defaults.filter((flag) => !given.has(nameOf(flag))), ...flags];
}

async function answers(endpoint: ProbeTarget, path: string): Promise<boolean> {
  return (await probe(endpoint, path)).code === 200;
}
