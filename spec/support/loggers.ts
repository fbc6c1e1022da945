import { messageOf } from '../../src/model/errors/errors.js';

type Level = 'debug' | 'info' | 'warn' | 'error';

export const silentLogger = { debug() {}, info() {}, warn() {}, error() {} };

/** A logger that keeps what is logged at `levels`. */
export function recordingLogger(levels: Level[] = ['warn', 'error']) {
  /** Each as `{ level, message, ...fields }`. */
  const entries: any[] = [];
  /** Each as its message, and its error's: `Cannot release the Lease: timed out`. */
  const lines: string[] = [];
  const lineOf = ({ message, err }: any) => (err === undefined ? message : `${message}: ${messageOf(err)}`);
  const at = (level: Level) => (fields: object, message: string) => {
    if (!levels.includes(level)) return;
    entries.push({ level, message, ...fields });
    lines.push(lineOf(entries.at(-1)));
  };
  return {
    entries,
    lines,
    /** The lines with their levels: `warn: Cannot release the Lease: timed out`. */
    complaints: () => entries.map((entry) => `${entry.level}: ${lineOf(entry)}`),
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
  };
}
