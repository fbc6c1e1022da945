import { hostOf, portOf } from '../kubeconfig/serverSettings.js';

/** How long each of a host's addresses gets before the next is tried. A distant host misses Node's default of 250 ms. */
const ADDRESS_TIMEOUT = 2000;

/** Node's options for a TCP connection to a server, a proxy or an issuer. */
export function dialOptionsOf(url: URL): { host: string; port: number; autoSelectFamilyAttemptTimeout: number } {
  return { host: hostOf(url), port: portOf(url), autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT };
}
