import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, type ConnectionOptions } from 'node:tls';
import { certificatesIn, tidyPair } from '../kubeconfig/pem.js';
import { hostOf, type ServerSettings } from '../kubeconfig/serverSettings.js';
import type { TlsMaterial } from './auth/credentials.js';

/** Node's options for a TLS connection. */
export interface TlsOptions extends ConnectionOptions {
  /** The kubeconfig's `tls-server-name`, which kubectl expects of a proxy too. */
  readonly nameOverride?: string;
}

/** Whom a connection to the server trusts, and what it shows of itself. */
export function tlsOptionsOf(
  { url, serverName, insecure }: ServerSettings,
  { ca, cert, key }: TlsMaterial,
): TlsOptions {
  return {
    secureContext: createSecureContext({
      ...(ca !== undefined && {
        // One by one, because Node stops reading a bundle at a certificate that is damaged, and kubectl skips it.
        ca: certificatesIn(ca),
        // As in kubectl, a chain may end at any trusted certificate: a root, an intermediate or the server's own.
        // Without `ca`, this option would make Node 20 forget `NODE_EXTRA_CA_CERTS`.
        allowPartialTrustChain: true,
      }),
      ...(cert && key && tidyPair(cert, key)),
    }),
    rejectUnauthorized: !insecure,
    nameOverride: serverName,
    ...expecting(serverName ?? hostOf(url)),
  };
}

/** The options that ask for the certificate of the host `name`, and accept no other. */
export function expecting(name: string): ConnectionOptions {
  return {
    // TLS cannot send an IP address as the server's name, but the certificate can be checked against one.
    servername: isIP(name) ? '' : name.replace(/\.$/, ''),
    checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
  };
}
