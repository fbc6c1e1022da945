import type { CelFunc } from '@bufbuild/cel';
import { dnsLabel, labelValue, qualifiedName, serviceName, subdomain } from '../../kinds/nameRules.js';
import { hasFormat } from '../../schema/formats.js';
import { regExpOf } from '../../schema/pattern.js';
import type { Cel } from '../peer.js';
import { Opaque } from './opaque.js';
import { optionalOf } from './optionals.js';

const byOpenApi = (format: string, fault: string) => (text: string) => (hasFormat(text, format) ? [] : [fault]);

/** What is wrong with a text, by the name of its format. */
const FORMATS: Readonly<Record<string, (text: string) => string[]>> = {
  dns1123Label: dnsLabel,
  dns1123Subdomain: subdomain,
  dns1035Label: serviceName,
  dns1123LabelPrefix: (text) => dnsLabel(text, true),
  dns1123SubdomainPrefix: (text) => subdomain(text, true),
  dns1035LabelPrefix: (text) => serviceName(text, true),
  qualifiedName,
  labelValue,
  uri: byOpenApi('uri', 'invalid URI'),
  uuid: byOpenApi('uuid', 'does not match the UUID format'),
  byte: byOpenApi('byte', 'invalid base64'),
  date: byOpenApi('date', 'invalid date'),
  datetime: byOpenApi('datetime', 'invalid datetime'),
};

/** Kubernetes' functions that search a text, and its named formats. */
export function textFunctions(cel: Cel): CelFunc[] {
  const { DYN, INT, STRING } = cel.CelScalar;
  const format = new Opaque<string>(cel, 'format');
  return [
    cel.celMethod('find', STRING, [STRING], STRING, function (pattern) {
      return findAll(this, pattern)[0] ?? '';
    }),
    cel.celMethod('findAll', STRING, [STRING], DYN, function (pattern) {
      return findAll(this, pattern);
    }),
    cel.celMethod('findAll', STRING, [STRING, INT], DYN, function (pattern, limit) {
      return findAll(this, pattern).slice(0, limit < 0n ? undefined : Number(limit));
    }),
    ...Object.keys(FORMATS).map((name) => cel.celFunc(`format.${name}`, [], DYN, () => format.wrap(name))),
    cel.celFunc('format.named', [STRING], DYN, (name) =>
      optionalOf(cel, Object.hasOwn(FORMATS, name) ? format.wrap(name) : undefined),
    ),
    format.method('validate', [STRING], (name, text: string) => {
      const faults = FORMATS[name]!(text);
      return optionalOf(cel, faults.length > 0 ? cel.celList(faults) : undefined);
    }),
  ];
}

function findAll(text: string, pattern: string): string[] {
  const expression = regExpOf(pattern, 'g');
  if (!expression) throw new SyntaxError(`JavaScript has no pattern like ${pattern}`);
  return text.match(expression) ?? [];
}
