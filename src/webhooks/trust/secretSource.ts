import type { Cluster } from '../../cluster/cluster.js';
import { watchOne } from '../../cluster/watch/watchOne.js';
import { Secret } from '../../kinds/index.js';
import { hostsOf } from '../../model/webhookAddress.js';
import { covers } from './certificates.js';
import { renewalOf } from './issue.js';
import { dataOf, keyringIn, type Keyring } from './keyring.js';
import { SERVER_MANAGER } from './marks.js';
import type { Settings } from './options.js';
import { planKeyring, stateOf, type KeyringState } from './planKeyring.js';
import type { Source } from './source.js';

const NEWS: Partial<Record<KeyringState, string>> = {
  due: 'Added a new CA to',
  settled: "Put the new CA's certificate in",
  misnamed: 'Put a certificate for a new address in',
  broken: 'Mended',
};

/** rxkube's own certificates, which the replicas share in one Secret. */
export function secretSource(cluster: Cluster, settings: Settings): Source {
  const ref = { namespace: settings.namespace, name: settings.secretName };
  const label = `the Secret ${ref.namespace}/${ref.name}`;
  const hosts = hostsOf(settings.address);
  return {
    failure: `Cannot read the webhook certificates in ${label}`,
    changes$: watchOne(cluster, Secret, ref),
    async read(pass, replica) {
      const secret = await cluster.get(Secret, ref, pass.request);
      if (secret?.metadata.annotations?.['cert-manager.io/certificate-name'] !== undefined) {
        throw new Error('it belongs to cert-manager; mount it and set "certDir", or set another "secretName"');
      }
      const situation = { ...replica, now: pass.now(), hosts, lifetime: settings.certificateLifetime };
      const stored = keyringIn(secret?.data, situation.now);
      const planned = planKeyring(stored, situation);
      const written =
        planned &&
        (await pass.attempt(`Cannot write the webhook certificates to ${label}`, async () => {
          const data = dataOf(planned);
          const options = { ...pass.request, fieldManager: SERVER_MANAGER };
          // Either write fails if another replica's came first, and a key that was not stored is never served.
          if (secret) await cluster.edit(Secret, secret, (draft) => (draft.data = { ...draft.data, ...data }), options);
          else await cluster.create(Secret, { metadata: ref, type: 'kubernetes.io/tls', data }, options);
          pass.wrote(`${secret ? NEWS[stateOf(stored, situation)] : 'Created'} ${label}`);
          return planned;
        }));
      const { authorities, signer, leaf }: Keyring = written ?? stored;
      return {
        authorities,
        leaf: leaf && hosts.every((host) => covers(leaf.certificate, host)) ? leaf : undefined,
        // A write that failed is due already, and is repeated with backoff.
        due: signer && (written || !planned) ? renewalOf(signer.certificate) : undefined,
      };
    },
  };
}
