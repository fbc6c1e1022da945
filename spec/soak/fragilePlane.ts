import type { ChildProcess } from 'node:child_process';
import { cp, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { probe } from '../../src/testing/controlPlane/probe.js';
import { startIn } from '../../src/testing/controlPlane/startControlPlane.js';
import { createWorkspace, kill, type Workspace } from '../../src/testing/controlPlane/workspace.js';
import { eventually } from '../support/eventually.js';
import { silentLogger } from '../support/loggers.js';
import { Etcd } from './etcd.js';
import { siteCrd } from './site.js';

export type FragilePlane = Awaited<ReturnType<typeof startFragilePlane>>;

/** A control plane with a garbage collector, whose etcd can also be killed, backed up and restored. */
export async function startFragilePlane({ watchCache }: { watchCache: boolean }) {
  const workspace = createWorkspace();
  const latest = new Map<string, { child: ChildProcess; command: Parameters<Workspace['spawn']> }>();
  const spawn: Workspace['spawn'] = (...command) => {
    const child = workspace.spawn(...command);
    latest.set(basename(command[0]), { child, command });
    return child;
  };
  const plane = await startIn(
    { ...workspace, spawn },
    {
      crds: [siteCrd],
      controllers: ['garbagecollector'],
      // The judge reads etcd's history, so that must be JSON, and stay until the soak compacts it.
      apiServerFlags: [
        '--storage-media-type=application/json',
        '--etcd-compaction-interval=0',
        `--watch-cache=${watchCache}`,
      ],
      logger: silentLogger,
    },
  ).catch(async (error: unknown) => {
    await workspace.remove();
    throw error;
  });

  const { command } = latest.get('etcd')!;
  const etcd = new Etcd(command[1].find((flag) => flag.startsWith('--listen-client-urls='))!.split('=')[1]!);
  const freezable = (name: string) => ({
    freeze: () => void latest.get(name)!.child.kill('SIGSTOP'),
    thaw: () => void latest.get(name)!.child.kill('SIGCONT'),
  });
  const etcdProcess = {
    ...freezable('etcd'),
    stop: () => kill(latest.get('etcd')!.child),
    /** Resolves to the first revision that it makes. */
    start: () => (spawn(...command), eventually(() => etcd.advance(), { timeout: 120_000 })),
  };
  const [data, backup] = [workspace.pathOf('etcd'), workspace.pathOf('etcd-backup')];
  const replace = async (from: string, to: string) => {
    await rm(to, { recursive: true, force: true });
    await cp(from, to, { recursive: true });
  };

  return {
    ...plane,
    apiServer: { ...plane.apiServer, ...freezable('kube-apiserver') },
    etcd,
    etcdProcess,

    /** A copy of a frozen etcd's folder is as good as a snapshot of its disk. */
    async backUp() {
      etcdProcess.freeze();
      await replace(data, backup).finally(etcdProcess.thaw);
    },

    /** Puts the backup in etcd's place, and gives its last revision. The API server must be down. */
    async restoreEtcd() {
      await etcdProcess.stop();
      await replace(backup, data);
      return (await etcdProcess.start()) - 1;
    },

    /** A plain GET, so that what the judge sees does not pass through rxkube. */
    async read(path: string) {
      const { code, body } = await probe(plane, path);
      if (code !== 200) throw new Error(`GET ${path}: ${code} ${body}`);
      return JSON.parse(body);
    },
  };
}
