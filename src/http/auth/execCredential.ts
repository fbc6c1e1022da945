import { bearer } from '../../kubeconfig/headerText.js';
import { decodeText } from '../../kubeconfig/localFile.js';
import { parseYaml } from '../../kubeconfig/parseYaml.js';
import { pairProblem } from '../../kubeconfig/pem.js';
import { isRecord } from '../../model/json.js';
import { parseJson } from '../decode/parseJson.js';
import type { Credentials } from './credentials.js';
import type { Expiring } from './renewable.js';

/** The most that a plugin may print. */
export const OUTPUT_LIMIT = 2 ** 20;

/** How Go prints a time that was never set. */
const NO_TIME = Date.parse('0001-01-01T00:00:00Z');

/** Reads the `ExecCredential` that a plugin printed. `invalid` makes the error for a problem, which quotes nothing. */
export function credentialsIn(output: Uint8Array, invalid: (problem: string) => Error): Expiring<Credentials> {
  const printed = parse(decodeText(output));
  if (!isRecord(printed) || !isRecord(printed.status)) {
    throw invalid('printed no ExecCredential with a status, in JSON or YAML');
  }
  const { status } = printed;
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (name) => {
      const value = status[name] ?? '';
      if (typeof value !== 'string') throw invalid(`gave a status.${name} that is not text`);
      return value || undefined;
    },
  );
  if (!token && !cert) throw invalid('gave neither a token nor a client certificate');
  if (!cert !== !key) throw invalid('gave only one of a client certificate and its key');
  // Go takes a comma before the fraction of a second.
  const expires = expiry ? Date.parse(expiry.replace(/(?<=:\d\d),(?=\d)/, '.')) : NO_TIME;
  if (Number.isNaN(expires)) throw invalid('gave a status.expirationTimestamp that is not a time');
  if (cert && key && pairProblem(cert, key)) throw invalid('gave a client certificate and key that cannot be used');
  try {
    const value = { authorization: token && bearer(token, 'the token'), cert, key };
    return { value, expires: expires === NO_TIME ? Infinity : expires };
  } catch {
    throw invalid('gave a token that cannot be used');
  }
}

function parse(text: string): unknown {
  try {
    return parseJson(text.trim()) ?? parseYaml(text, OUTPUT_LIMIT);
  } catch {
    return undefined;
  }
}
