import { afterEach } from '@jest/globals';
import { Subscription } from 'rxjs';
import type { Cluster } from '../../../src/cluster/index.js';
import { CustomResourceDefinition, ConfigMap } from '../../../src/kinds/index.js';
import { manifest } from '../../../src/model/index.js';
import { configurationsOf } from '../../../src/webhooks/admission/configurations.js';
import { namedHooksOf, type Hook } from '../../../src/webhooks/hooks.js';
import { mutating, validating } from '../../../src/webhooks/index.js';
import { authoritiesIn, clientConfigsIn } from '../../../src/webhooks/trust/bundles.js';
import { isInDate, readCertificates, vouchesFor } from '../../../src/webhooks/trust/certificates.js';
import { keepTrusted } from '../../../src/webhooks/trust/keepTrusted.js';
import type { TrustOptions } from '../../../src/webhooks/trust/options.js';
import type { TrustEvent } from '../../../src/webhooks/trust/replicaWork.js';
import { recordingLogger } from '../../support/loggers.js';

const objectSelector = { 'example.com/matches': 'nothing' };
export const mutator = mutating(ConfigMap, () => undefined, { objectSelector });
export const validator = validating(ConfigMap, () => undefined, { objectSelector });

export type ReplicaOptions = Partial<TrustOptions> & { hooks?: Hook[] };

export function trustOptionsOf({ hooks = [mutator, validator], ...options }: ReplicaOptions) {
  const { name = 'shop', namespace = 'default', address = { url: 'https://127.0.0.1:9443' } } = options;
  const configurations = configurationsOf(namedHooksOf('test', hooks), { name, namespace }, address);
  return { name, namespace, address, configurations, definitions: [], ...options };
}

/** Gives a function that starts a replica. Each is stopped after its test. */
export function useReplicas() {
  let running = new Subscription();
  afterEach(() => {
    running.unsubscribe();
    running = new Subscription();
  });
  return (cluster: Cluster, options: ReplicaOptions = {}, onEvent?: (event: TrustEvent) => void) => {
    const logger = recordingLogger(['debug', 'info', 'warn', 'error']);
    const events: TrustEvent[] = [];
    const subscription = keepTrusted(cluster, { logger, ...trustOptionsOf(options) }).subscribe((event) => {
      events.push(event);
      onEvent?.(event);
    });
    running.add(subscription);
    const credentials = () => events.filter((event) => event.type === 'credentials');
    return {
      events,
      logger,
      credentials,
      subscription,
      cert: () => credentials().at(-1)!.cert,
      isTrusted: () => events.some(({ type }) => type === 'trusted'),
      complaints: () => logger.complaints().filter((line) => /^(warn|error)/.test(line)),
      stop: () => subscription.unsubscribe(),
    };
  };
}

/** Whether an API server that has read `holder` accepts `cert` now. */
export function accepts(holder, cert: string): boolean {
  const chain = readCertificates(cert);
  const isGood = (authority) => isInDate(authority, Date.now()) && vouchesFor(authority, chain);
  const configs = clientConfigsIn(holder);
  return (
    isInDate(chain[0], Date.now()) &&
    configs.length > 0 &&
    configs.every(({ caBundle = '' }) => authoritiesIn(caBundle).some(isGood))
  );
}

/** A CRD of two versions, whose conversion is at `url` if there is one. */
export function definitionOf(group: string, url?: string) {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: { url } };
  return manifest(CustomResourceDefinition, {
    metadata: { name: `things.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Thing', plural: 'things' },
      versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1', schema })),
      ...(url && { conversion: { strategy: 'Webhook', webhook } }),
    },
  });
}

export const base64 = (text: string) => Buffer.from(text).toString('base64');
