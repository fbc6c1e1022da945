import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, type ConnectionOptions } from 'node:tls';
import { hostOf, type ServerSettings } from '../kubeconfig/serverSettings.js';
import type { TlsMaterial } from './auth/credentials.js';

/** Whom a connection to the server trusts, and what it shows of itself. */
export function tlsOptionsOf(
  { url, serverName, insecure }: ServerSettings,
  { ca, cert, key }: TlsMaterial,
): ConnectionOptions {
  const name = serverName ?? hostOf(url);
  return {
    secureContext: createSecureContext({ ca, cert, key }),
    rejectUnauthorized: !insecure,
    // TLS cannot send an IP address as the server's name, but the certificate can be checked against one.
    servername: isIP(name) ? '' : name,
    checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
  };
}
