import { messageOf } from './errors/errors.js';
import { describeObject, type KubeObject } from './object.js';

/** Where rxkube reports. It has pino's shape, so a pino logger fits as it is. An error is in the field `err`. */
export interface Logger {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** The default logger: warnings and errors go to the console, one line each. */
export const consoleLogger: Logger = {
  debug: () => undefined,
  info: () => undefined,
  warn: (fields, message) => console.warn(logLineOf(fields, message)),
  error: (fields, message) => console.error(logLineOf(fields, message)),
};

/** A logger that adds `fields` to all that goes to `logger`. */
export function withLogFields(logger: Logger, fields: object): Logger {
  return {
    debug: (more, message) => logger.debug({ ...fields, ...more }, message),
    info: (more, message) => logger.info({ ...fields, ...more }, message),
    warn: (more, message) => logger.warn({ ...fields, ...more }, message),
    error: (more, message) => logger.error({ ...fields, ...more }, message),
  };
}

/** Hears that a callback threw for one object. The stream goes on. */
export type ObjectErrorHandler<T = KubeObject> = (error: unknown, object: T) => void;

/** The default `onObjectError`. It names the object and never shows its content. */
export function logObjectError(logger: Logger, callback: string): ObjectErrorHandler {
  return (err, object) => logger.error({ err }, `${callback} threw for ${describeObject(object)}`);
}

function logLineOf(fields: object, message: string): string {
  const { err, ...rest } = fields as Record<string, unknown>;
  const pairs = Object.entries(rest)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}=${fieldText(value)}`);
  const text = err === undefined ? message : `${message}: ${messageOf(err)}`;
  // The server's message for apply conflicts has several lines, and a log collector would take each for a new entry.
  return `rxkube: ${text.replace(/[\r\n]+/g, ' ')}${pairs.join('')}`;
}

function fieldText(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return messageOf(value);
  }
}
