import { generateKeyPairSync, sign } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { base64 } from '../../support/objects.js';
import { authority } from './certificates.js';

const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const part = (json: object) => Buffer.from(JSON.stringify(json)).toString('base64url');

/** It is an intermediate, and vouches for nothing but issuers. */
export const issuerCa = authority('company').intermediate('identity');

export interface IssuerRequest {
  readonly path: string;
  readonly authorization?: string;
  readonly form: Record<string, string>;
}

/**
 * An OIDC issuer for the user `ann`, which takes each refresh token once. Its tokens last an hour from `now()`. Make
 * `server` listen and set `url`. `intercept` may answer a request in its place, and then returns something.
 */
export function oidcIssuer(now: () => number = Date.now) {
  const unused = new Set<string>();
  let serial = 0;

  function idToken(lifetime = 3600): string {
    const claims = {
      iss: issuer.url,
      aud: 'kube',
      sub: 'ann',
      jti: `${++serial}`,
      exp: Math.floor(now() / 1000) + lifetime,
    };
    const signed = `${part({ alg: 'ES256' })}.${part(claims)}`;
    const signature = sign('sha256', Buffer.from(signed), { key: privateKey, dsaEncoding: 'ieee-p1363' });
    return `${signed}.${signature.toString('base64url')}`;
  }

  function refreshToken(): string {
    const token = `hunter2-${crypto.randomUUID()}`;
    unused.add(token);
    return token;
  }

  function answer({ path, authorization, form }: IssuerRequest): [number, object] {
    const { url, secretIn } = issuer;
    if (path === '/keys') return [200, { keys: [{ ...publicKey.export({ format: 'jwk' }), alg: 'ES256' }] }];
    if (path !== '/token') return [200, { issuer: url, token_endpoint: `${url}/token`, jwks_uri: `${url}/keys` }];
    const isClient =
      secretIn === 'header'
        ? authorization === `Basic ${base64('kube:hunter2%3A%26')}`
        : !authorization && form.client_id === 'kube' && form.client_secret === 'hunter2:&';
    if (!unused.has(form.refresh_token!))
      return [400, { error: 'invalid_grant', error_description: form.refresh_token }];
    if (!isClient) return [401, { error: 'invalid_client' }];
    unused.delete(form.refresh_token!);
    issuer.given.push(idToken());
    return [200, { access_token: 'unused', id_token: issuer.given.at(-1), refresh_token: refreshToken() }];
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const form = Object.fromEntries(new URLSearchParams(await text(incoming)));
    const request = { path: incoming.url!, authorization: incoming.headers.authorization, form };
    issuer.requests.push(request);
    if (await issuer.intercept?.(request, response)) return;
    const [status, body] = answer(request);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }

  const issuer = {
    server: createServer(issuerCa.issue('issuer', ['127.0.0.1', 'issuer.test']), serve),
    url: '',
    secretIn: 'header' as 'header' | 'form',
    intercept: undefined as ((request: IssuerRequest, response: ServerResponse) => unknown) | undefined,
    requests: [] as IssuerRequest[],
    /** The id tokens that refreshes gave. */
    given: [] as string[],
    idToken,
    /** A kubeconfig's user after a new login, whose id token has expired. */
    login: (more: object = {}) => ({
      'auth-provider': {
        name: 'oidc',
        config: {
          'idp-issuer-url': issuer.url,
          'idp-certificate-authority-data': base64(issuerCa.cert),
          'client-id': 'kube',
          'client-secret': 'hunter2:&',
          'id-token': idToken(-60),
          'refresh-token': refreshToken(),
          ...more,
        },
      },
    }),
  };
  return issuer;
}
