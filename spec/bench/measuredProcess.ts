import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { builtEntry } from './builtPackage.js';

/** Sends a command, if one is given, and resolves to the process's next message. */
export type Ask = (command?: [string, unknown?]) => Promise<any>;

const STEP_LIMIT = 600_000;

/** Runs `script` in a plain Node process that can import the built package, lends it to `use` once loaded, and ends it. */
export async function withProcess<T>(
  script: URL,
  args: readonly string[],
  kubeConfig: string,
  use: (ask: Ask) => Promise<T>,
): Promise<T> {
  const entry = builtEntry();
  // The script would take a relative path from its own folder, or for a package's name.
  const entryUrl = entry.startsWith('file:') ? entry : pathToFileURL(entry).href;
  const child = fork(fileURLToPath(script), args, {
    execArgv: ['--expose-gc'],
    env: { ...process.env, KUBECONFIG: kubeConfig, RXKUBE_ENTRY: entryUrl },
  });
  const exited = once(child, 'exit');

  const ask: Ask = async (command) => {
    if (command) child.send(command);
    const died = exited.then(([code, signal]) => Promise.reject(new Error(`${args[0]} ended with ${signal ?? code}`)));
    return (await Promise.race([once(child, 'message', { signal: AbortSignal.timeout(STEP_LIMIT) }), died]))[0];
  };

  try {
    await ask();
    return await use(ask);
  } finally {
    child.kill();
    await exited;
  }
}
