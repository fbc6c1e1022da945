export type UrlParts = Readonly<Record<'scheme' | 'host' | 'hostname' | 'port' | 'path' | 'query', string>>;

const FORM = /^(?:([a-z][a-z0-9+.-]*):(?:\/\/(?:[^/?]*@)?([^/?#]*))?|(?=\/))([^?#]*)(?:\?([^#]*))?/i;
const HOST = /^(?:\[([^\]]*)\]|([^ "#<>\\^`{|}[]*?))(?::(\d*))?$/;

/**
 * The parts of an absolute URL or an absolute path, or `undefined` for another text. It follows Go's `ParseRequestURI`,
 * because `URL` refuses a path, mends what Go refuses, and drops a default port.
 */
export function urlPartsOf(text: string): UrlParts | undefined {
  const [matched, scheme = '', host = '', rest = '', query = ''] = FORM.exec(text) ?? [];
  const [validHost, address, name = '', port = ''] = HOST.exec(host) ?? [];
  // What follows the scheme of `mailto:a` is no path.
  const path = rest.startsWith('/') ? rest : '';
  if (matched === undefined || validHost === undefined || (name.includes(':') && !port)) return undefined;
  if (/[^ -~\u0080-\uffff]/.test(text) || /%(?![0-9a-f]{2})/i.test(path)) return undefined;
  const escaped = path.replace(/[^%[\]]+/g, encodeURI);
  return { scheme: scheme.toLowerCase(), host, hostname: address ?? name, port, path: escaped, query };
}
