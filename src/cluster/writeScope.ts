import { AsyncLocalStorage } from 'node:async_hooks';
import type { Logger } from '../model/logger.js';
import type { KubeObject } from '../model/object.js';
import { linkOf, type RunLink } from '../operators/queue/runLink.js';
import type { StartedWrites } from '../operators/queue/startedWrites.js';
import { resultOf } from './tasks/settle.js';
import { awaited, Task, type Steps } from './tasks/task.js';

/** On whose behalf a write is made. A write with no scope, such as a script's, is simply sent. */
export interface WriteScope {
  /** The object that is being reconciled, as the work saw it. */
  readonly owner?: KubeObject;
  readonly run?: RunLink;
  /** Aborts when the work is given up, even if the write has no signal of its own. */
  readonly signal?: AbortSignal;
  readonly writes?: StartedWrites;
  readonly logger?: Logger;
  /** What the caller asked for, where the request also repeats what others wrote, as that for a condition does. */
  readonly intent?: unknown;
  /** The watch event that reports this write triggers no run. */
  readonly isEchoDropped?: boolean;
  /** Called before a write that was delayed is sent. It rejects when what allowed the write no longer holds. */
  recheck?(): Promise<void>;
  /** Hears of each write that the server has accepted. */
  onWrite?(): void;
}

/** A timer or a subscription keeps its async context after the work that made it has ended. By then this is empty. */
interface Holder {
  scope: WriteScope | undefined;
}

// A registered symbol, so that a cluster of the ES module build sees the scopes of the CommonJS build.
const SCOPES = Symbol.for('rxkube.writeScope');
const scopes = ((globalThis as { [SCOPES]?: AsyncLocalStorage<Holder | undefined> })[SCOPES] ??= new AsyncLocalStorage<
  Holder | undefined
>());

/** The scope of a write that is made here and now, with `signal`. A bare `reconcile` is known by its signal alone. */
export function scopeOf(signal: AbortSignal | undefined): WriteScope | undefined {
  const scope = scopes.getStore()?.scope;
  const run = linkOf(signal);
  return !run || run === scope?.run ? scope : { owner: scope?.run ? undefined : scope?.owner, ...scopeOfRun(run) };
}

/** Gives `scope` to all that `work` writes, however indirectly, until its Promise settles. */
export async function inScope<R>(scope: WriteScope, work: () => Promise<R>): Promise<R> {
  const holder: Holder = { scope };
  try {
    return await scopes.run(holder, work);
  } finally {
    holder.scope = undefined;
  }
}

/** {@link inScope} for the steps of a task. */
export function* stepsInScope<R>(scope: WriteScope, steps: Steps<R>): Steps<R> {
  const holder: Holder = { scope };
  try {
    return yield* scopes.run(holder, () => Task.run(steps));
  } finally {
    holder.scope = undefined;
  }
}

/** Calls `work` on nobody's behalf. */
export function outOfScope<R>(work: () => R): R {
  return scopes.getStore() ? scopes.run(undefined, work) : work();
}

/** Calls `write`, and makes it one of the writes of the run that is under way, if there is one. */
export function asRunsWrite<R>(signal: AbortSignal | undefined, write: () => Promise<R>): Promise<R> {
  const writes = scopeOf(signal)?.writes;
  return writes ? writes.add(write()) : write();
}

/** {@link asRunsWrite} for a function that writes for `owner`, which it has yet to check. */
export function onBehalfOf<R>(
  owner: KubeObject | undefined,
  signal: AbortSignal | undefined,
  write: () => Promise<R>,
): Promise<R> {
  const scope = scopeOf(signal);
  return asRunsWrite(signal, () => (scope?.run && scope.owner ? write() : inScope({ ...scope, owner }, write)));
}

/** Calls `write` with more in its scope, if it has one. */
export function withScope<R>(more: WriteScope, write: () => Promise<R>): Promise<R> {
  const scope = scopeOf(undefined);
  return scope ? inScope({ ...scope, ...more }, write) : write();
}

type CountingScope = WriteScope & { readonly writes: StartedWrites };

/**
 * Gives the {@link resultOf} `work` in `scope`, after the writes that it did not await. It throws when one of those
 * failed, and nothing handled that.
 */
export function withItsWrites(scope: CountingScope, work: () => unknown, signal: AbortSignal | undefined): Steps {
  return stepsInScope(scope, workAndWrites(scope, work, signal));
}

function* workAndWrites(
  { writes, logger }: CountingScope,
  work: () => unknown,
  signal: AbortSignal | undefined,
): Steps {
  const failures = new Set<unknown>();
  let value: unknown;
  try {
    value = yield* resultOf(work, signal);
  } catch (error) {
    failures.add(error);
  }
  for (const error of (yield* awaited(writes.close())) ?? []) failures.add(error);
  signal?.throwIfAborted();
  if (failures.size === 0) return value;
  const [first, ...others] = failures;
  for (const err of others) logger?.warn({ err }, 'a write that the run did not await failed too');
  throw first;
}

function scopeOfRun(run: RunLink): WriteScope {
  return { run, signal: run.signal, writes: run.writes };
}
