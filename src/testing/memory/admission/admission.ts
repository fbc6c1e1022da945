import { catchError, concatMap, defer, finalize, from, map, of, tap, type Observable } from 'rxjs';
import type { ApiReply } from '../../../model/transport.js';
import type { Hook } from '../../../webhooks/hooks.js';
import { collectionOf } from '../kinds/makeResource.js';
import { Refusal, replyTo } from '../refusal.js';
import type { RoutedRequest } from '../routing.js';
import type { Call } from '../server/call.js';
import type { Change, Checked, Prepared } from '../server/steps.js';
import type { StorageKey } from '../storage/storage.js';
import { HookCalls, type HookSetting } from './hookCalls.js';
import { webhooksOf, type Webhook } from './webhooks.js';

/** Carries out a write that has been through admission, or gives its refusal. */
export type Conclusion = () => ApiReply;

/** A real server starts a write again until the request's time is up. Here that could take no time at all. */
const MOST_ATTEMPTS = 100;

/** Calls a server's admission hooks between the steps of its writes. */
export class Admission {
  private readonly webhooks: ReadonlyMap<string, readonly Webhook[]>;

  constructor(
    hooks: readonly Hook[],
    private readonly setting: HookSetting,
  ) {
    this.webhooks = webhooksOf(hooks);
  }

  /** Whether a request is a write of a kind that has hooks. */
  concerns({ verb, kind }: RoutedRequest): boolean {
    return this.webhooks.size > 0 && verb !== 'get' && verb !== 'list' && this.webhooks.has(collectionOf(kind));
  }

  /**
   * Takes a write up to its commit, and emits at once if no hook matches. The conclusion must be called before anything
   * else is written. When the object changes while a hook runs, the write is prepared and admitted again, as on a real
   * server: a patch then applies to the new object, and an update meets a conflict. Unsubscribing drops the write.
   */
  admit(call: Call, prepare: (call: Call) => Prepared): Observable<Conclusion> {
    return defer(() => {
      const hooks = new HookCalls(call, this.webhooks.get(call.resource.collection) ?? [], this.setting);
      const allowed = new Set<string>();

      function attempt(count: number): Observable<Conclusion> {
        const isOvertaken = watchForChange(call);
        let changes: readonly Change[] = [];
        return defer(() => mutated(hooks, prepare(call))).pipe(
          tap((checked) => (changes = checked.changes)),
          concatMap((checked) => validated(hooks, checked, allowed)),
          // A refusal may be of an object that is no more, so it counts only if nothing has changed.
          catchError((error: unknown) => of(() => replyTo(error))),
          concatMap((conclusion) => {
            if (!isOvertaken(changes)) return of(conclusion);
            if (count < MOST_ATTEMPTS) return attempt(count + 1);
            const message = `Timeout: the object changed during each of ${count} attempts to admit this write`;
            return of(() => new Refusal(504, { message, reason: 'Timeout' }).reply);
          }),
        );
      }

      return attempt(1).pipe(
        map((conclusion) => () => withWarnings(conclusion, [...hooks.warnings])),
        finalize(() => hooks.abandon()),
      );
    });
  }
}

function mutated(hooks: HookCalls, prepared: Prepared): Observable<Checked> {
  const { proposal } = prepared;
  if (!proposal || hooks.matching('mutating', proposal).length === 0) return of(prepared.check());
  return from(hooks.mutate(proposal)).pipe(
    map((object) => prepared.check(object === proposal.object ? undefined : object)),
  );
}

/** `allowed` has the deletes that earlier attempts were allowed, so one busy object does not repeat a collection's. */
function validated(hooks: HookCalls, checked: Checked, allowed: Set<string>): Observable<Conclusion> {
  const { changes } = checked;
  if (changes.every((change) => hooks.matching('validating', change).length === 0)) return of(() => checked.commit());
  return defer(async (): Promise<Conclusion> => {
    for (const [index, change] of changes.entries()) {
      const deleted =
        change.operation === 'DELETE' && `${change.old!.metadata.uid} ${change.old!.metadata.resourceVersion}`;
      try {
        if (!deleted || !allowed.has(deleted)) await hooks.validate(change);
      } catch (error) {
        if (!checked.commitFirst) throw error;
        return () => (checked.commitFirst!(index), replyTo(error));
      }
      if (deleted) allowed.add(deleted);
    }
    return () => checked.commit();
  });
}

/** Tells later whether an object that a write builds on has changed. A create finds its name taken as it commits. */
function watchForChange(call: Call): (changes: readonly Change[]) => boolean {
  const versionAt = (key: StorageKey) => call.storage.get(call.resource.collection, key)?.metadata.resourceVersion;
  if (call.verb === 'create') return () => false;
  if (!call.name)
    return (changes) => changes.some(({ old }) => versionAt(old!.metadata) !== old!.metadata.resourceVersion);
  const version = versionAt(call);
  return () => versionAt(call) !== version;
}

function withWarnings(conclusion: Conclusion, warnings: readonly string[]): ApiReply {
  const added = warnings.length > 0 && { warnings };
  try {
    return { ...conclusion(), ...added };
  } catch (error) {
    return { ...replyTo(error), ...added };
  }
}
