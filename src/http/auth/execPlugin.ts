import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { delimiter, isAbsolute, join } from 'node:path';
import { map, Observable, type SchedulerLike } from 'rxjs';
import type { ExecSettings } from '../../kubeconfig/execSettings.js';
import type { ServerSettings } from '../../kubeconfig/serverSettings.js';
import { KubeConfigError } from '../../model/errors/errors.js';
import type { Credentials } from './credentials.js';
import { credentialsIn, OUTPUT_LIMIT } from './execCredential.js';
import type { Expiring } from './renewable.js';
import { withinTime } from './renewal.js';

/** What a run of a plugin depends on, besides its own settings. */
export interface ExecRun {
  readonly server: ServerSettings;
  /** The server's certificate authority, in PEM. */
  readonly ca: string | undefined;
  /**
   * Whether the plugin has given credentials before. If so, a missing command is probably being upgraded, so the error
   * can be retried and is no `KubeConfigError`.
   */
  readonly hasWorked: boolean;
  readonly scheduler: SchedulerLike;
}

/** Shorter than a request's default timeout, so that a plugin that hangs gives an error that names the plugin. */
const TIME_LIMIT = 50_000;
/** For a plugin that may be waiting for a person. */
const INTERACTIVE_TIME_LIMIT = 300_000;

/**
 * Runs a credential plugin, and emits what it gave. Unsubscribing kills it, and so does the end of this process, which
 * it does not delay. Its standard error is the process's own, as with kubectl, and none of its output gets into an error.
 */
export function runExecPlugin(exec: ExecSettings, run: ExecRun): Observable<Expiring<Credentials>> {
  const failure = (problem: string) => new Error(about(exec, problem));
  const limit = exec.interactive ? INTERACTIVE_TIME_LIMIT : TIME_LIMIT;
  return withinTime(outputOf(exec, run), limit, run.scheduler, () =>
    failure(`gave no answer in ${limit / 1000} s`),
  ).pipe(map((output) => credentialsIn(output, failure)));
}

function outputOf(exec: ExecSettings, run: ExecRun): Observable<Buffer> {
  return new Observable((subscriber) => {
    const fail = (problem: string) => subscriber.error(new Error(about(exec, problem)));
    const child = spawn(commandOf(exec), exec.args, {
      env: { ...process.env, ...exec.env, KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(exec, run)) },
      stdio: [exec.interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      windowsHide: true,
    });
    // Node's error carries the arguments, which may be secret.
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const hint = exec.installHint ? `. ${exec.installHint}` : '';
      const problem = code === 'ENOENT' ? `was not found${hint}` : `could not be started (${code})`;
      if (run.hasWorked || (code !== 'ENOENT' && code !== 'EACCES')) fail(problem);
      else subscriber.error(new KubeConfigError(about(exec, problem)));
    });

    const chunks: Buffer[] = [];
    let size = 0;
    // `stdout` is missing when `spawn` ran out of file descriptors.
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((size += chunk.length) > OUTPUT_LIMIT) fail('printed more than 1 MiB');
    });
    child.on('close', (code, signal) => {
      if (code !== 0) return fail(`failed with ${signal ?? `exit code ${code}`}; its own message is on standard error`);
      subscriber.next(Buffer.concat(chunks));
      subscriber.complete();
    });
    return inBackground(child);
  });
}

// They share one listener, because Node warns of more than ten, and a fleet runs a plugin for each cluster.
const running = new Set<() => void>();
const killAll = () => running.forEach((kill) => kill());

/** Lets this process exit while `child` runs, and kills `child` then. The result kills it now. */
function inBackground(child: ChildProcess): () => void {
  function kill(): void {
    if (child.pid !== undefined) child.kill('SIGKILL');
    // A process that the plugin started may hold the pipe open.
    child.stdout?.destroy();
    running.delete(kill);
    if (running.size === 0) process.off('exit', killAll);
  }
  child.unref();
  (child.stdout as Socket | null)?.unref();
  if (running.size === 0) process.on('exit', killAll);
  running.add(kill);
  return kill;
}

// kubectl looks for a bare command in its own `PATH`. Node looks in the one that the plugin is given.
function commandOf({ command, env }: ExecSettings): string {
  if (env.PATH === undefined || isAbsolute(command)) return command;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, command)).find((path) => existsSync(path)) ?? command;
}

function execInfo({ apiVersion, provideClusterInfo, interactive }: ExecSettings, { server, ca }: ExecRun): object {
  const cluster = {
    server: server.url.href.replace(/\/$/, ''),
    'tls-server-name': server.serverName,
    'insecure-skip-tls-verify': server.insecure || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': server.proxy?.href.replace(/\/$/, ''),
    'disable-compression': server.disableCompression || undefined,
    config: server.execConfig ?? null,
  };
  return { kind: 'ExecCredential', apiVersion, spec: { ...(provideClusterInfo && { cluster }), interactive } };
}

function about({ command }: ExecSettings, problem: string): string {
  return `The credential plugin ${command} ${problem}`;
}
