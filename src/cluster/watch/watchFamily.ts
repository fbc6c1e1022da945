import { Sequencer } from '../../rx/sequencer.js';
import { areChanging, type WatchedNamespaces } from './namespaces.js';
import { NamespaceWatch, type WatchSurroundings } from './namespaceWatch.js';
import { SharedWatch, type SharedWatchSettings } from './sharedWatch.js';
import type { WatchPlan } from './watchPlan.js';

/** What a family needs of the pool that holds it. */
export interface FamilyHolder extends WatchSurroundings, Pick<SharedWatchSettings, 'namespacesFrom'> {
  /** A part was made. The result is called when it stops. */
  onPart(part: NamespaceWatch): () => void;
}

/** The open watches that differ only in their namespaces. They share the connection and the objects of each namespace. */
export class WatchFamily {
  readonly watches = new Map<unknown, SharedWatch>();
  private readonly parts = new Map<string, NamespaceWatch>();
  private readonly queue = new Sequencer();

  constructor(
    readonly plan: WatchPlan,
    private readonly holder: FamilyHolder,
    private readonly onEmpty: () => void,
  ) {}

  /** The open watch of these namespaces, or a new one. */
  watchOf(namespaces: WatchedNamespaces): SharedWatch {
    const key = areChanging(namespaces) ? namespaces : namespaces.join('/');
    const watch =
      this.watches.get(key) ??
      new SharedWatch({
        namespaces,
        namespacesFrom: this.holder.namespacesFrom,
        queue: this.queue,
        partFor: (namespace) => this.parts.get(namespace) ?? this.addPart(namespace),
        onConnections: () => this.holder.onConnections(),
        onStop: () => {
          this.watches.delete(key);
          if (this.watches.size === 0) this.onEmpty();
        },
      });
    this.watches.set(key, watch);
    return watch;
  }

  private addPart(namespace: string): NamespaceWatch {
    const part = new NamespaceWatch(this.plan, namespace, this.queue, this.holder, () => {
      this.parts.delete(namespace);
      forget();
    });
    const forget = this.holder.onPart(part);
    this.parts.set(namespace, part);
    return part;
  }
}
