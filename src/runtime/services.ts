import { defer, EMPTY, ignoreElements, ReplaySubject, tap, type Observable } from 'rxjs';
import { anObservable } from '../model/options.js';
import type { Readiness } from './probes/readiness.js';

/** The option `services` of `run`, from its start to its graceful stop. */
export class Services {
  private readonly stop$ = new ReplaySubject<void>(1);
  private readonly ended$ = new ReplaySubject<never>();
  private readonly source$: Observable<unknown>;
  private state: 'starting' | 'ready' | 'ended' = 'starting';

  constructor(services: (until: Observable<void>) => Observable<unknown>) {
    this.source$ = services(this.stop$.asObservable());
    anObservable(this.source$, 'run: the result of option "services"');
  }

  /** Runs them while it is subscribed. */
  run(monitor: ((event: unknown) => void) | undefined): Observable<never> {
    return this.source$.pipe(
      tap({
        next: (event) => {
          this.state = 'ready';
          monitor?.(event);
        },
        complete: () => {
          this.state = 'ended';
          this.ended$.complete();
        },
      }),
      ignoreElements(),
    );
  }

  /**
   * A Service routes only to pods that are ready, and the watches may need a conversion from this very process. So neither
   * they nor the Lease count.
   */
  readiness(): Readiness {
    const problems = { starting: ['services: not ready yet'], ready: [], ended: ['services: they have ended'] }[
      this.state
    ];
    return { ready: problems.length === 0, problems };
  }

  /** Asks them to stop, and completes when they have. Services that do not listen to their `until` are not waited for. */
  stop(): Observable<never> {
    return defer(() => {
      const isHeeded = this.stop$.observed;
      this.stop$.next();
      this.stop$.complete();
      return isHeeded ? this.ended$ : EMPTY;
    });
  }
}
