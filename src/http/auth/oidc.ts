import { createHash } from 'node:crypto';
import { catchError, defer, finalize, map, NEVER, of, share, tap, type Observable, type SchedulerLike } from 'rxjs';
import type { Machine } from '../../kubeconfig/findProfile.js';
import { bearer } from '../../kubeconfig/headerText.js';
import type { OidcSettings, RefreshSettings } from '../../kubeconfig/oidcSettings.js';
import { KubeConfigError, messageOf } from '../../model/errors/errors.js';
import { isRecord } from '../../model/json.js';
import { parseJson } from '../decode/parseJson.js';
import type { Credentials } from './credentials.js';
import { refreshAtIssuer, type Tokens } from './oidcIssuer.js';
import type { Expiring } from './renewable.js';
import { withinTime } from './renewal.js';

/** What a renewal depends on, besides the provider's settings. */
export interface OidcRenewal {
  /** What was last given, and has now expired or been refused. */
  readonly last: Credentials | undefined;
  readonly env: Machine['env'];
  readonly scheduler: SchedulerLike;
}

/** A token is renewed this long before it expires, in case the server's clock is ahead. */
const MARGIN = 10_000;
const TIME_LIMIT = 30_000;

/** Emits an id token: one that is known, unless that has expired or was refused, and else a new one from the issuer. */
export function renewOidc(
  oidc: OidcSettings,
  { last, env, scheduler }: OidcRenewal,
): Observable<Expiring<Credentials>> {
  const { label, refresh } = oidc;
  const credentialsOf = (token: string) => ({
    value: { authorization: bearer(token, `the id token of ${label}`) },
    expires: expiryOf(token) - MARGIN,
  });
  const tokens = [refresh && logins.get(keyOf(refresh))?.idToken, oidc.idToken];
  const valid = tokens.find((token) => token && scheduler.now() < expiryOf(token));
  const known = valid ? credentialsOf(valid) : undefined;
  if (!refresh) {
    if (known) return of(known);
    throw new KubeConfigError(
      `${label} has no id-token that is still valid, and needs idp-issuer-url, client-id and refresh-token to get one`,
    );
  }
  if (known && scheduler.now() < known.expires && known.value.authorization !== last?.authorization) return of(known);

  return refreshLogin(refresh, env, scheduler).pipe(
    map(({ idToken }) => {
      if (!idToken) throw new Error('the issuer gave no id_token; the login must ask for the scope openid');
      return credentialsOf(idToken);
    }),
    catchError((error: unknown) => {
      // A server that is starting refuses good tokens, so one that was refused is still worth sending.
      if (known) return of(known);
      // A `KubeConfigError` ends watches. Once there has been a token, a missing file is probably being replaced.
      if (error instanceof KubeConfigError && !last) throw error;
      throw new Error(`${label} was not refreshed: ${messageOf(error)}`);
    }),
  );
}

/** When a JSON Web Token expires, in milliseconds. One that does not say has expired. */
function expiryOf(token: string): number {
  const claims = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return (isRecord(claims) && Number(claims.exp) * 1000) || -Infinity;
}

/** What has become of a kubeconfig's refresh token. */
interface Login extends Partial<Tokens> {
  refreshing$?: Observable<Tokens>;
}

// Many issuers take a refresh token only once, and give another in its place. So all the clusters of a process that
// were given the same one must share its successors, the clusters that are opened later too.
const logins = new Map<string, Login>();
const MOST_LOGINS = 10_000;

function keyOf({ issuer, clientId, refreshToken }: RefreshSettings): string {
  return createHash('sha256')
    .update(JSON.stringify([issuer, clientId, refreshToken]))
    .digest('base64');
}

/** Starts a refresh with the login's newest refresh token, or joins the one that is under way. */
function refreshLogin(settings: RefreshSettings, env: Machine['env'], scheduler: SchedulerLike): Observable<Tokens> {
  return defer(() => {
    const key = keyOf(settings);
    const login = logins.get(key) ?? {};
    // The first in the map is the one that has gone longest without a refresh.
    logins.delete(key);
    logins.set(key, login);
    if (logins.size > MOST_LOGINS) logins.delete(logins.keys().next().value!);

    const { refreshToken = settings.refreshToken } = login;
    let isSent = false;
    const tokens$ = refreshAtIssuer({ ...settings, refreshToken }, env, () => (isSent = true));
    const tooLate = () => new Error(`the issuer gave no answer in ${TIME_LIMIT / 1000} s`);
    return (login.refreshing$ ??= withinTime(tokens$, TIME_LIMIT, scheduler, tooLate).pipe(
      tap((tokens) => Object.assign(login, tokens)),
      finalize(() => delete login.refreshing$),
      // Once the refresh token is sent, only the answer has its successor. So it is awaited though every cluster closes.
      share({ resetOnRefCountZero: () => (isSent ? NEVER : of(true)) }),
    ));
  });
}
