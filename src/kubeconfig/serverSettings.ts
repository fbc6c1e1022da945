import type { Mapping } from './mapping.js';
import { pemOf, type Pem } from './pem.js';

/** How to reach an API server: a kubeconfig's `cluster` entry. */
export interface ServerSettings {
  /** `http:` or `https:`, and perhaps a path prefix. */
  readonly url: URL;
  readonly ca?: Pem;
  readonly insecure?: boolean;
  readonly serverName?: string;
  readonly proxy?: URL;
  readonly disableCompression?: boolean;
  /** What an exec plugin is told about this cluster in `spec.cluster.config`. */
  readonly execConfig?: unknown;
}

export const PROXY_SCHEMES = ['http', 'https', 'socks5'];
/** The time to parse a host name that is not ASCII grows with the square of its length. */
const LONGEST_URL = 4096;
const LONGEST_NAME = 255;

/** Checks a `cluster` entry. */
export function serverSettingsOf(cluster: Mapping): ServerSettings {
  const ca = pemOf(cluster, 'certificate-authority', 'certificate');
  const insecure = cluster.flag('insecure-skip-tls-verify');
  if (ca && insecure) throw cluster.error('insecure-skip-tls-verify', 'cannot be used with a certificate authority');

  const server = cluster.requiredText('server');
  // As in kubectl, a server without a scheme means plain HTTP. With TLS settings that cannot be meant, so then no
  // scheme is added and the address is refused.
  const scheme = server.includes('://') || ca || insecure ? '' : 'http://';
  const url = urlOf(cluster, 'server', scheme + server, ['https', 'http']);
  if (url.username || url.password) throw cluster.error('server', 'must not hold a user name or password');

  const serverName = cluster.text('tls-server-name');
  if (serverName && serverName.length > LONGEST_NAME)
    throw cluster.error('tls-server-name', 'is too long for a host name');

  const proxy = cluster.text('proxy-url');
  return {
    url,
    ca,
    insecure,
    serverName,
    proxy: proxy === undefined ? undefined : urlOf(cluster, 'proxy-url', proxy, PROXY_SCHEMES),
    disableCompression: cluster.flag('disable-compression'),
    execConfig: cluster
      .mappings('extensions')
      .find((extension) => extension.value('name') === 'client.authentication.k8s.io/exec')
      ?.value('extension'),
  };
}

/** `text`, which comes from the field `name`, as a URL. */
export function urlOf(mapping: Mapping, name: string, text: string, schemes: readonly string[]): URL {
  const url = urlWith(schemes, text);
  if (url) return url;
  if (text.length > LONGEST_URL) throw mapping.error(name, `is longer than ${LONGEST_URL} characters`);
  throw mapping.error(name, `must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
}

/** `text` as a URL, when it has a host and one of `schemes`, and is not too long. */
export function urlWith(schemes: readonly string[], text: string, base?: URL): URL | undefined {
  const url = text.length <= LONGEST_URL && URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.hostname && schemes.includes(url.protocol.slice(0, -1)) ? url : undefined;
}

/** The host of `url` as a socket takes it: an IPv6 address without its brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/** The port of a server or proxy. */
export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : url.protocol === 'socks5:' ? 1080 : 80));
}

/** `host:port`, for metrics, errors and proxies. */
export function hostAndPortOf(url: URL): string {
  return `${url.hostname}:${portOf(url)}`;
}
