import type { Cluster, Context, User } from '@kubernetes/client-node';
import { documentOf } from './kubeConfigDocument.js';
import type { KubeConfigLike } from './kubeConfigSource.js';
import { profileOf, type Profile } from './profile.js';

const ORIGIN_LABEL = 'the KubeConfig';

/**
 * Copies a `KubeConfig` of client-node at once, because callers switch its context between one `connect` and the next.
 * The returned function makes a profile from the copy, or throws a `KubeConfigError` when the copy is not usable.
 */
export function captureKubeConfig(kubeConfig: KubeConfigLike, context?: string): () => Profile {
  const copies = <T>(entries: readonly object[] | undefined) => (entries ?? []).map((entry) => ({ ...entry }) as T);
  const contexts = copies<Context>(kubeConfig.getContexts());
  const clusters = copies<Cluster>(kubeConfig.getClusters());
  const users = copies<User>(kubeConfig.getUsers());
  const current = context ?? kubeConfig.getCurrentContext();

  return () => {
    const fields = {
      'current-context': current,
      contexts: contexts.map(({ name, ...entry }) => ({ name, context: entry })),
      clusters: clusters.map((cluster) => ({ name: cluster.name, cluster: clusterFields(cluster) })),
      users: users.map((user) => ({ name: user.name, user: userFields(user) })),
    };
    const profile = profileOf(documentOf(fields, { label: ORIGIN_LABEL }), { allowExec: true, allowFiles: true });
    const userName = contexts.find(({ name }) => name === current)?.user;
    const user = users.find(({ name }) => name === userName);
    const { authorization, tokenFile, exec, oidc } = profile.user;
    if (!user || authorization || tokenFile || exec || oidc || profile.server.url.protocol === 'http:') return profile;

    // A user with no token, password or exec plugin may have another auth provider, or an authenticator that the
    // caller added.
    const { certFile, certData, keyFile, keyData, impersonateUser, exec: unused, ...rest } = user;
    return { ...profile, user: { ...profile.user, authProvider: { label: ORIGIN_LABEL, kubeConfig, user: rest } } };
  };
}

// kubectl refuses some pairs of settings, such as a CA file together with CA data, where client-node picks one. Users
// of client-node rely on that, so these functions pick too.
function clusterFields({ server, caFile, caData, skipTLSVerify, tlsServerName, proxyUrl }: Cluster): object {
  return {
    server,
    ...(skipTLSVerify ? { 'insecure-skip-tls-verify': true } : fileOrData('certificate-authority', caFile, caData)),
    'tls-server-name': tlsServerName,
    'proxy-url': proxyUrl?.replace(/^socks(5h)?:/, 'socks5:'),
  };
}

function userFields(user: User): object {
  const provider = user.authProvider as
    { name?: unknown; config?: { tokenFile?: unknown; exec?: unknown } } | undefined;
  const exec = (user.exec as unknown) ?? provider?.config?.exec;
  return {
    ...(user.token ? { token: user.token } : { username: user.username, password: user.password }),
    ...fileOrData('client-certificate', user.certFile, user.certData),
    ...fileOrData('client-key', user.keyFile, user.keyData),
    tokenFile: provider?.config?.tokenFile,
    ...(provider?.name === 'oidc' && !exec ? { 'auth-provider': provider } : { exec }),
    as: user.impersonateUser,
  };
}

function fileOrData(name: string, file: string | undefined, data: string | undefined): object {
  return file ? { [name]: file } : { [`${name}-data`]: data };
}
