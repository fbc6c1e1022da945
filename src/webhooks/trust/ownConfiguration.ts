import { createHash } from 'node:crypto';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../kinds/index.js';
import { writeJson } from '../../model/jsonText.js';
import type { Kind } from '../../model/kind.js';
import type { Configuration } from '../admission/configurations.js';
import { otherManagersOf } from './bundles.js';
import { CLAIM_ANNOTATION, WEBHOOKS_HASH_ANNOTATION } from './marks.js';

export type Entry = NonNullable<Configuration['webhooks']>[number];

/** The two kinds have the same fields, as far as they matter here. */
export type Stored = ValidatingWebhookConfiguration;
export const KINDS = [
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
] as readonly Kind[] as readonly Kind<Stored>[];

/** Stands for a version of the operator: replicas that want the same entries have the same hash. */
export function hashOf(entries: readonly Entry[]): string {
  return createHash('sha256')
    .update(writeJson(entries, { sortKeys: true }))
    .digest('hex')
    .slice(0, 32);
}

/** The hash of the version that last wrote the entries. */
export function storedHashOf({ metadata }: Stored): string | undefined {
  return metadata.annotations?.[WEBHOOKS_HASH_ANNOTATION];
}

/** The `metadata` of a merge patch that gives `stored` to the version with this hash. It fails if `stored` is stale. */
export function takeoverMetadata(
  { metadata: { resourceVersion } }: Stored,
  hash: string,
): { resourceVersion: string; annotations: Record<string, string | null> } {
  return { resourceVersion, annotations: { [WEBHOOKS_HASH_ANNOTATION]: hash, [CLAIM_ANNOTATION]: null } };
}

/** Whether rxkube created it, and nobody has since installed manifests over it with kubectl, Helm or a server-side apply. */
export function isOwn(stored: Stored): boolean {
  const { annotations = {} } = stored.metadata;
  return (
    storedHashOf(stored) !== undefined &&
    !(
      'kubectl.kubernetes.io/last-applied-configuration' in annotations || 'meta.helm.sh/release-name' in annotations
    ) &&
    !otherManagersOf(stored, 'rules').some(({ operation }) => operation === 'Apply')
  );
}
