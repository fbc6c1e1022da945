import { brandClass } from '../../model/errors/brand.js';

/**
 * This process no longer holds its Lease, and its work has been unsubscribed. The usual answer is to exit. When the
 * Lease could not be renewed, `cause` is the last failure.
 */
export class LeadershipLostError extends Error {
  override readonly name = 'LeadershipLostError';

  static {
    brandClass(this, 'LeadershipLostError');
  }
}
