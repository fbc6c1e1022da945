import { BlockList, isIP } from 'node:net';
import type { Machine } from '../../kubeconfig/findProfile.js';
import { hostOf, portOf, PROXY_SCHEMES, urlWith } from '../../kubeconfig/serverSettings.js';
import { KubeConfigError } from '../../model/errors/errors.js';

const NEVER_PROXIED = ['localhost', '127.0.0.0/8', '::1'];

/**
 * The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for `server`, by the rules of Go and so of kubectl.
 * Throws a `KubeConfigError` when it is no proxy's URL.
 */
export function environmentProxy(server: URL, env: Machine['env']): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = variable(name).replace(/^socks5h:/, 'socks5:');
  const exceptions = [...NEVER_PROXIED, ...variable('NO_PROXY').toLowerCase().split(',')];
  if (!text || exceptions.some((exception) => covers(exception.trim(), server))) return undefined;

  const proxy = urlWith(PROXY_SCHEMES, text.includes('://') ? text : `http://${text}`);
  if (proxy) return proxy;
  // The text may hold a password.
  throw new KubeConfigError(`${name} must be a host and port, or a URL of ${PROXY_SCHEMES.join(' or ')}`);
}

/** Whether one entry of `NO_PROXY` names `server`. Names are not resolved, and an unreadable entry names nothing. */
function covers(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInNetwork(host, network, Number(bits));

  const [, name = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (name === '' || (port && Number(port) !== portOf(server))) return false;
  if (isIP(name) || isIP(host)) return isInNetwork(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** Without `bits`, the network is one address. */
function isInNetwork(host: string, network: string, bits?: number): boolean {
  const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const width = isIP(network) === 6 ? 128 : 32;
  if (!isIP(host) || !isIP(network) || (bits ?? 0) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, bits ?? width, familyOf(network));
  return list.check(host, familyOf(host));
}
