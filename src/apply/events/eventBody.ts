import type { Event } from '../../kinds/index.js';
import type { ManifestBody } from '../../model/manifest.js';
import type { KubeObject } from '../../model/object.js';
import { microTimeOf } from '../../model/timestamps.js';
import { digestOf } from '../digest.js';

/** Something that happened to an object, as `kubectl describe` shows it. */
export interface RecordedEvent {
  /** Default: `Normal`. */
  readonly type?: 'Normal' | 'Warning';
  /** Why, as one word in CamelCase, such as `InvalidSpec`. */
  readonly reason: string;
  /** For people to read. It is cut at 1,024 bytes. */
  readonly message: string;
  /** What the controller did or failed to do. Default: `Reconcile`. */
  readonly action?: string;
}

/** An Event's `reportingController` and `reportingInstance`. */
export interface Reporter {
  readonly controller: string;
  readonly instance: string;
}

/** The Event for the first time that something happens. Every field is made to fit what the server accepts. */
export function eventBodyOf(
  { controller, instance }: Reporter,
  object: KubeObject,
  event: Required<RecordedEvent>,
  now: number,
): ManifestBody<Event> {
  const { name, namespace, uid, resourceVersion } = object.metadata;
  // A Role's name may hold what an Event's may not, such as a colon.
  const prefix = sanitized(name.toLowerCase(), /[^a-z0-9-]/g, 200) || 'event';
  const suffix = digestOf([controller, instance, uid, event, now]).slice(0, 16);
  return {
    metadata: { name: `${prefix}.${suffix}`, namespace: namespace ?? 'default' },
    regarding: { apiVersion: object.apiVersion, kind: object.kind, name, namespace, uid, resourceVersion },
    eventTime: microTimeOf(now),
    type: event.type,
    reason: truncateToBytes(event.reason, 128),
    action: truncateToBytes(event.action, 128),
    note: truncateToBytes(event.message, 1024),
    reportingController: qualifiedNameOf(controller),
    reportingInstance: truncateToBytes(instance, 128),
  };
}

// `reportingController` must have the form of a label's key: a name, after an optional domain and a slash.
function qualifiedNameOf(controller: string): string {
  const domain = /^(?=[^/]{1,253}\/)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*\//.exec(controller)?.[0] ?? '';
  return domain + (sanitized(controller.slice(domain.length), /[^\w.-]/g, 63) || 'controller');
}

/** `text` with `-` for each `forbidden` character, cut to `length`, and with no punctuation at either end. */
function sanitized(text: string, forbidden: RegExp, length: number): string {
  const allowed = text.replace(forbidden, '-').slice(0, length);
  return allowed.replace(/^[_.-]+|[_.-]+$/g, '');
}

/** The start of `text` that fits in so many bytes of UTF-8. */
export function truncateToBytes(text: string, bytes: number): string {
  // `encodeInto` stops before a character that does not fit. Half of one would be sent as U+FFFD, which takes 3 bytes.
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
