import { groupOf } from '../../model/kind.js';
import { aName, matching, satisfying } from '../../model/options.js';
import type { DiscoveredVersion, ServedKind } from './groups.js';

/** What `findKind` looks for. */
export interface KindQuery {
  /** For messages. */
  readonly text: string;
  /** The groups that it names in full, or may. */
  readonly groups: readonly string[];
  mayBeIn(group: string): boolean;
  /** Of the versions of the groups that it `mayBeIn`, those of the groups that are meant. */
  narrow(versions: readonly DiscoveredVersion[]): readonly DiscoveredVersion[];
  pick(kinds: readonly ServedKind[]): ServedKind | undefined;
}

const anApiVersion = matching(/^([a-z0-9][a-z0-9.-]{0,252}\/)?[a-z][a-z0-9-]{0,62}$/i, '"version" or "group/version"');
const aKindText = matching(
  /^[a-z][a-z0-9-]{0,62}(\.[a-z0-9-]{1,63}){0,32}\.?$/i,
  'a name such as "deploy" or "certificates.cert-manager.io"',
);
const aTypeName = satisfying((value) => typeof value === 'object' && value !== null, 'text, or { apiVersion, kind }');

/** Checks what `findKind` was given. */
export function kindQueryOf(given: string | { readonly apiVersion: string; readonly kind: string }): KindQuery {
  if (typeof given === 'string') {
    aKindText(given, 'findKind: the kind');
    return textQuery(given);
  }
  aTypeName(given, 'findKind: the kind');
  const { apiVersion, kind } = given;
  anApiVersion(apiVersion, 'findKind: apiVersion');
  aName(kind, 'findKind: kind');
  return {
    text: `${kind} in ${apiVersion}`,
    groups: [groupOf(apiVersion)],
    mayBeIn: (group) => group === groupOf(apiVersion),
    narrow: (versions) => versions,
    pick: (kinds) => kinds.find((each) => each.apiVersion === apiVersion && each.kind === kind),
  };
}

/**
 * Reads `name`, `name.group` or `name.version.group` as kubectl does. The group may be cut short, as in
 * `storageclass.storage`, and a short name counts only when no kind has that as a real name.
 */
function textQuery(text: string): KindQuery {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const isVersioned = rest.length > 1 && /^v\d/.test(rest[0]!);
  const readings = [
    ...(isVersioned ? [{ group: rest.slice(1).join('.'), version: rest[0] }] : []),
    { group: rest.join('.'), version: undefined },
  ];
  const groups = readings.map(({ group }) => group).filter(Boolean);
  const isRead = ({ apiVersion }: ServedKind): boolean =>
    readings.some(
      ({ group, version }) =>
        groupOf(apiVersion).startsWith(group) && (!version || apiVersion.split('/').at(-1) === version),
    );
  return {
    text: `"${text}"`,
    groups,
    mayBeIn: (group) => readings.some((reading) => group.startsWith(reading.group)),
    narrow(versions) {
      const named = versions.filter(({ apiVersion }) => groups.includes(groupOf(apiVersion)));
      return named.length > 0 ? named : versions;
    },
    pick(all) {
      const kinds = all.filter(isRead);
      return (
        kinds.find(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)) ??
        kinds.find(({ shortNames }) => shortNames.includes(name))
      );
    },
  };
}
