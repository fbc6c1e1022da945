import { spawn } from 'node:child_process';
import { map, Observable, type SchedulerLike } from 'rxjs';
import type { ExecSettings } from '../../kubeconfig/execSettings.js';
import { bearer } from '../../kubeconfig/headerText.js';
import { pairProblem } from '../../kubeconfig/pem.js';
import type { ServerSettings } from '../../kubeconfig/serverSettings.js';
import { KubeConfigError } from '../../model/errors/errors.js';
import { isRecord } from '../../model/json.js';
import { scheduleAfter } from '../../rx/scheduling.js';
import { parseJson } from '../decode/parseJson.js';
import type { Credentials } from './credentials.js';
import type { Expiring } from './renewable.js';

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
const OUTPUT_LIMIT = 2 ** 20;

/**
 * Runs a credential plugin, and emits what it gave. Unsubscribing kills it. Its standard error is the process's own, as
 * with kubectl, and none of its output gets into an error.
 */
export function runExecPlugin(exec: ExecSettings, run: ExecRun): Observable<Expiring<Credentials>> {
  return outputOf(exec, run).pipe(map((output) => credentialsIn(output, exec)));
}

function outputOf(exec: ExecSettings, run: ExecRun): Observable<string> {
  return new Observable((subscriber) => {
    const fail = (problem: string) => subscriber.error(new Error(about(exec, problem)));
    const child = spawn(exec.command, exec.args, {
      env: { ...process.env, ...exec.env, KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(exec, run)) },
      stdio: ['ignore', 'pipe', 'inherit'],
      windowsHide: true,
    });
    // Node's error carries the arguments, which may be secret.
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const hint = exec.installHint ? `. ${exec.installHint}` : '';
      const problem = code === 'ENOENT' ? `was not found${hint}` : `could not be started (${code})`;
      if (run.hasWorked || (code !== 'ENOENT' && code !== 'EACCES')) fail(problem);
      else subscriber.error(new KubeConfigError(about(exec, problem)));
    });

    let output = '';
    // `stdout` is missing when `spawn` ran out of file descriptors.
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > OUTPUT_LIMIT) fail('printed more than 1 MiB');
    });
    child.on('close', (code, signal) => {
      if (code !== 0) return fail(`failed with ${signal ?? `exit code ${code}`}; its own message is on standard error`);
      subscriber.next(output);
      subscriber.complete();
    });

    subscriber.add(scheduleAfter(run.scheduler, TIME_LIMIT, () => fail(`gave no answer in ${TIME_LIMIT / 1000} s`)));
    return () => {
      if (child.pid !== undefined) child.kill('SIGKILL');
      // A process that the plugin started may hold the pipe open.
      child.stdout?.destroy();
    };
  });
}

function execInfo({ apiVersion, provideClusterInfo }: ExecSettings, { server, ca }: ExecRun): object {
  const cluster = {
    server: server.url.href.replace(/\/$/, ''),
    'tls-server-name': server.serverName,
    'insecure-skip-tls-verify': server.insecure || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': server.proxy?.href.replace(/\/$/, ''),
    'disable-compression': server.disableCompression || undefined,
    config: server.execConfig ?? null,
  };
  return { kind: 'ExecCredential', apiVersion, spec: { ...(provideClusterInfo && { cluster }), interactive: false } };
}

function credentialsIn(output: string, exec: ExecSettings): Expiring<Credentials> {
  const invalid = (problem: string) => new Error(about(exec, problem));
  const printed = parseJson(output.trim());
  if (!isRecord(printed) || !isRecord(printed.status)) throw invalid('printed no ExecCredential in JSON with a status');
  const { status } = printed;
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (name) => {
      const value = status[name] ?? '';
      if (typeof value !== 'string') throw invalid(`gave a status.${name} that is not text`);
      return value || undefined;
    },
  );
  if (!token && !cert) throw invalid('gave neither a token nor a client certificate');
  if (!cert !== !key) throw invalid('gave only one of a client certificate and its key');
  const expires = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expires)) throw invalid('gave a status.expirationTimestamp that is not a time');
  if (cert && key && pairProblem(cert, key)) throw invalid('gave a client certificate and key that cannot be used');
  try {
    return { value: { authorization: token && bearer(token, 'the token'), cert, key }, expires };
  } catch {
    throw invalid('gave a token that cannot be used');
  }
}

function about({ command }: ExecSettings, problem: string): string {
  return `The credential plugin ${command} ${problem}`;
}
