import { tap } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { watchOne } from '../../cluster/watch/watchOne.js';
import type { Configuration } from '../admission/configurations.js';
import { authoritiesIn, bundlesIn, bundleWith } from './bundles.js';
import { pemOf, type Certificate } from './certificates.js';
import { claimsOn } from './claims.js';
import { hasEntries } from './hasEntries.js';
import { SERVER_MANAGER, WEBHOOKS_HASH_ANNOTATION } from './marks.js';
import type { Settings } from './options.js';
import { hashOf, isOwn, KINDS, storedHashOf, takeoverMetadata, type Entry, type Stored } from './ownConfiguration.js';
import type { Pass } from './passes.js';
import { injectedTarget, type Target } from './target.js';

/**
 * A configuration that is created whenever it is missing. If rxkube created it, a replica writes its entries at the start,
 * and again when they are those of another version that has no replica left. An edit by hand lasts until then.
 */
export function configurationTarget(cluster: Cluster, wanted: Configuration, settings: Settings): Target<Stored> {
  const kind = KINDS.find((each) => each.kind === wanted.kind)!;
  const name = wanted.metadata.name!;
  const entries: readonly Entry[] = wanted.webhooks ?? [];
  const injected = injectedTarget(cluster, kind, name, settings);
  const { label } = injected;
  const hash = hashOf(entries);
  const claims = claimsOn(cluster, kind, name);
  /** What the watch last showed. `retired` is gone because another version has no hook of this type. */
  let watched: 'missing' | 'present' | 'emptied' | 'retired' = 'missing';
  let isStarting = true;

  function follow(latest: Stored | undefined): void {
    if (latest) watched = isEmptied(latest) ? 'emptied' : 'present';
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
      ? await cluster.patch(kind, stored, { metadata: takeoverMetadata(stored, hash), webhooks }, options)
      : await cluster.create(kind, { metadata, webhooks }, options);
    pass.wrote(`${stored ? 'Updated' : 'Created'} ${label}`);
    claims.reset();
    return written;
  }

  function warnOfUncalledHooks(pass: Pass, stored: Stored | undefined): void {
    if (!stored || isEmptied(stored)) return pass.warn(`Another version of the operator has removed ${label}`);
    const called = new Set(stored.webhooks?.map(addressOf));
    for (const entry of entries.filter((each) => !called.has(addressOf(each)))) {
      pass.warn(`The hook at ${addressOf(entry)} is never called, because ${label} has no entry for it`);
    }
  }

  async function write(pass: Pass, stored: Stored | undefined, authorities: readonly Certificate[]) {
    if (!stored) {
      if (isStarting || watched === 'missing') return writeEntries(pass, stored, authorities);
      if (watched !== 'present') warnOfUncalledHooks(pass, stored);
      // A read can find it gone before the watch has shown why. The watch's next event starts another pass.
      if (watched === 'retired') await claims.isAbandoned(pass, stored);
      return undefined;
    }
    if (!isOwn(stored)) {
      claims.reset();
      warnOfUncalledHooks(pass, stored);
      return injected.write(pass, stored, authorities);
    }
    if (storedHashOf(stored) !== hash) {
      if (isStarting) return writeEntries(pass, stored, authorities);
      warnOfUncalledHooks(pass, stored);
      const current = (await injected.write(pass, stored, authorities))!;
      return (await claims.isAbandoned(pass, current)) ? writeEntries(pass, current, authorities) : current;
    }
    claims.reset();
    if (!hasEntries(stored, entries)) {
      if (isStarting) return writeEntries(pass, stored, authorities);
      pass.warn(`Someone has edited the entries of ${label}; the next replica that starts will undo that`);
    }
    return injected.write(pass, await claims.answer(pass, stored), authorities);
  }

  return {
    ...injected,
    changes$: watchOne(cluster, kind, { name }).pipe(tap(follow)),
    mayBeMissing: () => watched === 'retired',
    async write(pass, stored, authorities) {
      const current = await write(pass, stored, authorities);
      isStarting = false;
      return current;
    },
  };
}

/** Whether a version with no hook of this type wrote it. That version deletes it next. */
function isEmptied(stored: Stored): boolean {
  return isOwn(stored) && storedHashOf(stored) === hashOf([]);
}

function addressOf({ clientConfig: { url, service } }: Entry): string {
  return url ?? `https://${service?.name}.${service?.namespace}.svc:${service?.port ?? 443}${service?.path ?? ''}`;
}
