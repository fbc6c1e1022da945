import type { Pod } from '../../kinds/workloads.js';

/** What has become of a run. With `over`, there is nothing left to ask for; with `unknown`, the pod's status is silent. */
export type Life = 'running' | 'ended' | 'restarted' | 'over' | 'unknown';

/** The one run of a container whose log is followed. The server knows pods and containers by their names alone. */
export class FollowedRun {
  private uid: string | undefined;
  private restarts = 0;

  constructor(private readonly container: string | undefined) {}

  /** Takes the run that `pod` has now. */
  pin(pod: Pod | undefined): void {
    this.uid = pod?.metadata.uid;
    this.restarts = (pod && this.statusIn(pod)?.restartCount) ?? 0;
  }

  /** `lastLine` is the time of the latest line that was read. */
  lifeIn(pod: Pod | undefined, lastLine: number | undefined): Life {
    if (this.uid === undefined) this.pin(pod);
    if (!pod || pod.metadata.uid !== this.uid) return 'over';
    const { state, lastState, restartCount = 0 } = this.statusIn(pod) ?? {};
    // A status lags, so the first connection may have reached a later run than was pinned. A start has whole seconds.
    const startedAt = Date.parse((state?.running ?? state?.terminated)?.startedAt ?? '');
    if (lastLine !== undefined && lastLine >= startedAt + 1000) this.pin(pod);
    // The node serves the log of one earlier run.
    if (restartCount > this.restarts) return restartCount === this.restarts + 1 ? 'restarted' : 'over';

    // The status of a container can stay `running` in a pod that has failed, as when its node was lost.
    const phase = pod.status?.phase;
    if (phase === 'Succeeded' || phase === 'Failed') return 'ended';
    if (!state) return phase === 'Running' ? 'running' : 'unknown';
    return !state.running && (state.terminated || lastState?.terminated) ? 'ended' : 'running';
  }

  private statusIn({ spec, status = {} }: Pod): ContainerStatus | undefined {
    const name = this.container ?? spec?.containers?.[0]?.name;
    const { containerStatuses = [], initContainerStatuses = [], ephemeralContainerStatuses = [] } = status;
    return [...containerStatuses, ...initContainerStatuses, ...ephemeralContainerStatuses].find(
      (each) => each.name === name,
    );
  }
}

type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];
