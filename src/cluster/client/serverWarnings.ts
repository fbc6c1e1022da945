import type { SchedulerLike } from 'rxjs';
import type { Logger } from '../../model/logger.js';
import { addressIn } from '../../model/paths.js';
import { RecentMap } from '../../model/recentMap.js';
import type { ClusterRequest } from '../../model/request.js';
import { withoutSecrets } from './redaction.js';

/** The logger remembers this many distinct warnings, and all others that it has heard within `WARNING_IDLE` ms. */
const WARNINGS_REMEMBERED = 1_000;
const WARNING_IDLE = 3_600_000;

/** Hears one of the server's warnings about `request`. */
export type WarningListener = (request: ClusterRequest, text: string) => void;

/** Logs each distinct warning once. The server gives them for a field that it drops, and for a deprecated API. */
export function warningLogger(logger: Logger, clock: SchedulerLike): WarningListener {
  const seen = new RecentMap<true>(WARNINGS_REMEMBERED, { maxIdle: WARNING_IDLE, clock });
  return (request, text) => {
    const kind = request.kind?.kind ?? addressIn(request.path)?.kind.plural;
    const { message } = withoutSecrets({ message: text }, request);
    const key = `${kind} ${message}`;
    if (seen.get(key)) return;
    seen.set(key, true);
    logger.warn({ kind }, `the server warns: ${message}`);
  };
}
