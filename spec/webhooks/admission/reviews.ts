import { admit } from '../../../src/webhooks/admission/admit.js';
import { recordingLogger } from '../../support/loggers.js';

export const pod = (spec = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'shop', ...metadata },
  spec: { containers: [{ name: 'app', image: 'app:1' }], ...spec },
});

/** The `request` of an AdmissionReview. */
export const requestFor = (object, more = {}) => ({
  uid: 'u1',
  operation: 'CREATE',
  name: object?.metadata?.name,
  namespace: 'shop',
  object,
  oldObject: null,
  ...more,
});

export const reviewOf = (object, more = {}) =>
  JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: requestFor(object, more) });

export const patchIn = ({ patch }) => patch && JSON.parse(Buffer.from(patch, 'base64').toString());

/** Runs `hook` on `object`, and gives the verdict with its patch and what was logged. */
export async function judge(hook, object, more = {}) {
  const logger = recordingLogger();
  const call = { signal: new AbortController().signal, logger };
  const verdict = await admit({ name: 'test', hook }, requestFor(object, more) as never, call);
  return { ...verdict, patch: patchIn(verdict.response), logger };
}
