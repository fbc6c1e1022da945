import type { Kind } from './kind.js';
import { aString, type Rule } from './options.js';

/** What a path says of the resource that it addresses. */
export interface ResourceAddress {
  readonly kind: Pick<Kind, 'apiVersion' | 'plural'>;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

/** The path of a resource, without a query. */
export function pathOf({ kind, namespace, name, subresource }: ResourceAddress): string {
  const root = `${kind.apiVersion.includes('/') ? '/apis' : '/api'}/${kind.apiVersion}`;
  const parts = [...(namespace ? ['namespaces', namespace] : []), kind.plural, name, subresource];
  return [root, ...parts.filter((part) => part !== undefined).map(encodeURIComponent)].join('/');
}

/** In `/api/v1/namespaces/shop/status`, the last part belongs to the Namespace, and is not a resource in it. */
const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];

/** What a gateway to several clusters puts before a resource's path, such as `/clusters/shop`. Usually it is empty. */
export function prefixOf(path: string): string {
  return /^\/apis?\//.test(path) ? '' : path.slice(0, Math.max(0, path.search(/\/(api\/v1|apis\/[^/]+\/v\d\w*)\//)));
}

/** The resource that `path` addresses, read as the server reads it; `undefined` for another path, such as `/version`. */
export function addressIn(path: string): ResourceAddress | undefined {
  const [root, ...parts] = decodeURIComponent(path.slice(prefixOf(path).length))
    .split('/')
    .filter(Boolean);
  if (root !== 'api' && root !== 'apis') return undefined;
  const apiVersion = parts.splice(0, root === 'api' ? 1 : 2).join('/');
  const isInNamespace = parts[0] === 'namespaces' && parts.length > 2 && !NAMESPACE_SUBRESOURCES.includes(parts[2]!);
  const [, namespace] = isInNamespace ? parts.splice(0, 2) : [];
  const [plural, name, ...below] = parts;
  if (!plural) return undefined;
  return {
    kind: { apiVersion, plural },
    ...(namespace && { namespace }),
    ...(name && { name }),
    ...(below.length > 0 && { subresource: below.join('/') }),
  };
}

/** The names that a namespace can have. */
export const NAMESPACE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/**
 * The rule for a name or a namespace. It refuses values such as `..` and `a/b`, which would change what the URL
 * addresses.
 */
export const aPathSegment: Rule = (value, label) => {
  aString(value, label);
  const text = value as string;
  if (text === '') throw new RangeError(`${label} must not be empty`);
  if (text === '.' || text === '..') throw new RangeError(`${label} must not be "${text}"`);
  const [character] = /[/%]|\p{Surrogate}/u.exec(text) ?? [];
  if (character) {
    throw new RangeError(`${label} must not hold ${JSON.stringify(character)}, as ${JSON.stringify(text)} does`);
  }
};

/** The rule for a whole path. It is sent as it is, so it must mean the same to the server as to {@link addressIn}. */
export const aPath: Rule = (value, label) => {
  aString(value, label);
  const problem = problemOfPath(value as string);
  if (problem) throw new RangeError(`${label} ${problem}`);
};

function problemOfPath(path: string): string | undefined {
  if (!path.startsWith('/')) return 'must start with "/", as "/version" does';
  if (path.includes('?')) return 'must not hold "?": put the parameters in "query"';
  const [character] = /[^\w/%.~!$&'()*+,;=:@-]/u.exec(path) ?? [];
  if (character) return `must not hold ${JSON.stringify(character)}: encode each part with encodeURIComponent`;
  try {
    return /\/\/|\/\.\.?(\/|$)/.test(decodeURIComponent(path)) ? 'must not have an empty, "." or ".." part' : undefined;
  } catch {
    return 'has a "%" that does not encode a character';
  }
}
