import type { Logger } from 'rxkube';

function writer(level: keyof Logger) {
  return ({ err, ...fields }: { err?: unknown }, msg: string): void => {
    const error = err instanceof Error ? err.message : err;
    console.log(JSON.stringify({ time: new Date().toISOString(), level, msg, ...fields, error }));
  };
}

/** One line of JSON for each entry. It stands in for a logging library: `pino()` fits in its place. */
export const jsonLogger: Logger = {
  debug: () => undefined,
  info: writer('info'),
  warn: writer('warn'),
  error: writer('error'),
};
