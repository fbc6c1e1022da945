import type { Status } from '../../model/errors/apiError.js';
import { isRecord } from '../../model/json.js';
import { partsIn } from '../../model/jsonParts.js';
import { addressIn } from '../../model/paths.js';
import type { ClusterRequest } from '../../model/request.js';

const REDACTED = '[redacted]';

/** Quoted text that holds JSON or a Go map. To refuse a patch, the server quotes the whole patched object. */
const QUOTED_OBJECT = /"(?:[{[]|map\[)(?:[^"\\]|\\.)*"/gs;

/** A value shorter than this is found only as a whole word, or hiding it would garble the message. */
const WHOLE_WORD_BELOW = 6;

/** `status`, without the values that the server echoes when it refuses a write to a Secret. */
export function withoutSecrets(status: Status, { path, body }: Pick<ClusterRequest, 'path' | 'body'>): Status {
  const kind = addressIn(path)?.kind;
  if (kind?.apiVersion !== 'v1' || kind.plural !== 'secrets' || body === undefined) return status;
  const forms = [...new Set(secretValuesIn(body).flatMap(formsOf))].filter(Boolean).sort((a, b) => b.length - a.length);
  const redact = <M extends { readonly message?: string }>(part: M): M =>
    typeof part.message === 'string'
      ? { ...part, message: forms.reduce(withoutForm, part.message.replace(QUOTED_OBJECT, REDACTED)) }
      : part;
  const causes = status.details?.causes;
  return redact(
    Array.isArray(causes) ? { ...status, details: { ...status.details, causes: causes.map(redact) } } : status,
  );
}

/** The secret values of a manifest, a merge patch or a JSON patch. */
function secretValuesIn(body: unknown): string[] {
  if (isRecord(body)) return leavesOf([body.data, body.stringData]);
  if (!Array.isArray(body)) return [];
  return body.filter(isRecord).flatMap(({ path, value }) => {
    if (path === '') return secretValuesIn(value);
    return /^\/(data|stringData)(\/|$)/.test(String(path)) ? leavesOf(value) : [];
  });
}

function leavesOf(whole: unknown): string[] {
  return [...partsIn(whole)].flatMap(({ value }) =>
    value === undefined || typeof value === 'object' ? [] : String(value),
  );
}

/** The ways in which a value can come back: as sent, encoded, decoded, and each of those escaped. */
function formsOf(value: string): string[] {
  const forms = [value, Buffer.from(value).toString('base64'), Buffer.from(value, 'base64').toString()];
  return forms.flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]);
}

function withoutForm(message: string, form: string): string {
  if (form.length >= WHOLE_WORD_BELOW) return message.replaceAll(form, REDACTED);
  const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return message.replace(new RegExp(`(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])`, 'g'), REDACTED);
}
