import { brandClass } from '../../model/errors/brand.js';

/** An object has the name of a wanted child, and belongs to someone else. It is left as it is. */
export class OwnershipError extends Error {
  override readonly name = 'OwnershipError';

  static {
    brandClass(this, 'OwnershipError');
  }
}
