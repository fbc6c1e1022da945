import { execSettingsOf, type ExecSettings } from './execSettings.js';
import { basic, bearer } from './headerText.js';
import type { KubeConfigLike } from './kubeConfigSource.js';
import type { FileRef, Mapping } from './mapping.js';
import { oidcSettingsOf, type OidcSettings } from './oidcSettings.js';
import { pairProblem, pemOf, type Pem } from './pem.js';

/** How to prove who we are: a kubeconfig's `user` entry, less impersonation. */
export interface UserSettings {
  /** The header for a fixed token or password. */
  readonly authorization?: string;
  /** It wins over `authorization` whenever it can be read. */
  readonly tokenFile?: FileRef;
  readonly cert?: Pem;
  readonly key?: Pem;
  readonly exec?: ExecSettings;
  readonly oidc?: OidcSettings;
  readonly authProvider?: AuthProviderSettings;
}

/** Credentials that client-node's code has to fetch. `label` names them in errors. */
export type AuthProviderSettings = { readonly label: string } &
  /** A kubeconfig's `auth-provider`. */
  (
    | { readonly name: string; readonly config: unknown }
    /** A user of a `KubeConfig`, to which the application may have added authenticators. */
    | { readonly kubeConfig: KubeConfigLike; readonly user: object }
  );

/** Checks a `user` entry. */
export function userSettingsOf(user: Mapping): UserSettings {
  user.atMostOne('token', 'username');
  user.atMostOne('exec', 'auth-provider');
  const cert = pemOf(user, 'client-certificate', 'certificate');
  const key = pemOf(user, 'client-key', 'private key');
  if (cert && !key) throw user.error('client-key', 'or client-key-data is needed with a client certificate');
  const problem = typeof cert === 'string' && typeof key === 'string' && pairProblem(cert, key);
  if (problem) throw user.error('client-certificate-data', `and client-key-data are not a usable pair: ${problem}`);
  const authorization = authorizationOf(user);
  const tokenFile = user.file('tokenFile');

  // As in kubectl, a plugin runs only for a user who has nothing else.
  const hasToken = authorization !== undefined || tokenFile !== undefined;
  return {
    authorization,
    tokenFile,
    ...(cert && { cert, key }),
    ...(user.has('exec') && !hasToken && !cert && { exec: execSettingsOf(user.mapping('exec')) }),
    ...(user.has('auth-provider') && !hasToken && authProviderOf(user)),
  };
}

function authProviderOf(user: Mapping): Pick<UserSettings, 'oidc' | 'authProvider'> {
  const provider = user.mapping('auth-provider');
  const [label, name] = [user.labelOf('auth-provider'), provider.requiredText('name')];
  if (name === 'oidc') return { oidc: oidcSettingsOf(provider.mapping('config'), label) };
  return { authProvider: { label, name, config: provider.value('config') ?? {} } };
}

function authorizationOf(user: Mapping): string | undefined {
  const token = user.text('token');
  if (token !== undefined) return bearer(token, user.labelOf('token'));
  const username = user.text('username');
  return username === undefined ? undefined : basic(username, user.text('password') ?? '');
}
