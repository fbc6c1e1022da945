import { aNumber, matching, required, withFields, type Rule } from './options.js';
import { NAMESPACE_NAME } from './paths.js';

/** The Service through which the API server reaches a webhook server. */
export interface WebhookService {
  readonly name: string;
  readonly namespace: string;
  /** The Service's port, not the pod's. Default: 443. */
  readonly port?: number;
}

/** Where the API server finds a webhook server: behind a Service, or at an `https` URL. Each hook adds its path. */
export type WebhookAddress =
  | { readonly service: WebhookService; readonly url?: undefined }
  | { readonly url: string; readonly service?: undefined };

/** The `clientConfig` of a webhook or of a CRD's conversion, without its `caBundle`. */
export type ClientConfig = { readonly service: WebhookService & { readonly path: string } } | { readonly url: string };

/** Where a webhook server converts objects of all its kinds. CRDs store it, so it never changes. */
export const CONVERSION_PATH = '/convert';

/** The rule for the name of a Service or a namespace. */
export const aDnsLabel = matching(NAMESPACE_NAME, 'a lower-case name of at most 63 characters');
export const aServicePort = aNumber((port) => Number.isInteger(port) && port > 0 && port < 65_536, 'a port');

/** The rules for the fields of a {@link WebhookAddress}. {@link checkOneAddress} checks that it has one of them. */
export const addressRules: Readonly<Record<keyof WebhookAddress, Rule>> = {
  service: withFields({ name: required(aDnsLabel), namespace: required(aDnsLabel), port: aServicePort }),
  url(value, label) {
    matching(/^https:\/\/[^/?#@\s]+(\/[^?#\s]*)?$/, 'an https URL with no user, query or fragment')(value, label);
    if (!URL.canParse(value as string)) throw new RangeError(`${label} is no URL: ${JSON.stringify(value)}`);
  },
};

/** Throws unless exactly one of `service` and `url` is given. */
export function checkOneAddress(label: string, { service, url }: { service?: unknown; url?: unknown }): void {
  if ((service === undefined) === (url === undefined)) throw new TypeError(`${label} needs either "service" or "url"`);
}

/** How the API server calls the hook at `path`. */
export function clientConfigOf({ service, url }: WebhookAddress, path: string): ClientConfig {
  return service
    ? { service: { ...service, port: service.port ?? 443, path } }
    : { url: url.replace(/\/$/, '') + path };
}

/** The names and IP addresses that a certificate for `address` needs. The API server checks the first. */
export function hostsOf({ service, url }: WebhookAddress): string[] {
  if (!service) return [new URL(url).hostname.replace(/^\[|\]$/g, '')];
  const host = `${service.name}.${service.namespace}.svc`;
  return [host, `${host}.cluster.local`];
}
