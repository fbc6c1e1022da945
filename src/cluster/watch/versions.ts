const NUMBER = /^\d+$/;

/**
 * Compares resource versions. They are opaque in general, so this is false unless both are numbers, as etcd's are.
 * Those may pass 2^53, and have no leading zeros.
 */
export function isLower(version = '', than = ''): boolean {
  const sortsFirst = version.length === than.length ? version < than : version.length < than.length;
  return sortsFirst && NUMBER.test(version) && NUMBER.test(than);
}
