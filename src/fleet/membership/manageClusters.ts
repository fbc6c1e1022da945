import { Observable, pipe, type OperatorFunction } from 'rxjs';
import type { Cluster } from '../../cluster/cluster.js';
import { Sequencer } from '../../rx/sequencer.js';
import { shareLatest } from '../../rx/shareLatest.js';
import type { MemberSource } from './memberSource.js';
import { Roster, type FleetSettings } from './roster.js';

/**
 * Keeps one open `Cluster` for each usable `MemberSource` of the latest list, and emits the clusters, sorted by name,
 * at first and whenever the members or their labels change. Of sources with one name, the first counts. Subscribers
 * share the clusters, which are closed after the last subscriber leaves or the stream of lists ends.
 */
export function manageClusters(settings: FleetSettings): OperatorFunction<readonly MemberSource[], readonly Cluster[]> {
  return pipe(
    (sources$: Observable<readonly MemberSource[]>) =>
      new Observable<readonly Cluster[]>((subscriber) => {
        const roster = new Roster(settings);
        subscriber.add(() => roster.close());
        new Sequencer().observe(sources$, subscriber, {
          next: (sources) => roster.update(sources, (clusters) => subscriber.next(clusters)),
          error: (error: unknown) => subscriber.error(error),
          complete: () => subscriber.complete(),
        });
      }),
    shareLatest(),
  );
}
