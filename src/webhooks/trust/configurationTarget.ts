import { createHash } from 'node:crypto';
import { tap } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { watchOne } from '../../cluster/watch/watchOne.js';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../kinds/index.js';
import { isForbidden } from '../../model/errors/apiError.js';
import { writeJson } from '../../model/jsonText.js';
import type { Kind } from '../../model/kind.js';
import type { Configuration } from '../admission/configurations.js';
import { authoritiesIn, bundlesIn, bundleWith, otherManagersOf, type StoredConfiguration } from './bundles.js';
import { pemOf, type Certificate } from './certificates.js';
import { SERVER_MANAGER, WEBHOOKS_HASH_ANNOTATION } from './marks.js';
import type { Settings } from './options.js';
import type { Pass } from './passes.js';
import { injectedTarget, type Target } from './target.js';

type Entry = NonNullable<Configuration['webhooks']>[number];

/** The two kinds have the same fields, as far as they matter here. */
type Stored = ValidatingWebhookConfiguration;
const KINDS = [
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
] as readonly Kind[] as readonly Kind<Stored>[];

/**
 * A configuration that is created whenever it is missing. If rxkube created it, its entries are brought up to date once,
 * at the start: in a rolling upgrade the replica that started last has its way, and the older ones do not answer.
 */
export function configurationTarget(cluster: Cluster, wanted: Configuration, settings: Settings): Target<Stored> {
  const kind = KINDS.find((each) => each.kind === wanted.kind)!;
  const name = wanted.metadata.name!;
  const entries: readonly Entry[] = wanted.webhooks ?? [];
  const injected = injectedTarget(cluster, kind, name, settings);
  const { label } = injected;
  const hash = createHash('sha256')
    .update(writeJson(entries, { sortKeys: true }))
    .digest('hex')
    .slice(0, 32);
  /** What the watch last showed. `retired` is gone because a later version has no hook of this type. */
  let watched: 'missing' | 'present' | 'emptied' | 'retired' = 'missing';
  let isStarting = true;

  function follow(latest: Stored | undefined): void {
    if (latest) watched = isOwn(latest) && !latest.webhooks?.length ? 'emptied' : 'present';
    else watched = watched === 'emptied' ? 'retired' : 'missing';
  }

  async function writeEntries(pass: Pass, stored: Stored | undefined, authorities: readonly Certificate[]) {
    // The older replicas may depend on any CA that an entry has now.
    const present = pemOf(stored ? bundlesIn(stored).flatMap(authoritiesIn) : []);
    const caBundle = bundleWith(Buffer.from(present).toString('base64'), authorities, pass.now()) || undefined;
    const webhooks = entries.map((entry) => ({ ...entry, clientConfig: { ...entry.clientConfig, caBundle } }));
    const metadata = { name, annotations: { [WEBHOOKS_HASH_ANNOTATION]: hash } };
    const options = { ...pass.request, fieldManager: SERVER_MANAGER };
    const written = stored
      ? await cluster.patch(
          kind,
          stored,
          { metadata: { ...metadata, resourceVersion: stored.metadata.resourceVersion }, webhooks },
          options,
        )
      : await cluster.create(kind, { metadata, webhooks }, options);
    pass.wrote(`${stored ? 'Updated' : 'Created'} ${label}`);
    return written;
  }

  return {
    ...injected,
    changes$: watchOne(cluster, kind, { name }).pipe(tap(follow)),
    mayBeMissing: () => watched === 'retired',
    async write(pass, stored, authorities) {
      if (!stored && !isStarting && watched !== 'missing') {
        // A read can find it gone before the watch has shown why. The watch's next event starts another pass.
        if (watched === 'retired') pass.warn(`Another version of the operator has removed ${label}`);
        return undefined;
      }
      const isOutdated = !stored || (isStarting && isOwn(stored) && hashOf(stored) !== hash);
      const current = isOutdated ? await writeEntries(pass, stored, authorities) : stored;
      isStarting = false;
      const called = new Set(current.webhooks?.map(addressOf));
      for (const entry of entries.filter((each) => !called.has(addressOf(each)))) {
        pass.warn(`The hook at ${addressOf(entry)} is never called, because ${label} has no entry for it`);
      }
      return isOutdated ? current : injected.write(pass, current, authorities);
    },
  };
}

/**
 * Gives a step that deletes rxkube's own configuration of each type of which there is no hook any more. Once it has
 * succeeded it does nothing, because a configuration that appears later is a newer version's.
 */
export function leftoverRemoval(cluster: Cluster, { name, configurations }: Settings): (pass: Pass) => Promise<void> {
  const unchecked = new Set(KINDS.filter(({ kind }) => !configurations.some((wanted) => wanted.kind === kind)));

  async function remove(pass: Pass, kind: Kind<Stored>): Promise<void> {
    const stored = await cluster
      .get(kind, { name }, { ...pass.request, keepManagedFields: true })
      .catch((error: unknown) => {
        // An operator need not have any verb on a kind that it does not use.
        if (!isForbidden(error)) throw error;
      });
    if (!stored || !isOwn(stored)) return;
    // Older replicas see it emptied first, and so know not to create it again.
    await cluster.edit(kind, stored, (draft) => delete draft.webhooks, {
      ...pass.request,
      fieldManager: SERVER_MANAGER,
    });
    await cluster.delete(kind, stored, pass.request);
    pass.wrote(`Deleted the ${kind.kind} ${name}, for which there is no hook any more`);
  }

  return async (pass) => {
    for (const kind of unchecked) {
      await pass.attempt(`Cannot remove the ${kind.kind} ${name}`, () =>
        remove(pass, kind).then(() => unchecked.delete(kind)),
      );
    }
  };
}

function hashOf({ metadata }: StoredConfiguration): string | undefined {
  return metadata.annotations?.[WEBHOOKS_HASH_ANNOTATION];
}

/** Whether rxkube created it, and nobody has since installed manifests over it with kubectl, Helm or a server-side apply. */
function isOwn(stored: Stored): boolean {
  const { annotations = {} } = stored.metadata;
  return (
    hashOf(stored) !== undefined &&
    !(
      'kubectl.kubernetes.io/last-applied-configuration' in annotations || 'meta.helm.sh/release-name' in annotations
    ) &&
    !otherManagersOf(stored, 'rules').some(({ operation }) => operation === 'Apply')
  );
}

function addressOf({ clientConfig: { url, service } }: Entry): string {
  return url ?? `https://${service?.name}.${service?.namespace}.svc:${service?.port ?? 443}${service?.path ?? ''}`;
}
