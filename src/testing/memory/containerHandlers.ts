import type { Observable } from 'rxjs';
import type { Pod } from '../../kinds/workloads.js';
import { aFunction, type Rule } from '../../model/options.js';
import type { ExecResult } from '../../subresources/containers/exec.js';

/**
 * What stands in for the containers of an in-memory cluster. The server checks the pod and the container first, and what
 * a handler throws is a 500, or keeps its code if it is an `ApiError`. `Extra` is what `simulate` adds to their arguments.
 */
export interface ContainerHandlers<Extra = unknown> {
  /**
   * Gives a container's log from its first line, each time that it is asked: as text, as lines, or as an Observable of
   * lines. What that emits at once is the log so far, and the rest reaches only those who follow.
   */
  readonly logs?: (
    pod: Pod,
    asked: { readonly container: string; readonly previous: boolean } & Extra,
  ) => string | readonly string[] | PromiseLike<string | readonly string[]> | Observable<string>;
  /** Runs a command. What its result leaves out is 0 or empty. */
  readonly exec?: (
    pod: Pod,
    command: readonly string[],
    asked: { readonly container: string; readonly stdin: string } & Extra,
  ) => Partial<ExecResult> | void | PromiseLike<Partial<ExecResult> | void>;
}

export const containerRules: Readonly<Record<keyof ContainerHandlers, Rule>> = { logs: aFunction, exec: aFunction };
