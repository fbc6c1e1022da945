import { sep } from 'node:path';
import { isatty } from 'node:tty';
import type { Mapping } from './mapping.js';

/** A command that prints credentials: the `exec` of a kubeconfig's user. */
export interface ExecSettings {
  readonly apiVersion: string;
  /** An absolute path, or a bare name to look for in `PATH`. */
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly installHint?: string;
  readonly provideClusterInfo: boolean;
  /** Whether it may ask the user: its `interactiveMode` allows that, and standard input is a terminal. */
  readonly interactive: boolean;
}

const BETA = 'client.authentication.k8s.io/v1beta1';
const VERSIONS = ['client.authentication.k8s.io/v1', BETA];

/** Checks an `exec` entry. */
export function execSettingsOf(exec: Mapping): ExecSettings {
  const apiVersion = exec.text('apiVersion') ?? BETA;
  if (!VERSIONS.includes(apiVersion)) throw exec.error('apiVersion', `must be ${VERSIONS.join(' or ')}`);
  const mode = exec.text('interactiveMode');
  const interactive = mode !== 'Never' && isatty(0);
  if (mode === 'Always' && !interactive) {
    throw exec.error('interactiveMode', 'is Always, but standard input is not a terminal');
  }
  const command = exec.requiredText('command');
  const args = exec.texts('args');
  const env = exec.mappings('env').map((entry) => [entry.requiredText('name'), entry.text('value') ?? ''] as const);
  // `spawn` refuses a null character too, but its error quotes the argument, which may be secret.
  if ([command, ...args, ...env.flat()].some((text) => text.includes('\0'))) {
    throw exec.error('command', 'or its args or env hold a null character');
  }
  return {
    apiVersion,
    command: command.includes('/') || command.includes(sep) ? exec.resolve(command) : command,
    args,
    env: Object.fromEntries(env),
    installHint: exec.text('installHint'),
    provideClusterInfo: exec.flag('provideClusterInfo'),
    interactive,
  };
}
