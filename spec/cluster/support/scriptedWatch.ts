import { map } from 'rxjs';
import { telemetryOf } from '../../../src/cluster/telemetry.js';
import { brief } from '../../support/objects.js';
import { record } from '../../support/observables.js';
import { scriptedCluster, Thing, type Call } from './scriptedCluster.js';

/** A watch of Things on a `scriptedCluster`, and what it has done so far. */
export function watching(options = {}, answer?: (call: Call) => void) {
  const server = scriptedCluster(answer);
  const restarts = record(telemetryOf(server.cluster).restarts$.pipe(map(({ reason }) => reason))).values;
  const events = record(server.cluster.watch(Thing, options).pipe(map(brief)));
  const states = record(server.cluster.connections$.pipe(map(([connection]) => connection?.state))).values;
  const timesOf = (verb: string) => server.calls.filter(({ request }) => request.verb === verb).map(({ at }) => at);
  return { ...server, events, restarts, states, timesOf, steps: () => server.calls.map(stepOf).join(' ') };
}

/** What a request is for: `watch`, `probe`, `list`, `page` for a later one, `whole` for a list with no pages, or `get`. */
export function stepOf({ request: { verb, query } }: Call): string {
  if (verb !== 'list') return verb;
  if (query.continue) return 'page';
  return query.limit === '1' ? 'probe' : query.limit ? 'list' : 'whole';
}

/** A server whose lists are empty, and whose watches get this. */
export const onWatch = (answer: (call: Call) => void) => (call: Call) =>
  call.request.verb === 'list' ? call.page([]) : answer(call);

/** An error as Node's sockets give it. */
export const broken = (code = 'ECONNRESET') => Object.assign(new Error('the connection broke'), { code });
