import { KubeConfigError } from '../model/errors/errors.js';

/** The UTF-8 bytes of `text`, one in each character, which is how Node takes the value of a header. */
export function headerBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** A kubeconfig's `text` as the value of a header. `label` names it in an error. */
export function headerText(text: string, label: string): string {
  // eslint-disable-next-line no-control-regex
  if (/[\0-\x08\n-\x1f\x7f]/.test(text)) throw new KubeConfigError(`${label} holds a line break or control character`);
  return headerBytes(text);
}

/** The `Authorization` header for a token, less the space and line breaks around it. */
export function bearer(token: string, label: string): string {
  if (token.trim() === '') throw new KubeConfigError(`${label} is empty`);
  return `Bearer ${headerText(token.trim(), label)}`;
}

/** The `Authorization` header for a user name and password. */
export function basic(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}
