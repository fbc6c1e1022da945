import { ApiError, isConflict } from '../../model/errors/apiError.js';

/**
 * Handles the failure of a JSON patch that is guarded by `resourceVersion`, so that a stale object gives a conflict.
 *
 * The server runs the steps before it compares versions. If someone has removed a field or an item that a step names, it
 * answers 422 and gives no cause. A dry run of the guard alone, as a merge patch, then tells whether the object is stale.
 */
export async function rethrowAsConflictIfStale(
  error: unknown,
  resourceVersion: string,
  dryRunMergePatch: (body: object) => Promise<unknown>,
): Promise<never> {
  if (error instanceof ApiError && error.code === 422 && !error.status?.details?.causes?.length) {
    await dryRunMergePatch({ metadata: { resourceVersion } }).catch((verdict: unknown) => {
      if (isConflict(verdict)) throw verdict;
    });
  }
  throw error;
}
