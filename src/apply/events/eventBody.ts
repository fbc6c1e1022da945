import type { Event } from '../../kinds/index.js';
import type { ManifestBody } from '../../model/manifest.js';
import type { KubeObject } from '../../model/object.js';
import { microTimeOf } from '../../model/timestamps.js';
import { digestOf } from '../digest.js';
import { truncateToBytes } from '../truncate.js';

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

/** Who reports. */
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
  const prefix = fitted(name.toLowerCase(), /[^a-z0-9-]/g, 200) || 'event';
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

// The form of a label's key: a name, after an optional domain and a slash.
function qualifiedNameOf(controller: string): string {
  const domain = /^(?=[^/]{1,253}\/)[a-z0-9]+(?:(?:-+|\.)[a-z0-9]+)*\//.exec(controller)?.[0] ?? '';
  return domain + (fitted(controller.slice(domain.length), /[^\w.-]/g, 63) || 'controller');
}

function fitted(text: string, forbidden: RegExp, length: number): string {
  const allowed = text.replace(forbidden, '-').slice(0, length);
  return allowed.replace(/^[_.-]+|[_.-]+$/g, '');
}
