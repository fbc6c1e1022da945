import { covers, distinct, hostsIn, isInDate, isIssuedBy, newest, type Leaf } from './certificates.js';
import { issueAuthority, issueLeaf, renewalOf } from './issue.js';
import type { Keyring, WholeKeyring } from './keyring.js';
import type { Replica } from './source.js';

/** What a replica knows when it plans. */
interface Situation extends Replica {
  readonly now: number;
  /** The names that its leaf needs. */
  readonly hosts: readonly string[];
  /** Of a new CA. */
  readonly lifetime: number;
}

/**
 * ```text
 * steady ─(a third of the CA's life is left)─► due ─write─► announced ─(the trust delay)─► settled ─write─► steady
 * ```
 *
 * The state is read off the Secret, so any replica can take the next step, whichever crashed after the last.
 */
export type KeyringState =
  /** The leaf is the newest CA's. */
  | 'steady'
  /** A new CA is needed: the newest is old, or its key is lost. */
  | 'due'
  /** There is a newer CA than the leaf's, which some API server may not trust yet. */
  | 'announced'
  /** Every bundle has had the newer CA for long enough. */
  | 'settled'
  /** The leaf lacks a name of this replica's. */
  | 'misnamed'
  /** There is no leaf that can be served: the Secret is missing, damaged or has expired. */
  | 'broken';

/** These bound the Secret's size, however often it is deleted or the address changes. */
const MOST_AUTHORITIES = 8;
const MOST_HOSTS = 64;

export function stateOf({ signer, leaf }: Keyring, { now, hosts, isSettled }: Situation): KeyringState {
  if (!leaf) return 'broken';
  if (!hosts.every((host) => covers(leaf.certificate, host))) return 'misnamed';
  if (!signer || now >= renewalOf(signer.certificate)) return 'due';
  if (isIssuedBy(leaf.certificate, signer.certificate)) return 'steady';
  return isSettled([signer.certificate]) ? 'settled' : 'announced';
}

/** What to write to the Secret next, if anything. It does no I/O. */
export function planKeyring(stored: Keyring, situation: Situation): WholeKeyring | undefined {
  const { now, hosts, lifetime } = situation;
  const served = situation.served && isInDate(situation.served.certificate, now) ? situation.served : undefined;

  function withLeaf(kept: Leaf | undefined): WholeKeyring {
    const signer =
      stored.signer && now < renewalOf(stored.signer.certificate) ? stored.signer : issueAuthority(now, lifetime);
    // The earlier names stay. Otherwise two replicas with different addresses would replace each other's leaf for ever.
    const names = new Set([...hosts, ...(stored.leaf ? hostsIn(stored.leaf.certificate) : [])]);
    const leaf = kept ?? issueLeaf(signer, [...names].slice(0, MOST_HOSTS), now);
    // An old CA stays until it expires, so even a replica that is cut off and never switches is trusted to the end.
    const authorities = distinct([
      ...newest(stored.authorities, MOST_AUTHORITIES),
      ...leaf.authorities,
      signer.certificate,
    ]);
    return { authorities, signer, leaf };
  }

  switch (stateOf(stored, situation)) {
    case 'steady':
    case 'announced':
      return undefined;
    case 'due':
      return withLeaf(stored.leaf);
    case 'settled':
    case 'misnamed':
      return withLeaf(undefined);
    case 'broken':
      // The API server trusts what is being served, so a replica that starts now can serve that at once.
      return withLeaf(served);
  }
}
