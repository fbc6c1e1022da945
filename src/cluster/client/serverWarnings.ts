import type { Logger } from '../../model/logger.js';
import { addressIn } from '../../model/paths.js';
import type { ClusterRequest } from '../../model/request.js';
import { withoutSecrets } from './redaction.js';

/** After this many distinct warnings the logger forgets them all, so that memory stays bounded. */
const WARNINGS_REMEMBERED = 1_000;

/** Hears one of the server's warnings about `request`. */
export type WarningListener = (request: ClusterRequest, text: string) => void;

/** Logs each distinct warning once. The server gives them for a field that it drops, and for a deprecated API. */
export function warningLogger(logger: Logger): WarningListener {
  const seen = new Set<string>();
  return (request, text) => {
    const kind = request.kind?.kind ?? addressIn(request.path)?.kind.plural;
    const { message } = withoutSecrets({ message: text }, request);
    const key = `${kind} ${message}`;
    if (seen.has(key)) return;
    if (seen.size >= WARNINGS_REMEMBERED) seen.clear();
    seen.add(key);
    logger.warn({ kind }, `the server warns: ${message}`);
  };
}
