import type { KubeObject } from '../../model/object.js';
import type { Ref } from '../../model/ref.js';

/** Objects by namespace and name. The keys are the objects' own strings, so none is built for a lookup or held beside them. */
export class ObjectMap {
  private readonly namespaces = new Map<string, Map<string, KubeObject>>();
  size = 0;

  get({ namespace, name }: Ref): KubeObject | undefined {
    return this.namespaces.get(namespace ?? '')?.get(name);
  }

  set(object: KubeObject): void {
    const namespace = object.metadata.namespace ?? '';
    let names = this.namespaces.get(namespace);
    if (!names) this.namespaces.set(namespace, (names = new Map<string, KubeObject>()));
    this.size -= names.size;
    this.size += names.set(object.metadata.name, object).size;
  }

  delete({ namespace, name }: Ref): void {
    const names = this.namespaces.get(namespace ?? '');
    if (!names?.delete(name)) return;
    this.size--;
    if (names.size === 0) this.namespaces.delete(namespace ?? '');
  }

  /** By namespace, and in each in the order in which they were first set. */
  values(): KubeObject[] {
    const objects: KubeObject[] = [];
    for (const names of this.namespaces.values()) for (const object of names.values()) objects.push(object);
    return objects;
  }
}
