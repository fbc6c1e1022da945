import { once } from 'node:events';
import { Agent as HttpAgent, request as httpRequest, type IncomingMessage } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest } from 'node:https';
import type { Observable } from 'rxjs';
import type { Machine } from '../../kubeconfig/findProfile.js';
import { basic } from '../../kubeconfig/headerText.js';
import type { RefreshSettings } from '../../kubeconfig/oidcSettings.js';
import { readPem } from '../../kubeconfig/pem.js';
import { hostAndPortOf, urlWith } from '../../kubeconfig/serverSettings.js';
import { isRecord } from '../../model/json.js';
import { abortable } from '../../rx/cancellation.js';
import { parseJson } from '../decode/parseJson.js';
import { dialOptionsOf } from '../dialOptions.js';
import { environmentProxy } from '../proxy/environmentProxy.js';
import { tunnelThrough } from '../proxy/tunnel.js';
import { socketError } from '../socketError.js';
import { tlsOptionsOf } from '../tlsOptions.js';

/** What an issuer gives for a refresh token. */
export interface Tokens {
  /** An issuer gives none when the login did not ask for the scope `openid`. */
  readonly idToken?: string;
  /** The one to use next time. */
  readonly refreshToken: string;
}

/** What each request to an issuer is sent with. */
interface Session {
  readonly ca: string | undefined;
  readonly env: Machine['env'];
  readonly signal: AbortSignal;
}

interface Form {
  readonly fields: Readonly<Record<string, string>>;
  readonly authorization?: string;
}

interface Answer {
  readonly status: number;
  readonly fields: Readonly<Record<string, unknown>>;
}

const REPLY_LIMIT = 2 ** 20;
const MOST_REDIRECTS = 10;
/** The error codes of OAuth. Nothing else of a reply is quoted, since it may repeat the tokens. */
const OAUTH_ERROR = /^(invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type|access_denied)$/;

/**
 * Finds the issuer's token endpoint, calls `onSend`, and trades the refresh token there. Unsubscribing ends its requests.
 */
export function refreshAtIssuer(
  settings: RefreshSettings,
  env: Machine['env'],
  onSend: () => void,
): Observable<Tokens> {
  return abortable((signal) =>
    readPem(settings.ca, 'certificate').then((ca) => refresh(settings, { ca, env, signal }, onSend)),
  );
}

async function refresh(settings: RefreshSettings, session: Session, onSend: () => void): Promise<Tokens> {
  const { clientId, clientSecret = '', refreshToken } = settings;
  const endpoint = await tokenEndpointOf(settings.issuer, session);
  const grant = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const authorization = basic(encodeURIComponent(clientId), encodeURIComponent(clientSecret));
  const isGranted = ({ status, fields }: Answer) => status < 300 && !fields.error;

  onSend();
  // Some issuers want the client's name and secret in a header, and others in the form. kubectl tries them in this order.
  let answer = await ask(endpoint, session, { fields: grant, authorization });
  if (!isGranted(answer)) {
    const client = { client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) };
    answer = await ask(endpoint, session, { fields: { ...grant, ...client } });
  }
  const text = (name: string) => (typeof answer.fields[name] === 'string' && answer.fields[name]) || undefined;
  if (isGranted(answer)) {
    const [idToken, next] = [text('id_token'), text('refresh_token')];
    if (idToken || next || text('access_token')) return { idToken, refreshToken: next ?? refreshToken };
    throw new Error(`the issuer answered ${answer.status} with no tokens, so a proxy or a login page may have sent it`);
  }
  const code = OAUTH_ERROR.exec(text('error') ?? '')?.[0];
  const advice =
    code === 'invalid_grant' ? '; the refresh token has expired or was used elsewhere, so log in again' : '';
  throw new Error(`the issuer answered ${answer.status}${code ? ` ${code}` : ''}${advice}`);
}

async function tokenEndpointOf(issuer: URL, session: Session): Promise<URL> {
  const discovery = new URL(`${issuer.href.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const { status, fields } = await ask(discovery, session);
  if (status !== 200) throw new Error(`the issuer answered ${status} for its openid-configuration`);
  if (typeof fields.token_endpoint !== 'string')
    throw new Error("the issuer's openid-configuration has no token_endpoint");
  return addressFrom(discovery, fields.token_endpoint);
}

/** An address that the issuer gave at `from`. Tokens never leave TLS on an issuer's word. */
function addressFrom(from: URL, given: string): URL {
  const url = urlWith(from.protocol === 'https:' ? ['https'] : ['https', 'http'], given, from);
  if (url) return url;
  throw new Error('the issuer gave an address that is not an https:// URL');
}

/** Gets `url`, or posts `form` to it. A form follows a redirect only within its site. */
async function ask(url: URL, session: Session, form?: Form, redirects = 0): Promise<Answer> {
  const { status, location, text } = await exchange(url, session, form).catch((error: unknown) => {
    throw socketError(`no reply from the issuer ${hostAndPortOf(url)}`, error);
  });
  if (location && status >= (form ? 307 : 301) && status <= 308 && redirects < MOST_REDIRECTS) {
    const next = addressFrom(url, location);
    if (!form || next.origin === url.origin) return ask(next, session, form, redirects + 1);
  }
  const json = parseJson(text);
  return { status, fields: isRecord(json) ? json : Object.fromEntries(new URLSearchParams(text)) };
}

// `fetch` cannot be given an authority or a proxy.
async function exchange(url: URL, { ca, env, signal }: Session, form: Form | undefined) {
  const secure = url.protocol === 'https:';
  const agent = new (secure ? HttpsAgent : HttpAgent)();
  const proxy = environmentProxy(url, env);
  const address = proxy && tunnelThrough(agent, proxy, url);
  const headers = {
    accept: 'application/json',
    'user-agent': 'rxkube',
    ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...(form?.authorization && { authorization: form.authorization }),
  };
  const options = {
    ...dialOptionsOf(url),
    method: form ? 'POST' : 'GET',
    headers,
    agent,
    signal,
    tunnelSignal: signal,
  };
  const request = secure
    ? httpsRequest(url, { ...options, ...tlsOptionsOf({ url }, { ca }) })
    : httpRequest(url, options);
  request.once('socket', (socket) => {
    socket.unref();
    address?.(request, socket);
    request.end(form && String(new URLSearchParams(form.fields)));
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  // From here on, the response reports a broken connection.
  request.on('error', () => {});
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk as string;
    if (text.length > REPLY_LIMIT) throw new Error('it sent more than 1 MiB');
  }
  return { status: response.statusCode!, location: response.headers.location, text };
}
