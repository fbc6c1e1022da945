/** The server's own alphabet for generated names: no vowels, so no words. */
const NAME_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const LONGEST_PREFIX = 63 - SUFFIX_LENGTH;

/** A 32-bit number that looks random and depends on `text` alone: FNV-1a, with MurmurHash3's final mix. */
export function hashOfSeed(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A version 4 UUID that depends on `text` alone. */
export function uidOf(text: string): string {
  const hex = [0, 1, 2, 3].map((part) => hashOfSeed(`${part} ${text}`).toString(16).padStart(8, '0')).join('');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-a$4-');
}

/**
 * One server's uids and generated names. Each depends on the seed, on what it is for and on how many that has had
 * before, so the order of unrelated writes changes none of them.
 */
export class Identifiers {
  private readonly counts = new Map<string, number>();

  /** It goes on from where `origin` has stopped. */
  constructor(
    private readonly seed: string,
    private readonly origin?: Identifiers,
  ) {}

  /** The next uid for the object at `address`. */
  uid(address: string): string {
    return uidOf(this.next(`uid ${address}`));
  }

  /** The next name for `generateName: prefix` in `scope`. */
  name(scope: string, prefix: string): string {
    let name = prefix.slice(0, LONGEST_PREFIX);
    let hash = hashOfSeed(this.next(`name ${scope} ${prefix}`));
    for (let i = 0; i < SUFFIX_LENGTH; i++, hash = Math.floor(hash / NAME_ALPHABET.length)) {
      name += NAME_ALPHABET[hash % NAME_ALPHABET.length];
    }
    return name;
  }

  private next(purpose: string): string {
    const count = (this.counts.get(purpose) ?? this.origin?.counts.get(purpose) ?? 0) + 1;
    this.counts.set(purpose, count);
    return `${this.seed} ${count} ${purpose}`;
  }
}
