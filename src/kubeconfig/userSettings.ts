import { execSettingsOf, type ExecSettings } from './execSettings.js';
import { basic, bearer, headerBytes, headerText } from './headerText.js';
import type { KubeConfigLike } from './kubeConfigSource.js';
import type { FileRef, Mapping } from './mapping.js';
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
    ...(user.has('auth-provider') && !hasToken && { authProvider: authProviderOf(user) }),
  };
}

function authProviderOf(user: Mapping): AuthProviderSettings {
  const provider = user.mapping('auth-provider');
  return {
    label: user.labelOf('auth-provider'),
    name: provider.requiredText('name'),
    config: provider.value('config') ?? {},
  };
}

function authorizationOf(user: Mapping): string | undefined {
  const token = user.text('token');
  if (token !== undefined) return bearer(token, user.labelOf('token'));
  const username = user.text('username');
  return username === undefined ? undefined : basic(username, user.text('password') ?? '');
}

/** The `Impersonate-*` headers of a `user` entry. */
export function impersonationOf(user: Mapping): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  const add = (header: string, field: string, values: readonly (string | undefined)[]) => {
    for (const value of values) {
      if (value === undefined) continue;
      // Without a user to impersonate, the request would be refused, or run with our own rights.
      if (!user.has('as')) throw user.error(field, 'needs a user to impersonate in as');
      (headers[`impersonate-${header}`] ??= []).push(headerText(value, user.labelOf(field)));
    }
  };
  add('user', 'as', [user.text('as')]);
  add('uid', 'as-uid', [user.text('as-uid')]);
  add('group', 'as-groups', user.texts('as-groups'));
  const extra = user.mapping('as-user-extra');
  for (const name of extra.names()) add(`extra-${headerNameOf(name)}`, 'as-user-extra', extra.texts(name));
  return headers;
}

// The server lowers the case of the header's name, then undoes percent-encoding.
function headerNameOf(key: string): string {
  const escape = (byte: string) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return headerBytes(key)
    .replace(/[^\w.-]/g, escape)
    .toLowerCase();
}
