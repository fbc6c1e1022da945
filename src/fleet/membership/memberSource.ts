import type { Labels } from '../../model/object.js';
import type { Access } from './access.js';

/** A cluster that a Secret or a context asks for, with the way to reach it or the reason why there is none. */
export type MemberSource = {
  readonly name: string;
  readonly labels: Labels;
  /** What asks for it, in messages: `Secret fleet/east-kubeconfig`. */
  readonly description: string;
  /** Tells the source from an earlier one of the same name. */
  readonly id: string;
} & Resolution;

export type Resolution = { readonly access: Access } | { readonly access?: undefined; readonly error: unknown };

/** What `read` gives, or its error. */
export function resolutionOf(read: () => Access): Resolution {
  try {
    return { access: read() };
  } catch (error) {
    return { error };
  }
}
