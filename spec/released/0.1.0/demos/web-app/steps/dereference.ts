import { references, type Cluster, type Relation } from 'rxkube';
import { Secret } from 'rxkube/kinds';
import { Blocked } from '../blocked.js';
import type { WebApp } from '../kinds.js';

/** All that the operator knows of a credentials Secret. */
export interface Credentials {
  readonly metadata: { readonly name: string };
  readonly keys: readonly string[];
}

/** What a credentials Secret must hold. */
export const CREDENTIAL_KEYS = ['username', 'password'];

/** The Secret that an app names. The app runs when it appears, changes or goes. */
export function credentialsIn(cluster: Cluster): Relation<WebApp, Credentials> {
  return references(cluster, Secret, (app: WebApp) => ({ name: app.spec.credentialsSecret }), {
    // This watch sees every Secret, so it keeps no values. Nor annotations: `kubectl apply` copies the values there.
    watch: { transform: ({ metadata: { name }, data = {} }) => ({ metadata: { name }, keys: Object.keys(data) }) },
  });
}

/** Step 1: finds what the app refers to, or throws {@link Blocked}. */
export function dereference(app: WebApp, [credentials]: readonly Credentials[]): Credentials {
  if (credentials) return credentials;
  throw new Blocked('CredentialsMissing', `The Secret "${app.spec.credentialsSecret}" does not exist`);
}
