import { checkKind, type Kind } from '../../../model/kind.js';
import { aName, checkOptions, listOf, oneOf, type Rule } from '../../../model/options.js';
import type { RecordedRequest } from '../recordedRequest.js';

/** The requests that have all of these fields. `{}` is every request. */
export interface RequestPattern {
  /** One verb, or any of several. */
  readonly verb?: RecordedRequest['verb'] | readonly RecordedRequest['verb'][];
  /** A `Kind`, or its name. */
  readonly kind?: Kind | string;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
  readonly patchType?: RecordedRequest['patchType'];
}

/** Which requests a fault is for: a pattern or a predicate. */
export type RequestMatch = RequestPattern | ((request: RecordedRequest) => boolean);

const aVerb = oneOf('get', 'list', 'watch', 'create', 'update', 'patch', 'delete');
const RULES: Readonly<Record<keyof RequestPattern, Rule>> = {
  verb: (value, label) => (Array.isArray(value) ? listOf(aVerb) : aVerb)(value, label),
  kind: (value, label) => (typeof value === 'string' ? aName(value, label) : checkKind(label, value)),
  namespace: aName,
  name: aName,
  subresource: aName,
  patchType: oneOf('merge', 'json', 'strategic', 'apply'),
};

/** `match` as a predicate. `where` names the function that was given it. */
export function predicateOf(where: string, match: RequestMatch = {}): (request: RecordedRequest) => boolean {
  if (typeof match === 'function') return match;
  checkOptions(where, match, RULES);
  const wanted = Object.entries({ ...match, kind: typeof match.kind === 'object' ? match.kind.kind : match.kind });
  return (request) =>
    wanted.every(
      ([field, value]) =>
        value === undefined || ([value].flat() as unknown[]).includes(request[field as keyof RequestPattern]),
    );
}
