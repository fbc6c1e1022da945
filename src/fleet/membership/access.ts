import type { KubeConfigDocument } from '../../kubeconfig/kubeConfigDocument.js';
import { profileOf, type Profile, type ProfileOptions } from '../../kubeconfig/profile.js';

/** How to reach one cluster. */
export interface Access {
  /** Changes whenever the credentials or other settings do. It holds credentials: never log it. */
  readonly version: string;
  readonly server: string;
  /** The certificates that vouch for the server. Empty when the kubeconfig does not hold them itself. */
  readonly authorities: readonly string[];
  readonly profile: Profile;
}

/** The access that one context gives. Throws a `KubeConfigError` when it is not usable or not allowed. */
export function accessOf(document: KubeConfigDocument, options: ProfileOptions, version: string): Access {
  const profile = profileOf(document, options);
  const { url, ca } = profile.server;
  const certificates = typeof ca === 'string' ? ca.replace(/\s/g, '').split('-----') : [];
  return {
    version,
    server: url.href.replace(/\/+$/, ''),
    authorities: certificates.filter((_, index) => certificates[index - 1] === 'BEGINCERTIFICATE'),
    profile,
  };
}

/**
 * Whether `next` reaches the same cluster as `previous`, so that watches may resume from their resource versions. On
 * another cluster that would silently miss objects. The address must match, and the two must share a CA certificate
 * when both have any: a CA is rotated through a bundle of old and new, whereas a cluster that was rebuilt at the same
 * address has a wholly new CA.
 */
export function reachesSameServer(previous: Access, next: Access): boolean {
  if (previous.server !== next.server) return false;
  if (previous.authorities.length === 0 || next.authorities.length === 0) return true;
  return next.authorities.some((certificate) => previous.authorities.includes(certificate));
}
