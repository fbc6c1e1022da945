import { KubeConfigError } from '../model/errors/errors.js';
import { impersonationOf } from './impersonation.js';
import { contextsOf, type KubeConfigDocument } from './kubeConfigDocument.js';
import { Mapping } from './mapping.js';
import { serverSettingsOf, type ServerSettings } from './serverSettings.js';
import { userSettingsOf, type UserSettings } from './userSettings.js';

/** All that a transport needs to know: one context of a kubeconfig, checked, or a pod's service account. */
export interface Profile {
  readonly server: ServerSettings;
  readonly user: UserSettings;
  /** Sent with every request. */
  readonly headers: Readonly<Record<string, string[]>>;
  readonly namespace: string;
}

/** Which context of a kubeconfig to use, and how far to trust it. */
export interface ProfileOptions {
  /** Default: the current context. */
  readonly context?: string;
  /** Whether it may have an `exec` plugin or an `auth-provider`, which run commands or call an issuer. */
  readonly allowExec: boolean;
  /** Whether it may name local files, whose content it could send to a server of its own choice. */
  readonly allowFiles: boolean;
}

/** Checks one context, touching no file and running nothing. Throws a `KubeConfigError` when it is not usable. */
export function profileOf(document: KubeConfigDocument, options: ProfileOptions): Profile {
  const context = contextOf(document, options.context ?? document.currentContext);
  const cluster = referencedEntry(context, 'cluster', document.clusters);
  const server = cluster.once(serverSettingsOf);
  const secure = server.url.protocol === 'https:';
  // An `http://` server gets no credentials, so its user need not be defined.
  const hasUser = context.has('user') && (secure || document.users.has(context.requiredText('user')));
  const user = hasUser ? referencedEntry(context, 'user', document.users) : new Mapping({}, document);

  if (!options.allowExec) {
    forbidFields(user, ['exec'], 'runs a command', 'allowExec');
    forbidFields(user, ['auth-provider'], 'runs a command or calls an issuer', 'allowExec');
  }
  if (!options.allowFiles) {
    forbidFields(cluster, ['certificate-authority'], 'names a local file', 'allowFiles');
    forbidFields(user, ['client-certificate', 'client-key', 'tokenFile'], 'names a local file', 'allowFiles');
    const provider = user.mapping('auth-provider').mapping('config');
    forbidFields(provider, ['tokenFile', 'idp-certificate-authority'], 'names a local file', 'allowFiles');
  }

  const settings = user.once(userSettingsOf);
  return {
    server,
    // As in kubectl, credentials never travel in the clear.
    user: secure ? settings : {},
    headers: user.once(impersonationOf),
    namespace: context.text('namespace')?.trim() || 'default',
  };
}

function contextOf(document: KubeConfigDocument, name: string | undefined): Mapping {
  const context = name === undefined ? undefined : document.contexts.get(name);
  if (context) return context;
  const problem = name === undefined ? 'has no current-context' : `has no context ${JSON.stringify(name)}`;
  const names = contextsOf(document).map((known) => JSON.stringify(known));
  if (names.length > 50) names.splice(50, Infinity, `and ${names.length - 50} more`);
  const known = names.length > 0 ? `its contexts are ${names.join(', ')}` : 'it defines no contexts';
  throw new KubeConfigError(`${document.label} ${problem}; ${known}`);
}

function referencedEntry(context: Mapping, type: string, entries: ReadonlyMap<string, Mapping>): Mapping {
  const name = context.requiredText(type);
  const entry = entries.get(name);
  if (!entry) throw context.error(type, `names the ${type} ${JSON.stringify(name)}, which is not defined`);
  return entry;
}

function forbidFields(mapping: Mapping, fields: readonly string[], effect: string, option: string): void {
  const field = fields.find((name) => mapping.has(name));
  if (field) throw mapping.error(field, `${effect}, which is refused without the option ${option}`);
}
