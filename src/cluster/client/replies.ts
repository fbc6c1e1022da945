import { isRecord } from '../../model/json.js';
import type { Verb } from '../../model/request.js';
import type { WatchFrame } from '../../model/transport.js';

/** An object fresh from a transport, whose top level is not frozen and not yet seen by anyone else. */
export interface RawObject {
  apiVersion?: string;
  kind?: string;
  metadata: { name: string; namespace?: string; uid?: string; resourceVersion?: string; managedFields?: unknown };
}

/** One page of a list. `continue` is absent or empty on the last. */
export interface RawPage {
  metadata: { resourceVersion?: string; continue?: string };
  items: RawObject[];
}

/** A successful reply: a page for a list, else an object. A delete may answer with a `Status` instead. */
export type ReplyBody = RawPage | RawObject | Record<string, unknown>;

/** What a watch connection brings, short of an error. */
export type Frame =
  | { readonly type: 'OPENED' }
  | { readonly type: 'BOOKMARK'; readonly object: { metadata: { resourceVersion?: string } } }
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED'; readonly object: RawObject; readonly like?: object };

export function isRawObject(value: unknown): value is RawObject {
  if (!isRecord(value) || !isRecord(value.metadata)) return false;
  return typeof value.metadata.name === 'string' && typeof (value.metadata.namespace ?? '') === 'string';
}

/** Whether `body` is the `Status` with which the server says that it has deleted an object. */
export function isSuccessStatus(body: unknown): boolean {
  return isRecord(body) && body.kind === 'Status' && body.status !== 'Failure';
}

/** Throws unless `body` is what `verb` asks for. A proxy's sign-in page must not pass for an empty list. */
export function checkedBody(verb: Verb, body: unknown): ReplyBody {
  if (isRecord(body)) {
    if (verb !== 'list') {
      // A review, such as a SubjectAccessReview, is created without a name.
      if (isRawObject(body) || (verb === 'create' && isRecord(body.metadata))) return body;
      // The delete of a collection is answered with a list.
      if (verb === 'delete' && (isSuccessStatus(body) || Array.isArray(body.items))) return body;
    } else if (isRecord(body.metadata)) {
      // Go writes an empty list as null.
      if (body.items === null) body.items = [];
      if (Array.isArray(body.items) && body.items.every(isRawObject)) return body;
    }
  }
  throw new Error(`the reply is not a Kubernetes ${verb === 'list' ? 'list' : 'object'}; did a proxy answer?`);
}

/** Throws unless `frame` holds what its type promises. */
export function checkedFrame(frame: Exclude<WatchFrame, { type: 'REFUSED' }>): Frame {
  if (frame.type === 'OPENED') return frame;
  const { type, object } = frame;
  if (type === 'BOOKMARK' ? isRecord(object) && isRecord(object.metadata) : isRawObject(object)) return frame as Frame;
  throw new Error(`a watch event of type ${type} holds no Kubernetes object`);
}
