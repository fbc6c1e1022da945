import type { SchedulerLike } from 'rxjs';
import type { Logger } from '../model/logger.js';
import { RecentMap } from '../model/recentMap.js';
import { clusterPart } from './parts.js';

/** Logs a warning, unless it has logged the same message before. It is for a fault that every run would find again. */
export type WarnOnce = (fields: object, message: string) => void;

const WARNINGS_REMEMBERED = 10_000;

/** A {@link WarnOnce} that writes to `logger`. */
export function warnOnceTo(logger: Logger, clock: SchedulerLike): WarnOnce {
  const logged = new RecentMap<true>(WARNINGS_REMEMBERED, { maxIdle: 3_600_000, clock });
  return (fields, message) => {
    if (logged.get(message)) return;
    logged.set(message, true);
    logger.warn(fields, message);
  };
}

export const warnOncePart = clusterPart<WarnOnce>('warnOnce');
export const warnOnceOf = warnOncePart.of;
