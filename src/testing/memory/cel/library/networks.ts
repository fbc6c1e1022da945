import { BlockList, isIP } from 'node:net';
import type { CelFunc, CelValue } from '@bufbuild/cel';
import { urlPartsOf, type UrlParts } from '../../schema/url.js';
import type { Cel } from '../peer.js';
import { Opaque } from './opaque.js';

/** IP addresses, ranges of them, and URLs. */
export function networkFunctions(cel: Cel): CelFunc[] {
  const { DYN, BOOL, STRING } = cel.CelScalar;
  const [ip, cidr, url] = [
    new Opaque<string>(cel, 'ip'),
    new Opaque<string>(cel, 'cidr'),
    new Opaque<string>(cel, 'url'),
  ];

  /** The function that makes a value of a type from its text, and the one that asks whether it can. */
  const readers = (name: string, type: Opaque<string>, read: (text: string) => string | undefined): CelFunc[] => [
    cel.celFunc(`is${name.toUpperCase()}`, [STRING], BOOL, (text) => read(text) !== undefined),
    cel.celFunc(name, [STRING], DYN, (text) => type.wrap(checked(name, text, read))),
  ];
  const addressIn = (value: CelValue): string => ip.unwrap(value) ?? checked('ip', value as string, readIp);
  const rangeIn = (value: CelValue): string => cidr.unwrap(value) ?? checked('cidr', value as string, readCidr);
  const within = (name: string, ...ranges: string[]): CelFunc =>
    ip.method(name, [], (address) => ranges.some((range) => isWithin(address, range)));
  const urlPart = (name: string, part: keyof UrlParts): CelFunc =>
    url.method(name, [], (text) => urlPartsOf(text)![part]);

  return [
    ...readers('ip', ip, readIp),
    cel.celFunc('ip.isCanonical', [STRING], BOOL, (text) => checked('ip', text, readIp) === text),
    ip.method('family', [], (address) => BigInt(isIP(address))),
    within('isLoopback', '127.0.0.0/8', '::1/128'),
    within('isUnspecified', '0.0.0.0/32', '::/128'),
    within('isLinkLocalUnicast', '169.254.0.0/16', 'fe80::/10'),
    ...readers('cidr', cidr, readCidr),
    cidr.method('ip', [], (range) => ip.wrap(partsOf(range)[0])),
    cidr.method('prefixLength', [], (range) => BigInt(partsOf(range)[1])),
    cidr.method('containsIP', [DYN], (range, address: CelValue) => isWithin(addressIn(address), range)),
    cidr.method('containsCIDR', [DYN], (range, other: CelValue) => {
      const [address, length] = partsOf(rangeIn(other));
      return length >= partsOf(range)[1] && isWithin(address, range);
    }),
    ...readers('url', url, (text) => urlPartsOf(text) && text),
    urlPart('getScheme', 'scheme'),
    urlPart('getHost', 'host'),
    urlPart('getHostname', 'hostname'),
    urlPart('getPort', 'port'),
    urlPart('getEscapedPath', 'path'),
    url.method('getQuery', [], (text) => {
      const query = new URLSearchParams(urlPartsOf(text)!.query);
      return new Map([...query.keys()].map((key) => [key, query.getAll(key)]));
    }),
  ];
}

function checked(type: string, text: string, read: (text: string) => string | undefined): string {
  const value = read(text);
  if (value === undefined) throw new Error(`${JSON.stringify(text)} is no valid ${type.toUpperCase()}`);
  return value;
}

/** An address in its canonical form. Kubernetes takes neither a zone nor an IPv4 address that is mapped into IPv6. */
function readIp(text: string): string | undefined {
  if (isIP(text) === 0 || text.includes('%')) return undefined;
  const address = isIP(text) === 4 ? text : new URL(`http://[${text}]`).hostname.slice(1, -1);
  return /^::ffff:\w+:\w+$/.test(address) ? undefined : address;
}

function readCidr(text: string): string | undefined {
  const [, given = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = readIp(given);
  return address && Number(length) <= (isIP(address) === 4 ? 32 : 128) ? `${address}/${length}` : undefined;
}

function partsOf(range: string): [address: string, prefixLength: number] {
  const [address, length] = range.split('/');
  return [address!, Number(length)];
}

function isWithin(address: string, range: string): boolean {
  const [start, length] = partsOf(range);
  const family = isIP(start) === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(start, length, family);
  return isIP(address) === isIP(start) && list.check(address, family);
}
