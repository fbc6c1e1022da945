import { strict as assert } from 'node:assert';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfigMap, Namespace } from '../../../src/kinds/index.js';
import type { ControlPlane } from '../../../src/testing/controlPlane/index.js';
import { eventually } from '../../support/eventually.js';
import { bundled } from './bundled.js';

/** The beginning or end of a run, in the order in which the processes appended them. */
export interface JournalEntry {
  readonly identity: string;
  readonly event: 'begin' | 'end';
  /** By `Date.now()`. */
  readonly at: number;
}

export type OperatorGroup = Awaited<ReturnType<typeof operatorGroup>>;

let bundle: string | undefined;

/** A fresh namespace with work in it, and a way to start operator processes that share that work and one journal. */
export async function operatorGroup(plane: Pick<ControlPlane, 'cluster' | 'kubeConfig'>) {
  const namespace = (await plane.cluster.create(Namespace, { metadata: { generateName: 'test-' } })).metadata.name;
  await plane.cluster.create(ConfigMap, { metadata: { namespace, name: 'work' } });

  const children: ChildProcess[] = [];
  const folder = mkdtempSync(join(tmpdir(), 'rxkube-operators-'));
  const [program, journalPath] = [join(folder, 'operator.mjs'), join(folder, 'journal')];
  writeFileSync(program, (bundle ??= bundled(new URL('operatorProgram.ts', import.meta.url))));
  writeFileSync(journalPath, '');

  const journal = (): JournalEntry[] =>
    readFileSync(journalPath, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  /** Resolves once the process serves its probes. `options` are those of operatorProgram.ts. */
  async function start(identity: string, options: object = {}) {
    const settings = { identity, namespace, journal: journalPath, kubeConfig: plane.kubeConfig, ...options };
    const child = spawn(process.execPath, [program, JSON.stringify(settings)]);
    children.push(child);
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
    const [port] = await Promise.race([
      once(child.stdout, 'data'),
      exited.then(() => Promise.reject(new Error(`${identity} did not start: ${log}`))),
    ]);
    const get = async (path: string) => {
      const response = await fetch(`http://127.0.0.1:${parseInt(port)}${path}`);
      return { code: response.status, body: await response.text() };
    };
    const firstRun = () => journal().find((entry) => entry.identity === identity);
    return {
      identity,
      /** The exit code, or the signal that ended it. */
      exited,
      get,
      log: () => log,
      /** Sends a signal, and gives the time. */
      signal: (name: NodeJS.Signals) => (child.kill(name), Date.now()),
      ready: () => eventually(async () => assert.deepEqual(await get('/readyz'), { code: 200, body: 'ok\n' })),
      /** Waits for its first run, and gives the time when that began. */
      working: () => eventually(() => firstRun()?.at ?? false) as Promise<number>,
    };
  }

  /** Kills the processes that are left. */
  async function stop(): Promise<void> {
    const alive = children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(alive.map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
    rmSync(folder, { recursive: true, force: true });
  }

  return { namespace, journal, start, stop };
}
