import { isRecord, valueAt } from '../../model/json.js';
import { jsonIn } from '../../model/jsonText.js';
import type { Kind } from '../../model/kind.js';
import { noteRoundedIntegers } from '../../model/largeIntegers.js';
import type { Logger } from '../../model/logger.js';
import { CONVERSION_PATH } from '../../model/webhookAddress.js';
import { admit, type HookCall } from '../admission/admit.js';
import type { AdmissionRequest } from '../admission/review.js';
import { answerConversion } from '../conversion/answerConversion.js';
import type { ConversionHook, NamedHook } from '../hooks.js';
import type { ReviewOutcome } from './events.js';

/** The JSON that answers a review, and what to tell of it. */
export interface Answer {
  readonly text: string;
  readonly outcome: Omit<ReviewOutcome, 'path' | 'code' | 'duration'>;
}

/** Answers the body that was sent to one path. When that is no review for it, it says why at once, and quotes nothing. */
export type Route = (body: string, call: HookCall) => Answer | Promise<Answer> | string;

/** Names go into replies, outcomes and the log. A uid has 36 characters, and most names at most 253. */
const LONGEST_NAME = 4096;
const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'];

/** The routes of these hooks, by path. */
export function routesOf(
  admitting: readonly NamedHook[],
  converting: readonly ConversionHook[],
  logger: Logger,
): Map<string, Route> {
  const routes = new Map(admitting.map((hook) => [`/${hook.name}`, admissionRoute(hook)]));
  if (converting.length === 0) return routes;
  return routes.set(CONVERSION_PATH, (body) => {
    const answer = answerConversion(converting, body, logger);
    if (!answer) return 'the body is no ConversionReview';
    const { text, result, kind, error } = answer;
    return { text, outcome: { type: result, kind, error } };
  });
}

function admissionRoute(named: NamedHook): Route {
  const { apiVersion: own, kind, plural } = named.hook.kind;
  return (body, call) => {
    noteRoundedIntegers(body);
    const review = jsonIn(body);
    if (!isReview(review)) return 'the body is no AdmissionReview';
    const { apiVersion, request } = review;
    if (!isFor(named.hook.kind, valueAt(request, ['resource']))) return `this hook reviews only ${plural} of ${own}`;
    return admit(named, request, call).then(({ result, response, error }) => {
      const { operation, namespace, name } = request;
      const text = JSON.stringify({ apiVersion, kind: 'AdmissionReview', response });
      return { text, outcome: { type: result, kind, operation, namespace, name, error } };
    });
  };
}

/** During a rollout, the configuration may be that of a release whose hook of this name has another kind or version. */
function isFor({ apiVersion, plural }: Kind, reviewed: unknown): boolean {
  if (!isRecord(reviewed)) return true;
  const { group, version, resource } = reviewed;
  return resource === plural && [group, version].filter(Boolean).join('/') === apiVersion;
}

function isReview(value: unknown): value is { readonly apiVersion: string; readonly request: AdmissionRequest } {
  if (!isRecord(value) || value.kind !== 'AdmissionReview' || !isRecord(value.request)) return false;
  const { uid, operation, object, oldObject, name = '', namespace = '' } = value.request;
  return (
    [value.apiVersion, uid, name, namespace].every(
      (field) => typeof field === 'string' && field.length <= LONGEST_NAME,
    ) &&
    OPERATIONS.includes(operation as string) &&
    isRecord(operation === 'DELETE' ? oldObject : object)
  );
}
