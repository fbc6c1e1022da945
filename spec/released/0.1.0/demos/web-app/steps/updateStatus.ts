import { OwnershipError, workloadsAvailable, type ControllerContext, type StatusUpdate } from 'rxkube';
import { Blocked } from '../blocked.js';
import { ROLE_LABEL } from '../children/names.js';
import { urlOf } from '../children/service.js';
import type { WebApp } from '../kinds.js';
import type { AppChildren } from './apply.js';

/** A long spec can have a long list of faults, and the server refuses a condition that is too long. */
const LONGEST_MESSAGE = 1_000;

/** Step 5: the status, from the children as the server has them. */
export function statusOf({ services, statefulSets, deployments }: AppChildren): StatusUpdate<WebApp> {
  return {
    urls: services.filter(({ metadata }) => metadata.labels?.[ROLE_LABEL] === 'web').map(urlOf),
    conditions: [
      { type: 'Reconciled', status: 'True', reason: 'Applied', message: 'The children match the spec' },
      workloadsAvailable([...statefulSets, ...deployments]),
    ],
  };
}

/** Shows why a step failed, as a condition and an Event. The children stay as they are. */
export async function reportFailure(
  error: unknown,
  app: WebApp,
  { record, setConditions }: Pick<ControllerContext<WebApp>, 'record' | 'setConditions'>,
): Promise<void> {
  const reason = reasonOf(error);
  const message = (error instanceof Error ? error.message : String(error)).slice(0, LONGEST_MESSAGE);

  // Only news is an Event. It goes first: after a crash between the two writes it is repeated, and not lost.
  const shown = app.status?.conditions?.find(({ type }) => type === 'Reconciled');
  if (shown?.message !== message) await record({ type: 'Warning', reason, message });

  await setConditions([
    { type: 'Reconciled', status: 'False', reason, message },
    // No run gets as far as the workloads now, so what this condition said before would go stale.
    { type: 'Available', status: 'Unknown', reason: 'NotReconciled', message: 'See the condition Reconciled' },
  ]);
}

function reasonOf(error: unknown): string {
  if (error instanceof Blocked) return error.reason;
  return error instanceof OwnershipError ? 'NameTaken' : 'ApplyFailed';
}
