import type { User } from '@kubernetes/client-node';
import type { RequestOptions } from 'node:https';
import type { KubeConfigLike } from '../../kubeconfig/kubeConfigSource.js';
import type { AuthProviderSettings } from '../../kubeconfig/userSettings.js';
import { KubeConfigError } from '../../model/errors/errors.js';
import { cloneJson } from '../../model/json.js';
import { newKubeConfig } from '../clientNode.js';
import type { Credentials } from './credentials.js';

/**
 * Asks an authenticator of client-node for credentials. The authenticator caches them, so each request may call this.
 */
type Provider = () => Promise<Credentials>;

/** The provider for a kubeconfig's `auth-provider`, or for the authenticators of a `KubeConfig`. */
export function providerOf(settings: AuthProviderSettings): Provider {
  const { label } = settings;
  if ('kubeConfig' in settings) return providerFrom(settings.kubeConfig, settings.user as User, label);
  // client-node stores refreshed tokens in this object.
  const authProvider = { name: settings.name, config: cloneJson(settings.config) };
  let provider: Promise<Provider> | undefined;
  return async () => {
    provider ??= newKubeConfig(label).then((base) => providerFrom(base, { name: 'user', authProvider }, label));
    const credentials = await (await provider)();
    if (credentials.authorization) return credentials;
    throw new KubeConfigError(`${label} gave no token: it is unknown, or its token expired and cannot be refreshed`);
  };
}

/** The provider that runs the authenticators of `kubeConfig`, custom ones too, for `user`. */
function providerFrom(kubeConfig: KubeConfigLike, user: User, label: string): Provider {
  const view = viewOf(kubeConfig, user);
  return async () => {
    const {
      headers = {},
      cert,
      key,
    } = await optionsFrom(view).catch((error: unknown) => {
      // The error's message is left out: it may quote a command's output or an identity provider's reply.
      const { code, name } = (error ?? {}) as NodeJS.ErrnoException;
      throw new Error(`${label} failed to give credentials (${code ?? name ?? 'no reason'})`);
    });
    const { Authorization, authorization = Authorization, ...others } = headers as Record<string, string>;
    return { authorization, headers: others, ...(cert && key && { cert: String(cert), key: String(key) }) };
  };
}

/** A `KubeConfig` that has the authenticators of `base` and this one user. `base` is not changed. */
function viewOf(base: KubeConfigLike, user: User): KubeConfigLike {
  const view = Object.create(base) as KubeConfigLike;
  view.loadFromOptions({
    // client-node needs a cluster, and never connects to it.
    clusters: [{ name: 'cluster', server: 'https://unused.invalid' }],
    users: [user],
    contexts: [{ name: 'context', cluster: 'cluster', user: user.name }],
    currentContext: 'context',
  } as never);
  return view;
}

async function optionsFrom(kubeConfig: KubeConfigLike): Promise<RequestOptions> {
  const options: RequestOptions = {};
  await kubeConfig.applyToHTTPSOptions(options as never);
  return options;
}
