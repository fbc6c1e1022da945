import { headerBytes, headerText } from './headerText.js';
import type { Mapping } from './mapping.js';

/** Each request carries them all. This is room for some thousand groups. */
const MOST_BYTES = 256 * 1024;

/** The `Impersonate-*` headers of a `user` entry. */
export function impersonationOf(user: Mapping): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  let size = 0;
  const add = (header: string, field: string, texts: readonly (string | undefined)[]) => {
    const values = texts.filter((text) => text !== undefined);
    if (values.length === 0) return;
    // Without a user to impersonate, the request would be refused, or run with our own rights.
    if (!user.has('as')) throw user.error(field, 'needs a user to impersonate in as');
    const name = `impersonate-${header}`;
    const sent = (headers[name] ??= []);
    for (const value of values) {
      // Each value is sent in a line of its own, which repeats the name.
      size += name.length + value.length + ': \r\n'.length;
      if (size > MOST_BYTES) throw user.error(field, 'makes more than 256 KiB of headers');
      sent.push(headerText(value, user.labelOf(field)));
    }
  };
  add('user', 'as', [user.text('as')]);
  add('uid', 'as-uid', [user.text('as-uid')]);
  add('group', 'as-groups', user.texts('as-groups'));
  const extra = user.mapping('as-user-extra');
  for (const name of extra.names()) add(`extra-${headerNameOf(name)}`, 'as-user-extra', extra.texts(name));
  return headers;
}

// The server lowers the case of the header's name, then undoes percent-encoding.
function headerNameOf(key: string): string {
  const escape = (byte: string) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return headerBytes(key)
    .replace(/[^\w.-]/g, escape)
    .toLowerCase();
}
