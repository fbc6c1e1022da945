import { assign, type ServerObject } from '../document.js';
import { deletion, type Client, type Controller } from './controller.js';

/** Empties a namespace that is being deleted, and lets it go when nothing is left. */
export function namespaceController(client: Client): Controller {
  const { storage, deletedNamespaces } = client;
  const contentOf = (name: string): ServerObject[] =>
    storage
      .names()
      .flatMap((collection) => storage.list(collection).filter(({ metadata }) => metadata.namespace === name));

  function finalize(name: string): void {
    const namespace = storage.get('Namespace', { name });
    if (!namespace?.metadata.deletionTimestamp || !namespace.spec.finalizers?.includes('kubernetes')) return;
    if (contentOf(name).length > 0) return;
    const finalizers = (namespace.spec.finalizers as string[]).filter((finalizer) => finalizer !== 'kubernetes');
    const spec = {};
    assign(spec, 'finalizers', finalizers.length > 0 ? finalizers : undefined);
    if (finalizers.length > 0 || namespace.metadata.finalizers) storage.put('Namespace', { ...namespace, spec });
    else storage.remove('Namespace', { name });
  }

  return ({ collection, before, after }) => {
    const { name, namespace } = (after ?? before)!.metadata;
    if (namespace && !after) finalize(namespace);
    if (collection !== 'Namespace') return;
    if (!after) deletedNamespaces.add(name);
    else if (after.metadata.deletionTimestamp && !before?.metadata.deletionTimestamp) {
      for (const object of contentOf(name)) client.send(object, () => deletion('Background'));
      finalize(name);
    }
  };
}
