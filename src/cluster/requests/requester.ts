import { firstValueFrom, retry, Subject } from 'rxjs';
import { cloneJson, isRecord } from '../../model/json.js';
import type { KubeObject } from '../../model/object.js';
import type { ResourceRequest } from '../../model/transport.js';
import { after } from '../../rx/scheduling.js';
import { whenAborted } from '../../rx/whenAborted.js';
import { DEFAULT_TIMEOUT, failWhen, type ApiClient } from '../client/apiClient.js';
import { isThrottled } from '../client/refusal.js';
import type { RawObject, RawPage, ReplyBody } from '../client/replies.js';
import { freezeLike } from '../objects/structuralSharing.js';
import { normalized } from '../objects/wireObject.js';
import { clusterPart } from '../parts.js';
import type { Write } from '../writeLog.js';
import { addressed } from './address.js';
import type { RequestOptions } from './requestOptions.js';
import { failedWrite, finishedWrite } from './writeReport.js';

/** Sends one request. `R` is the caller's knowledge of what its verb answers. */
export type SendRequest = <R = unknown>(request: ResourceRequest, options?: RequestOptions) => Promise<R>;

export const requesterPart = clusterPart<SendRequest>('requester');
export const requesterOf = requesterPart.of;

const THROTTLE_RETRIES = 5;
const THROTTLE_DELAY = 1000;

/** The path of every single request: checks, limits, retries, the form of the reply, and the report of a write. */
export class Requester {
  private readonly writes = new Subject<Write>();
  readonly writes$ = this.writes.asObservable();

  constructor(private readonly client: ApiClient) {}

  readonly request: SendRequest = async <R>(given: ResourceRequest, options: RequestOptions = {}) => {
    const request = { ...addressed(given), body: bodyOf(given) };
    if (options.signal?.aborted) throw options.signal.reason;
    if (this.client.isClosed) throw this.client.closedError();
    const isWrite = request.verb !== 'get' && request.verb !== 'list';
    let reply: unknown;
    // A write is reported after the await, which returns to the caller's async context. A socket's callback does not.
    try {
      reply = received(await this.exchange(request, options), request);
    } catch (error) {
      if (isWrite) this.writes.next(failedWrite(request, error));
      throw error;
    }
    if (isWrite) this.writes.next(finishedWrite(request, reply));
    return reply as R;
  };

  private exchange(
    request: ResourceRequest,
    { signal, timeout = DEFAULT_TIMEOUT }: RequestOptions,
  ): Promise<ReplyBody> {
    const { client } = this;
    const deadline = client.scheduler.now() + timeout;
    return firstValueFrom(
      client.send(request).pipe(
        // Only a 429 is safe to repeat: the server has done nothing.
        retry({
          count: THROTTLE_RETRIES,
          delay: (error: unknown) => {
            if (!isThrottled(error)) throw error;
            const delay = error.retryAfter ?? THROTTLE_DELAY;
            if (client.scheduler.now() + delay >= deadline) throw error;
            return after(delay, client.scheduler);
          },
        }),
        client.within(timeout, request),
        failWhen(whenAborted(signal), () => signal?.reason),
        failWhen(client.closed$, () => client.closedError()),
      ),
    );
  }
}

/** A copy of the body, so that neither the caller nor the transport can change the other's. */
function bodyOf({ body, patchType }: ResourceRequest): unknown {
  const copy = cloneJson(body);
  if (patchType !== 'apply' || !isRecord(copy) || !isRecord(copy.metadata)) return copy;
  const { metadata } = copy;
  delete metadata.managedFields;
  // On a custom resource, each apply with one of these empty makes a new resource version: a hot loop.
  for (const field of ['labels', 'annotations', 'ownerReferences', 'finalizers']) {
    if (Object.keys(metadata[field] ?? {}).length === 0) delete metadata[field];
  }
  return copy;
}

function received(body: ReplyBody, request: ResourceRequest): unknown {
  if (request.verb === 'list') {
    const page = body as RawPage;
    let sibling: KubeObject | undefined;
    const items = page.items.map((item) => (sibling = freezeLike(normalized(item, request), sibling)));
    return Object.freeze({ metadata: freezeLike(page.metadata, undefined), items: Object.freeze(items) });
  }
  const { kind, metadata } = body as Partial<RawObject>;
  const isObject = isRecord(metadata) && !(request.verb === 'delete' && kind === 'Status' && !metadata.name);
  return freezeLike(isObject ? normalized(body as RawObject, request) : body, undefined);
}
