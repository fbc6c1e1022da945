import { isDeepStrictEqual } from 'node:util';
import type { Stored } from './etcd.js';
import { childrenOf, FINALIZER, HOME, type Address } from './site.js';

/** Objects by their addresses. */
export type State = ReadonlyMap<Address, any>;

const ownerUidOf = (object: any): string | undefined => object.metadata.labels?.['rxkube/owner-uid'];

/**
 * What must never have happened, judged at the revision at which it did. A site never takes back a page that it dropped,
 * so no race excuses the deletion of a child that is wanted. `deletedByUser` has the uids that the workload deleted.
 */
export function violationsIn(history: readonly Stored[], deletedByUser: ReadonlySet<string>): string[] {
  const violations: string[] = [];
  const wanted = new Map<string, ReturnType<typeof childrenOf>>();
  const keys = new Map<string, string>();
  for (const { revision, address, object, isDeleted } of history) {
    const { uid } = object.metadata;
    const owner = ownerUidOf(object);
    const isWanted = Object.values(wanted.get(owner!) ?? {})
      .flat()
      .includes(address);
    if (address.startsWith('sites/')) wanted.set(uid, isDeleted ? undefined : childrenOf(object));
    if (isDeleted && !deletedByUser.has(uid) && (isWanted || !owner)) {
      violations.push(`${address} was wrongly deleted at revision ${revision}`);
    }
    if (!isDeleted && isWanted && address.startsWith('secrets/')) {
      if ((keys.get(owner!) ?? object.data.key) !== object.data.key) {
        violations.push(`${address} got a second value at revision ${revision}`);
      }
      keys.set(owner!, object.data.key);
    }
  }
  return violations;
}

/** How `state` differs from what its sites and themes ask for. */
export function unfinishedIn(state: State): string[] {
  const unfinished: string[] = [];
  const strays = new Set([...state.keys()].filter((address) => ownerUidOf(state.get(address))));
  for (const [address, site] of state) {
    if (!address.startsWith('sites/')) continue;
    const children = childrenOf(site);
    if (!children) {
      unfinished.push(`${address} is still being deleted`);
      continue;
    }
    const { secret, entry, pages } = children;
    const colour = state.get(`configmaps/${HOME}/${site.spec.theme}`)?.data.colour ?? 'none';
    for (const child of [secret, entry, ...pages]) {
      const object = state.get(child);
      strays.delete(child);
      if (!object) unfinished.push(`${child} is missing`);
      else if (ownerUidOf(object) !== site.metadata.uid) unfinished.push(`${child} has another owner`);
      else if (child !== secret && object.data?.colour !== colour) unfinished.push(`${child} is not ${colour}`);
    }
    const { generation, finalizers } = site.metadata;
    const status = { key: state.get(secret)?.data.key, pages: pages.length, observedGeneration: generation };
    if (!isDeepStrictEqual({ ...site.status }, status)) unfinished.push(`${address} has an old status`);
    if (!finalizers?.includes(FINALIZER)) unfinished.push(`${address} has no finalizer`);
  }
  return [...unfinished, ...[...strays].map((address) => `${address} is left over`)];
}

/** The addresses at which a replica's `cache` is not as the server has it. */
export function differencesOf(cache: State, server: State): Address[] {
  // A list's items lack their type, and a watch drops managedFields.
  const essence = (object: any) =>
    object &&
    JSON.parse(
      JSON.stringify({ ...object, apiVersion: '', kind: '', metadata: { ...object.metadata, managedFields: [] } }),
    );
  const addresses = new Set([...cache.keys(), ...server.keys()]);
  return [...addresses].filter(
    (address) => !isDeepStrictEqual(essence(cache.get(address)), essence(server.get(address))),
  );
}

/** What a process holds after a full garbage collection. */
export interface Usage {
  /** In bytes. */
  readonly heap: number;
  /** The connections in use. */
  readonly sockets: number;
  /** All open files, idle connections among them. */
  readonly descriptors: number;
}

/** The objects in the cache vary, as do the Lease's request and the idle connections of requests and lists. */
const ALLOWANCE: Usage = { heap: 1.5 * 2 ** 20, sockets: 2, descriptors: 20 };

/** What grew from the first third of the `samples`, in which the process warms up, to the last sample. */
export function growthIn(samples: readonly Usage[]): string[] {
  const early = samples.slice(0, Math.ceil(samples.length / 3));
  return (['heap', 'sockets', 'descriptors'] as const).flatMap((what) => {
    const [before, after] = [Math.max(...early.map((sample) => sample[what])), samples.at(-1)![what]];
    return after > before + ALLOWANCE[what] ? [`${what} grew from ${before} to ${after}`] : [];
  });
}
