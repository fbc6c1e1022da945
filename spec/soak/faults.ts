import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../src/testing/simulate/random.js';
import { eventually } from '../support/eventually.js';
import type { FragilePlane } from './fragilePlane.js';
import type { History } from './history.js';
import type { Replica } from './replica.js';
import { LEASE } from './site.js';

/** What a fault can reach. */
export interface Stage {
  readonly plane: FragilePlane;
  /** It is never killed, so that its heap and sockets can be followed. */
  readonly veteran: Replica;
  readonly mortal: Replica;
  readonly history: History;
  readonly random: Random;
  /** Fails if the history so far has a violation. */
  judgeHistory(): Promise<void>;
}

/** Each does its harm while the workload goes on, and resolves when all processes are running again. */
export const faults = {
  'kill-api-server': (stage) => whileDown(stage.plane.apiServer, () => aWhile(stage)),
  'freeze-api-server': (stage) => whileFrozen([stage.plane.apiServer], () => aWhile(stage)),
  'kill-etcd': (stage) => whileDown(stage.plane.etcdProcess, () => aWhile(stage)),
  'freeze-etcd': (stage) => whileFrozen([stage.plane.etcdProcess], () => aWhile(stage)),
  'kill-leader': (stage) => replaceLeader(stage, () => stage.mortal.kill()),
  'restart-leader': (stage) => replaceLeader(stage, () => stage.mortal.terminate()),

  /** It wakes in the middle of its runs, after the other replica has worked for a while. */
  async 'freeze-leader'(stage) {
    const [leader, standby] = await eventually(() => byRank(stage));
    await whileFrozen([leader], async () => {
      await eventually(async () => (await byRank(stage))[0] === standby);
      await aWhile(stage);
    });
  },

  /** The restart empties the server's watch cache, so that no version that the replicas know is left anywhere. */
  compact: (stage) =>
    whileFrozen([stage.veteran, stage.mortal], async () => {
      await whileDown(stage.plane.apiServer, async () => undefined);
      await aWhile(stage);
      await stage.history.catchUp();
      await stage.plane.etcd.compact(stage.history.revision);
      await whileDown(stage.plane.apiServer, async () => undefined);
    }),

  async restore(stage) {
    await backUpAndGoOn(stage);
    await restore(stage);
  },

  /** The replicas sleep through it, and wake when the revision has passed the one that they know. */
  async 'hidden-restore'(stage) {
    await backUpAndGoOn(stage);
    await whileFrozen([stage.veteran, stage.mortal], async () => {
      const lost = await restore(stage);
      await aWhile(stage);
      while ((await stage.plane.etcd.advance()) <= lost);
    });
  },
} satisfies Record<string, (stage: Stage) => Promise<unknown>>;

export type FaultName = keyof typeof faults;

/** From less than the Lease's `renewDeadline` to more than its duration. */
const aWhile = ({ random }: Stage) => sleep(1000 + random() * 5000);

async function whileDown<T>(server: { stop(): Promise<unknown>; start(): Promise<unknown> }, step: () => Promise<T>) {
  await server.stop();
  const result = await step();
  await server.start();
  return result;
}

async function whileFrozen(processes: { freeze(): void; thaw(): void }[], step: () => Promise<unknown>) {
  for (const each of processes) each.freeze();
  await step().finally(() => processes.forEach((each) => each.thaw()));
}

/** The leader, then the standby. It fails while nobody leads. */
async function byRank({ plane, veteran, mortal }: Stage): Promise<[Replica, Replica]> {
  const { spec } = await plane.read(`/apis/coordination.k8s.io/v1/namespaces/${LEASE.namespace}/leases/${LEASE.name}`);
  if (!spec.holderIdentity) throw new Error('Nobody holds the Lease');
  return spec.holderIdentity === veteran.identity ? [veteran, mortal] : [mortal, veteran];
}

async function replaceLeader(stage: Stage, end: () => Promise<void>): Promise<void> {
  await eventually(async () => {
    if ((await byRank(stage))[0] === stage.mortal) return true;
    await stage.veteran.ask('resign');
    await sleep(1500);
    return false;
  });
  await sleep(stage.random() * 1000);
  await end();
  await aWhile(stage);
  await stage.mortal.start();
}

async function backUpAndGoOn(stage: Stage): Promise<void> {
  await stage.plane.backUp();
  await aWhile(stage);
}

/** Restores etcd as Kubernetes' manual says, with the other servers down. It gives the last revision that was lost. */
function restore({ plane, history, judgeHistory }: Stage): Promise<number> {
  return whileDown(plane.controllerManager!, () =>
    whileDown(plane.apiServer, async () => {
      await judgeHistory();
      const lost = history.revision;
      history.rewind(await plane.restoreEtcd());
      return lost;
    }),
  );
}
