import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfigError } from '../model/errors/errors.js';
import { mergeKubeConfigs, readKubeConfigIfPresent, refuseContentAsPath } from './kubeConfigDocument.js';
import { decodeText, readIfPresent } from './localFile.js';
import { profileOf, type Profile } from './profile.js';

/** Where a process looks for its cluster. */
export interface Machine {
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Absent for a user who has no home folder, as in many containers. */
  readonly home?: string;
  /** The folder where a pod finds `token`, `ca.crt` and `namespace`. */
  readonly serviceAccount: string;
}

/** The machine that this process runs on. */
export function thisMachine(): Machine {
  const machine = { env: process.env, serviceAccount: '/var/run/secrets/kubernetes.io/serviceaccount' };
  try {
    return { ...machine, home: homedir() };
  } catch {
    return machine;
  }
}

/**
 * Looks where kubectl looks: in the files of `KUBECONFIG`, or without it in `~/.kube/config`; and when they select no
 * context, at the pod's service account. Rejects with a `KubeConfigError` that lists these places.
 */
export async function findProfile(machine: Machine, context?: string): Promise<Profile> {
  const paths = kubeConfigPaths(machine);
  const read = await Promise.all(paths.map(readKubeConfigIfPresent));
  const found = read.filter((document) => document !== undefined);
  const document = mergeKubeConfigs(found);

  const pod = (context ?? document.currentContext) === undefined ? await podProfile(machine) : undefined;
  if (typeof pod === 'object') return pod;
  if (document.contexts.size > 0 || document.currentContext !== undefined) {
    return profileOf(document, { context, allowExec: true, allowFiles: true });
  }

  const files = paths.map((path, index) => `${path} ${read[index] ? 'defines no contexts' : 'does not exist'}`);
  const places = machine.env.KUBECONFIG
    ? [`of the files in KUBECONFIG, ${files.join(' and ') || 'there are none'}`]
    : ['KUBECONFIG is not set', files[0] ?? 'there is no home folder for .kube/config'];
  const wanted = context === undefined ? 'cluster' : `kubeconfig with the context ${JSON.stringify(context)}`;
  throw new KubeConfigError(`Found no ${wanted}: ${[...places, ...(pod ? [pod] : [])].join('; ')}`);
}

function kubeConfigPaths({ env, home }: Machine): string[] {
  if (!env.KUBECONFIG) return home ? [join(home, '.kube', 'config')] : [];
  refuseContentAsPath(env.KUBECONFIG, 'KUBECONFIG');
  return [...new Set(env.KUBECONFIG.split(delimiter).filter((path) => path !== ''))];
}

/** The profile of the pod's service account, or the reason why there is none. */
async function podProfile({ env, serviceAccount }: Machine): Promise<Profile | string> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return 'this is no pod, as KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set';
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  if (!URL.canParse(server)) return 'KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not a host and a port';

  const file = (name: string) => {
    const path = join(serviceAccount, name);
    return { path, label: `the service account's ${path}` };
  };
  const tokenFile = file('token');
  if (!(await readIfPresent(tokenFile))) return `${tokenFile.label} does not exist (see automountServiceAccountToken)`;
  const [ca, namespace] = await Promise.all([readIfPresent(file('ca.crt')), readIfPresent(file('namespace'))]);
  return {
    server: { url: new URL(server), ca: ca && file('ca.crt') },
    user: { tokenFile },
    headers: {},
    namespace: env.POD_NAMESPACE || (namespace && decodeText(namespace).trim()) || 'default',
  };
}
