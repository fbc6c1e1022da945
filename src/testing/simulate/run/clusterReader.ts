import type { RawObject, RawPage } from '../../../cluster/client/replies.js';
import { normalized } from '../../../cluster/objects/wireObject.js';
import { addressed } from '../../../cluster/requests/address.js';
import type { Status } from '../../../model/errors/apiError.js';
import { deepFreeze } from '../../../model/json.js';
import { checkKind, type Kind } from '../../../model/kind.js';
import type { KubeObject } from '../../../model/object.js';
import { aName, checkOptions } from '../../../model/options.js';
import { refOf } from '../../../model/ref.js';
import { aSelector, selectorText } from '../../../model/selectors/labelSelector.js';
import type { MemoryServer } from '../../memory/memoryServer.js';
import type { RoutedRequest } from '../../memory/routing.js';
import type { ClusterState } from '../simulationOptions.js';

/** Reads one cluster for the user's checks. */
export class ClusterReader {
  readonly state: ClusterState = {
    get: (kind, ref) => {
      checkKind('A simulated cluster', kind);
      const { name, namespace } = refOf(ref);
      return this.read(kind, 'get', addressed({ verb: 'get', kind, name, namespace }))[0];
    },
    list: (kind, options) => {
      checkKind('A simulated cluster', kind);
      checkOptions('list', options, { namespace: aName, labelSelector: aSelector });
      const { namespace, labelSelector } = options ?? {};
      return this.read(kind, 'list', { namespace, query: { labelSelector: selectorText(labelSelector ?? '') } });
    },
  };

  /** By kind and then by request, until an object of the kind changes: `always` reads after every write. */
  private readonly answers = new Map<string, Map<string, readonly KubeObject[]>>();

  constructor(private readonly server: MemoryServer) {}

  /** Takes note that an object of this kind has changed. */
  forget(kind: string): void {
    this.answers.delete(kind);
  }

  private read<T extends KubeObject>(
    kind: Kind<T>,
    verb: 'get' | 'list',
    { namespace, name, query }: Pick<RoutedRequest, 'namespace' | 'name' | 'query'>,
  ): readonly T[] {
    const known = this.answers.get(kind.kind) ?? new Map<string, readonly KubeObject[]>();
    this.answers.set(kind.kind, known);
    const key = JSON.stringify([kind.apiVersion, namespace, name, query?.labelSelector]);
    if (!known.has(key)) known.set(key, this.ask({ verb, kind, namespace, name, query, dropManagedFields: true }));
    return known.get(key) as readonly T[];
  }

  private ask(request: RoutedRequest): readonly KubeObject[] {
    const { code, body } = this.server.read(request);
    if (code >= 500) throw new Error(`${request.kind.plural} cannot be read: ${(body as Status).message}`);
    // A kind that is not served has no objects.
    const found = code >= 400 ? [] : request.verb === 'get' ? [body as RawObject] : (body as RawPage).items!;
    return deepFreeze(found.map((object) => normalized(object, request)));
  }
}
