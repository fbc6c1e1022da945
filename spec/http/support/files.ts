import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';

export interface Folder {
  path(name?: string): string;
  /** Writes text or bytes as they are and anything else as JSON, and gives the path. */
  write(name: string, content: string | Uint8Array | object, mode?: number): string;
}

/** An empty folder for each test. */
export function useFolder(): Folder {
  let root: string;
  beforeEach(() => void (root = realpathSync(mkdtempSync(join(tmpdir(), 'rxkube-http-')))));
  afterEach(() => rmSync(root, { recursive: true, force: true }));
  const path = (name = '') => join(root, name);
  return {
    path,
    write(name, content, mode) {
      mkdirSync(dirname(path(name)), { recursive: true });
      const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
      writeFileSync(path(name), isRaw ? (content as string) : JSON.stringify(content), { mode });
      return path(name);
    },
  };
}

/** A kubeconfig whose one context, cluster and user are all called `name`. */
export function configOf(cluster: object, user: object = {}, context: object = {}, name = 'main') {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
  };
}

const PLUGIN = `#!${process.execPath}
const fs = require('node:fs');
const run = { pid: process.pid, args: process.argv.slice(2), info: JSON.parse(process.env.KUBERNETES_EXEC_INFO), greeting: process.env.GREETING };
const { status, print, exitCode, hang, waitFor } = JSON.parse(fs.readFileSync(__filename + '.json', 'utf8'));
fs.appendFileSync(__filename + '.runs', JSON.stringify(run) + '\\n');
while (waitFor && !fs.existsSync(waitFor)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
process.stdout.write(print ?? JSON.stringify({ apiVersion: run.info.apiVersion, kind: 'ExecCredential', status }));
process.exitCode = exitCode;
if (hang) setInterval(() => {}, 1000);
`;

/** Installs a credential plugin at `name`, which records its runs and does what `will` last said. */
export function pluginIn(folder: Folder, name = 'plugin.cjs') {
  const command = folder.write(name, PLUGIN, 0o755);
  const runs = folder.write(`${name}.runs`, '');
  return {
    exec: { apiVersion: 'client.authentication.k8s.io/v1', interactiveMode: 'Never', command },
    will: (what: { status?: object; print?: string; exitCode?: number; hang?: boolean; waitFor?: string }) =>
      void folder.write(`${name}.json`, what),
    runs: () =>
      readFileSync(runs, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}
