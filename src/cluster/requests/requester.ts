import { firstValueFrom, Observable, Subject, takeUntil } from 'rxjs';
import type { ApiError } from '../../model/errors/apiError.js';
import { cloneJson, deepFreeze, isRecord } from '../../model/json.js';
import { checkNothingRounded } from '../../model/largeIntegers.js';
import type { KubeObject } from '../../model/object.js';
import { isWrite, type PathRequest, type ResourceRequest } from '../../model/request.js';
import { whenAborted } from '../../rx/cancellation.js';
import { DEFAULT_TIMEOUT, type ApiClient, type Success } from '../client/apiClient.js';
import type { RawObject, RawPage } from '../client/replies.js';
import { retryTransient } from '../client/retries.js';
import { freezeLike } from '../objects/structuralSharing.js';
import { normalized, type ObjectForm } from '../objects/wireObject.js';
import { clusterPart } from '../parts.js';
import type { Write } from '../writeLog.js';
import { addressed } from './address.js';
import { sendUnlessFinal } from './finalRefusals.js';
import type { WriteOptions } from './requestOptions.js';
import { foundGone, storedWrites } from './writeReport.js';

/** The options of a request, and those that are for the library alone. */
export interface SendRequestOptions extends WriteOptions {
  /** For how many milliseconds the request may be retried. Default: its `timeout`. */
  readonly patience?: number;
  /** Tells the refusals that are never retried, whatever their code. */
  readonly isFinal?: (refusal: ApiError) => boolean;
  /** The reply for a path or a subresource must be a Kubernetes object too, and not a proxy's page. */
  readonly needsObject?: true;
}

/** Sends one request. `R` is the caller's knowledge of what its verb answers. */
export type SendRequest = <R = unknown>(
  request: ResourceRequest | PathRequest,
  options?: SendRequestOptions,
) => Promise<R>;

export const requesterPart = clusterPart<SendRequest>('requester');
export const requesterOf = requesterPart.of;

/** The path of every single request: checks, limits, retries, the form of the reply, and the report of a write. */
export class Requester {
  private readonly writes = new Subject<Write>();
  readonly writes$ = this.writes.asObservable();

  constructor(private readonly client: ApiClient) {}

  readonly request: SendRequest = async <R>(given: ResourceRequest | PathRequest, options: SendRequestOptions = {}) => {
    const target = 'path' in given ? given : addressed(given);
    const request = { ...target, query: queryToSend(given, options), body: bodyToSend(given) };
    checkNothingRounded(request);
    if (options.signal?.aborted) throw options.signal.reason;
    if (this.client.isClosed) throw this.client.closedError();
    const form = formOf(request, options);
    // A write is reported after the `await`, where the caller's `AsyncLocalStorage` context is back. In the socket's
    // callback it is not.
    let success: Success;
    try {
      success = await this.exchange(request, form, options);
    } catch (error) {
      this.report(foundGone(error, request.body));
      throw error;
    }
    const reply = form ? received(success.body, request, form) : deepFreeze(success.body);
    this.report(storedWrites(success.sent, reply));
    return reply as R;
  };

  private exchange(
    request: ResourceRequest | PathRequest,
    form: ObjectForm | undefined,
    { signal, timeout = DEFAULT_TIMEOUT, patience = timeout, isFinal, needsObject }: SendRequestOptions,
  ): Promise<Success> {
    const { client } = this;
    const decoding = form ? { dropManagedFields: form.dropManagedFields } : { anyReply: !needsObject };
    const sending = { decoding, timeout, retry: retryTransient(patience, client.scheduler) };
    const reply$ = isFinal ? sendUnlessFinal(client, request, sending, isFinal) : client.send(request, sending);
    // `failWhen` and `failOnAbort` in one subscription, since every request pays for it.
    const givenUp$ = new Observable<never>((listener) => {
      listener.add(client.closed$.subscribe(() => listener.error(client.closedError())));
      if (signal) listener.add(whenAborted(signal).subscribe(() => listener.error(signal.reason)));
    });
    return firstValueFrom(reply$.pipe(takeUntil(givenUp$)));
  }

  private report(writes: readonly Write[]): void {
    for (const write of writes) this.writes.next(write);
  }
}

function queryToSend(
  { verb, query }: ResourceRequest | PathRequest,
  { fieldManager, dryRun }: WriteOptions,
): ResourceRequest['query'] {
  if (!isWrite(verb) || (!fieldManager && !dryRun)) return query;
  return { ...query, ...(fieldManager && { fieldManager }), ...(dryRun && { dryRun: 'All' }) };
}

/** A copy of the body, so that neither the caller nor the transport can change the other's. */
function bodyToSend({ body, patchType }: ResourceRequest | PathRequest): unknown {
  const copy = cloneJson(body);
  if (patchType !== 'apply' || !isRecord(copy) || !isRecord(copy.metadata)) return copy;
  const { metadata } = copy;
  delete metadata.managedFields;
  // On a custom resource, every apply with one of these fields empty, such as `labels: {}`, makes a new resource
  // version. That would trigger the next reconcile, for ever.
  for (const field of ['labels', 'annotations', 'ownerReferences', 'finalizers']) {
    if (field in metadata && Object.keys(metadata[field] ?? {}).length === 0) delete metadata[field];
  }
  return copy;
}

/** The form of the objects in the reply; `undefined` when that may be anything, as for `/version` or a pod's log. */
function formOf(request: ResourceRequest | PathRequest, { keepManagedFields }: WriteOptions): ObjectForm | undefined {
  if ('path' in request || (request.subresource ?? 'status') !== 'status') return undefined;
  if (Object.keys(request.headers ?? {}).some((name) => name.toLowerCase() === 'accept')) return undefined;
  return { kind: request.kind, metadataOnly: request.metadataOnly, dropManagedFields: !keepManagedFields };
}

function received(body: unknown, { verb }: ResourceRequest | PathRequest, form: ObjectForm): unknown {
  if (verb === 'list') {
    const page = body as RawPage;
    let sibling: KubeObject | undefined;
    const items = page.items.map((item) => (sibling = freezeLike(normalized(item, form), sibling)));
    return Object.freeze({ ...page, metadata: freezeLike(page.metadata, undefined), items: Object.freeze(items) });
  }
  const { kind, metadata } = body as Partial<RawObject>;
  const isObject = isRecord(metadata) && !(verb === 'delete' && kind === 'Status' && !metadata.name);
  return freezeLike(isObject ? normalized(body as RawObject, form) : body, undefined);
}
