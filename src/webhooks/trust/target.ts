import type { Observable } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { watchOne } from '../../cluster/watch/watchOne.js';
import { CustomResourceDefinition } from '../../kinds/index.js';
import type { Kind } from '../../model/kind.js';
import { bundleWith, clientConfigsIn, hasForeignBundle, injectorAnnotationOf, type Holder } from './bundles.js';
import type { Certificate } from './certificates.js';
import { INJECTOR_MANAGER } from './marks.js';
import type { Settings } from './options.js';
import type { Pass } from './passes.js';
import type { LastRead } from './sightings.js';

/** An object that must hold the CAs: a webhook configuration or a CRD. */
export interface Target<T extends Holder = Holder> {
  /** Its kind and name. */
  readonly label: string;
  readonly changes$: Observable<unknown>;
  read(pass: Pass): Promise<T | undefined>;
  /** Whether the API server can be said to trust the server while the object does not exist. */
  mayBeMissing(): boolean;
  /** Writes what `stored` lacks, if anything, and gives the object as it then is. */
  write(pass: Pass, stored: T | undefined, authorities: readonly Certificate[]): Promise<T | undefined>;
}

export function lastReadOf(target: Target, stored: Holder | undefined): LastRead {
  return stored ?? (target.mayBeMissing() ? undefined : 'unknown');
}

/** An object that someone else installs, and that only gets its bundles. */
export function injectedTarget<T extends Holder>(
  cluster: Cluster,
  kind: Kind<T>,
  name: string,
  settings: Settings,
): Target<T> {
  const label = `the ${kind.kind} ${name}`;
  return {
    label,
    changes$: watchOne(cluster, kind, { name }),
    read: (pass) => cluster.get(kind, { name }, { ...pass.request, keepManagedFields: true }),
    mayBeMissing: () => true,
    async write(pass, stored, authorities) {
      if (!stored) return undefined;
      const annotation = injectorAnnotationOf(stored);
      if (annotation && settings.certDir === undefined) {
        pass.warn(`The caBundle of ${label} is left to another injector; remove ${annotation}, or set "certDir"`);
      }
      if (annotation || (settings.certDir !== undefined && hasForeignBundle(stored))) return stored;
      // The edit fails if the object has changed since it was read, so it never brings back an entry or a conversion
      // that was removed, nor drops a CA that was added. An apply would also own each entry's name, and so keep the
      // installer from removing the entry.
      const edited = await cluster.edit<T>(
        kind,
        stored as never,
        (draft) => {
          for (const config of clientConfigsIn(draft as Holder)) {
            const bundle = bundleWith(config.caBundle ?? '', authorities, pass.now());
            if (bundle) config.caBundle = bundle;
          }
        },
        { ...pass.request, fieldManager: INJECTOR_MANAGER, keepManagedFields: true },
      );
      if (edited !== stored) pass.wrote(`Injected the CA into ${label}`);
      return edited;
    },
  };
}

/** A CRD whose conversion is served. It may come later, and may have no conversion webhook. */
export function definitionTarget(cluster: Cluster, name: string, settings: Settings): Target<CustomResourceDefinition> {
  const injected = injectedTarget(cluster, CustomResourceDefinition, name, settings);

  // While another field manager owns the bundle, the server refuses an apply that removes the conversion. This write
  // leaves the spec as it is, so it ends no watch.
  function disown(pass: Pass, stored: CustomResourceDefinition): Promise<unknown> {
    const { managedFields = [], resourceVersion } = stored.metadata;
    const others = managedFields.filter(({ manager }) => manager !== INJECTOR_MANAGER);
    // The server takes an empty list to mean "no change".
    if (others.length === managedFields.length || others.length === 0) return Promise.resolve();
    const metadata = { resourceVersion, managedFields: others };
    return cluster.patch(CustomResourceDefinition, stored, { metadata }, pass.request);
  }

  return {
    ...injected,
    async write(pass, stored, authorities) {
      const current = await injected.write(pass, stored, authorities);
      if (current) await pass.attempt(`Cannot write ${injected.label}`, () => disown(pass, current));
      return current;
    },
  };
}
