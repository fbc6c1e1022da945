import type { SchedulerLike } from 'rxjs';
import { deepEqual } from '../../../model/json.js';
import type { Logger } from '../../../model/logger.js';
import { scheduleAfter } from '../../../rx/scheduling.js';
import { admit } from '../../../webhooks/admission/admit.js';
import type { AdmissionResponse } from '../../../webhooks/admission/review.js';
import type { Document, ServerObject } from '../document.js';
import { jsonPatch } from '../patch/jsonPatch.js';
import { internalError, Refusal } from '../refusal.js';
import { DecodeError } from '../schema/decodeBuiltIn.js';
import type { Call } from '../server/call.js';
import type { Change } from '../server/steps.js';
import { isWhole, reviewOf } from './review.js';
import { isCalledFor, resourceFor, type Webhook } from './webhooks.js';

/** Where hooks run. */
export interface HookSetting {
  /** Keeps their deadlines. */
  readonly scheduler: SchedulerLike;
  readonly logger: Logger;
  /** Calls a hook in the async context that its timers are to have. */
  readonly within: <R>(work: () => R) => R;
}

type Proposal = Change & { readonly object: ServerObject };

/** The calls of hooks that one request makes. */
export class HookCalls {
  /** What the hooks have warned of so far. */
  readonly warnings = new Set<string>();
  private readonly giveUps = new Set<() => void>();
  private abandoned = false;

  constructor(
    private readonly call: Call,
    private readonly webhooks: readonly Webhook[],
    private readonly setting: HookSetting,
  ) {}

  /** The hooks of one type that hear of a change. */
  matching(type: Webhook['hook']['type'], change: Change): Webhook[] {
    return this.webhooks.filter((webhook) => webhook.hook.type === type && isCalledFor(webhook, this.call, change));
  }

  /** Calls the mutators one after another, and once more those that ask for it when a later one changes the object. */
  async mutate(proposal: Proposal): Promise<ServerObject> {
    let { object } = proposal;
    const [called, due] = [new Set<Webhook>(), new Set<Webhook>()];
    for (const round of ['first', 'again']) {
      for (const webhook of this.webhooks) {
        // An earlier mutator may have changed the labels by which this one selects.
        const change = { ...proposal, object };
        if (round === 'again' && !due.has(webhook)) continue;
        if (!this.matching('mutating', change).includes(webhook)) continue;
        const { patch } = (await this.ask(webhook, change)) ?? {};
        if (patch) object = this.patched(webhook, object, JSON.parse(Buffer.from(patch, 'base64').toString()));
        if (!deepEqual(object, change.object)) for (const earlier of called) due.add(earlier);
        if (webhook.terms.reinvocationPolicy === 'IfNeeded') called.add(webhook);
      }
    }
    return object;
  }

  /** Calls the validators side by side. When all have answered, it rejects with the first refusal that came. */
  async validate(change: Change): Promise<void> {
    const refusals: unknown[] = [];
    const asked = this.matching('validating', change).map((webhook) => this.ask(webhook, change));
    await Promise.all(asked.map((answer) => answer.catch((refusal: unknown) => refusals.push(refusal))));
    if (refusals.length > 0) throw refusals[0];
  }

  /** The client has gone. The signals of the hooks under way abort, and no other is called. */
  abandon(): void {
    this.abandoned = true;
    for (const giveUp of this.giveUps) giveUp();
  }

  /** Rejects unless the write may go on. There is no response from a hook that is too slow, and whose policy is `Ignore`. */
  private async ask(webhook: Webhook, change: Change): Promise<AdmissionResponse | undefined> {
    const { title, terms } = webhook;
    const response = this.abandoned ? undefined : await this.responseInTime(webhook, change);
    if (!response) {
      if (terms.failurePolicy === 'Ignore') return undefined;
      throw internalError(`failed calling webhook "${title}": failed to call webhook: context deadline exceeded`);
    }
    for (const warning of response.warnings ?? []) if (warning) this.warnings.add(warning);
    if (response.allowed) return response;
    const { code, message, ...status } = response.status!;
    throw new Refusal(code, { ...status, message: `admission webhook "${title}" denied the request: ${message}` });
  }

  private responseInTime(webhook: Webhook, change: Change): Promise<AdmissionResponse | undefined> {
    const { scheduler, logger, within } = this.setting;
    const request = reviewOf(this.call, change, resourceFor(webhook.hook.kind, this.call)!);
    const controller = new AbortController();
    const { signal } = controller;
    // A hook that fails after its deadline has usually failed because of it.
    const at = (level: keyof Logger) => (fields: object, message: string) =>
      logger[signal.aborted ? 'debug' : level](fields, message);
    const hookCall = { signal, logger: { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') } };

    return new Promise((resolve, reject) => {
      const end = (response?: AdmissionResponse): void => {
        deadline.unsubscribe();
        this.giveUps.delete(giveUp);
        resolve(response);
      };
      const giveUp = (): void => {
        end();
        within(() =>
          controller.abort(new DOMException('The API server has stopped waiting for this review', 'TimeoutError')),
        );
      };
      const deadline = scheduleAfter(scheduler, webhook.terms.timeoutSeconds * 1000, giveUp);
      this.giveUps.add(giveUp);
      // The server may be in the midst of the request that caused this write, and a hook may send requests of its own.
      Promise.resolve()
        .then(async () => {
          if (!signal.aborted) end((await within(() => admit(webhook, request, hookCall))).response);
        })
        .catch(reject);
    });
  }

  /** `object` with a patch that a hook made for its own version of it, pruned and defaulted again. */
  private patched({ hook }: Webhook, object: ServerObject, patch: unknown): ServerObject {
    const { call } = this;
    if (!isWhole(call, object)) return jsonPatch(object, patch) as ServerObject;
    const resource = resourceFor(hook.kind, call)!;
    try {
      const patched = jsonPatch(call.converter.convert(object, resource), patch) as Document;
      return call.converter.convert(resource.decode(patched, { keepNulls: true }), call.resource);
    } catch (error) {
      throw error instanceof DecodeError ? internalError(error.message) : error;
    }
  }
}
