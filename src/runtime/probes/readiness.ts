import { take } from 'rxjs';
import type { Cluster, Connection } from '../../cluster/cluster.js';
import { healthOf } from '../../cluster/health.js';
import { watchStateOf } from '../../cluster/watchState.js';
import { ApiError } from '../../model/errors/apiError.js';
import { groupKindOf } from '../../model/kind.js';
import type { LeaderState } from '../leader/leaderOptions.js';

/** What readiness depends on. */
export interface ProcessState {
  readonly stopping: boolean;
  /** When there are services, they alone decide, and the other problems are only shown. */
  readonly services?: Readiness;
  /** Absent without leader election. */
  readonly election: LeaderState | undefined;
  /** The clusters that the process cannot do without. */
  readonly clusters: readonly Cluster[];
  /** The members of each fleet; `undefined` until it has emitted. */
  readonly fleets: readonly (readonly Cluster[] | undefined)[];
}

export interface Readiness {
  readonly ready: boolean;
  /** One line for each thing that is amiss. A ready process can have some, such as a fleet's failing members. */
  readonly problems: readonly string[];
}

/**
 * A process is ready when it is not stopping, can read its Lease, and its clusters are sound: each open watch is live,
 * and no pipeline is failing. Of a fleet one sound member is enough: a dead spoke must not hold up the rollout of the
 * operator that serves the rest. So is one live namespace, of those that a watch takes from an Observable.
 */
export function readinessOf({ stopping, services, election, clusters, fleets }: ProcessState): Readiness {
  if (stopping) return { ready: false, problems: ['shutting down'] };
  const parts = [
    readyUnless(electionProblems(election)),
    ...clusters.map(clusterReadiness),
    ...fleets.map(fleetReadiness),
  ];
  const problems = [services ?? [], parts].flat().flatMap((part) => part.problems);
  return { ready: services?.ready ?? parts.every(({ ready }) => ready), problems };
}

function readyUnless(problems: readonly string[]): Readiness {
  return { ready: problems.length === 0, problems };
}

function fleetReadiness(members: readonly Cluster[] | undefined): Readiness {
  if (!members) return readyUnless(['fleet: its clusters are not known yet']);
  const parts = members.map(clusterReadiness);
  return {
    ready: parts.length === 0 || parts.some(({ ready }) => ready),
    problems: parts.flatMap(({ problems }) => problems),
  };
}

function electionProblems(state: LeaderState | undefined): string[] {
  if (state?.type === 'starting') return ['leader election: the Lease has not been read yet'];
  return state?.type === 'retrying' ? [`leader election: retrying after ${codeOf(state.error)}`] : [];
}

function clusterReadiness(cluster: Cluster): Readiness {
  let connections: readonly Connection[] = [];
  cluster.connections$.pipe(take(1)).subscribe((current) => (connections = current));
  const failing = healthOf(cluster).problems(connections.length > 0);
  const dispensable = watchStateOf(cluster).dispensableConnections();
  return {
    ready: failing.length === 0 && connections.every((each) => each.state === 'live' || dispensable.has(each)),
    problems: [...failing, ...watchProblems(connections)].map(
      (problem) => `cluster ${JSON.stringify(cluster.name)}: ${problem}`,
    ),
  };
}

function watchProblems(connections: readonly Connection[]): string[] {
  return connections.flatMap((connection) => {
    if (connection.state === 'live') return [];
    const where = connection.namespace ? ` in namespace ${connection.namespace}` : '';
    const state = connection.state === 'syncing' ? 'syncing' : `retrying after ${codeOf(connection.error)}`;
    return [`watch of ${groupKindOf(connection.kind)}${where}: ${state}`];
  });
}

// Anyone who can reach the port can read `/readyz`, so it shows only an error's code. The message may quote a server, a
// proxy or a credential plugin, and stays in the log.
function codeOf(error: unknown): string {
  if (error instanceof ApiError) return `${error.code} ${wordOf(error.reason) ?? 'from the API server'}`;
  return wordOf((error as { code?: unknown } | null | undefined)?.code) ?? 'an error';
}

function wordOf(value: unknown): string | undefined {
  return typeof value === 'string' && /^[A-Za-z_]{1,40}$/.test(value) ? value : undefined;
}
