import { firstValueFrom, raceWith, type Observable } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { schedulerOf } from '../../cluster/parts.js';
import { MutatingWebhookConfiguration, Secret, ValidatingWebhookConfiguration } from '../../kinds/index.js';
import { isForbidden } from '../../model/errors/apiError.js';
import { messageOf } from '../../model/errors/errors.js';
import type { Kind } from '../../model/kind.js';
import type { Logger } from '../../model/logger.js';
import type { WebhookAddress } from '../../model/webhookAddress.js';
import { abortable, whenAborted } from '../../rx/cancellation.js';
import { after } from '../../rx/scheduling.js';
import { validating } from '../admission/admissionHooks.js';
import { configurationsOf } from '../admission/configurations.js';
import { PROBE, type AdmissionHook, type NamedHook } from '../hooks.js';

const LABELS = { 'rxkube/probe': 'true' };
const ANSWER = 'the probe has reached its webhook server';
const FIRST_DELAY = 20;
const LONGEST_DELAY = 5_000;

/** The hook that answers a probe. It is called for nothing but a Secret with the probe's label. */
export const probeHook: NamedHook = {
  name: PROBE,
  hook: validating(Secret, (_, { deny }) => deny(ANSWER), {
    operations: ['CREATE'],
    objectSelector: LABELS,
    spare: [],
    timeout: 5_000,
  }),
};

/** Where a webhook server is, and what it serves. */
interface Probed {
  readonly name: string;
  readonly namespace: string;
  readonly address: WebhookAddress;
  readonly certificate: () => string;
  readonly logger: Logger;
}

/**
 * Emits when the API server has called this address for a hook of `type`.
 *
 * No write is sure to reach a user's hook, so it adds a configuration of its own, sends dry runs that this matches, and
 * deletes it. The API server takes in the configurations of one type in order, so by then it knows the real one too.
 */
export function whenCalled(cluster: Cluster, type: AdmissionHook['type'], probed: Probed): Observable<void> {
  const { namespace, address, certificate, logger } = probed;
  const name = `${probed.name}-probe`;
  const kind: Kind = type === 'mutating' ? MutatingWebhookConfiguration : ValidatingWebhookConfiguration;
  const [configuration] = configurationsOf([{ ...probeHook, hook: { ...probeHook.hook, type } }], { name }, address);

  /** It applies each time, because another replica may have finished its own probe and deleted the configuration. */
  async function attempt(signal: AbortSignal): Promise<void> {
    const caBundle = Buffer.from(certificate()).toString('base64');
    const webhooks = configuration!.webhooks!.map((each) => ({
      ...each,
      clientConfig: { ...each.clientConfig, caBundle },
    }));
    await cluster.apply(kind, { ...configuration!, ...{ webhooks } }, { fieldManager: 'rxkube', force: true, signal });
    const metadata = { namespace, generateName: `${name}-`, labels: LABELS };
    await cluster.create(Secret, { metadata }, { dryRun: true, signal });
  }

  async function probe(signal: AbortSignal): Promise<void> {
    for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
      const err: unknown = await attempt(signal).catch((error: unknown) => error);
      signal.throwIfAborted();
      if (err !== undefined && messageOf(err).includes(ANSWER)) return;
      if (isForbidden(err)) return logger.warn({ err }, 'Cannot check that the API server reaches the webhook server');
      if (delay === LONGEST_DELAY)
        logger.warn({ err, url: address.url }, 'The API server has not called the webhook server yet');
      await firstValueFrom(after(delay, schedulerOf(cluster)).pipe(raceWith(whenAborted(signal))));
    }
  }

  // What is left behind matches nothing else, and the next probe deletes it.
  const remove = () =>
    cluster.delete(kind, { name }).catch((err: unknown) => logger.debug({ err }, `Cannot delete ${name}`));
  return abortable((signal) => probe(signal).finally(remove));
}
