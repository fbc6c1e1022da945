import { describe, expect, it } from '@jest/globals';
import * as z from 'zod';
import { crdOf, crdsOf, customKind, installCrds, migrateStorage, versionOf } from 'rxkube/crd';
import { ConfigMap } from 'rxkube/kinds';
import { memoryCluster } from 'rxkube/testing';
import { backupsIn } from './backups.js';

const { V1, V2, V3, Stored2 } = backupsIn('example.com');
const names = { group: 'example.com', version: 'v1', kind: 'Thing', plural: 'things', namespaced: false };
const Thing = customKind({ ...names, spec: z.object({}) });
const plain = { version: 'v9', spec: z.object({}), toStored: (it) => it, fromStored: (it) => it };
const conversion = { service: { name: 'hooks', namespace: 'system' } };

describe('versionOf', () => {
  it('gives a frozen kind with the names and scope of the stored one', () => {
    const kind = versionOf(Thing, plain);
    expect(kind).toEqual({ apiVersion: 'example.com/v9', kind: 'Thing', plural: 'things', namespaced: false });
    expect(Object.isFrozen(kind)).toBe(true);
  });

  it.each([
    [ConfigMap, plain, 'must be the stored version'],
    [V2, plain, 'must be the stored version'],
    [V1, { ...plain, version: 'v1' }, 'v1 is the stored version of Backup'],
    [V1, { ...plain, toStored: undefined }, 'option "toStored" is required'],
    [V1, { ...plain, plural: 'others' }, 'option "plural" is unknown'],
    [V1, { ...plain, deprecated: 'two\nlines' }, 'option "deprecated" must be true, false, or one line'],
    [V1, { ...plain, spec: z.object({ at: z.date() }) }, 'Backup.spec.at'],
  ])('refuses a bad declaration, and names the cause: %#', (stored, definition, cause) => {
    expect(() => versionOf(stored, definition)).toThrow(cause);
  });
});

describe('crdsOf', () => {
  it('gives one definition for each kind, and a conversion only to one with several versions', () => {
    const [backups, things, ...rest] = crdsOf([V2, Thing, V3, V1, V2], { conversion });
    expect([things, rest]).toEqual([crdOf(Thing), []]);
    expect(backups.spec.versions).toMatchObject([
      { name: 'v1', storage: true, served: true },
      { name: 'v2', storage: false, served: true },
      { name: 'v3', storage: false, deprecated: true, deprecationWarning: 'v3 was a mistake' },
    ]);
    const clientConfig = { service: { ...conversion.service, port: 443, path: '/convert' } };
    const webhook = { conversionReviewVersions: ['v1'], clientConfig };
    expect(backups.spec.conversion).toEqual({ strategy: 'Webhook', webhook });
  });

  it('adds the stored version when it is left out, and lists one that is not served', () => {
    const [{ spec }] = crdsOf([versionOf(V1, { ...plain, served: false })], { conversion });
    expect(spec.versions.map(({ name, served }) => `${name} ${served}`)).toEqual(['v1 true', 'v9 false']);
  });

  it.each([
    ['https://127.0.0.1:1', 'https://127.0.0.1:1/convert'],
    ['https://127.0.0.1:1/base/', 'https://127.0.0.1:1/base/convert'],
    ['https://127.0.0.1:1/convert', 'https://127.0.0.1:1/convert'],
    ['https://convert', 'https://convert/convert'],
  ])('ends the url %s with the path once', (url, expected) => {
    expect(crdsOf([V2], { conversion: { url } })[0].spec.conversion.webhook.clientConfig).toEqual({ url: expected });
  });

  it('refuses converters with no conversion, as do crdOf and installCrds', async () => {
    const cluster = memoryCluster();
    expect(() => crdsOf([V1, V2])).toThrow('needs the option "conversion"');
    expect(() => crdOf(V2)).toThrow('use crdsOf');
    await expect(installCrds(cluster, [V2])).rejects.toThrow('needs the option "conversion"');
    expect(cluster.requests).toEqual([]);
  });

  it.each([
    [[V1, Stored2], conversion, 'its other versions with versionOf'],
    [[V2, versionOf(V1, { ...plain, version: 'v2' })], conversion, 'are both example.com/v2'],
    [[V2], {}, 'needs either "service" or "url"'],
    [[V2], { url: 'http://127.0.0.1' }, 'must be an https URL'],
  ])('refuses what makes no definition, and names the cause: %#', (kinds, address, cause) => {
    expect(() => crdsOf(kinds, { conversion: address })).toThrow(cause);
  });
});

it('migrateStorage refuses bad arguments before it sends anything', async () => {
  const cluster = memoryCluster();
  await expect(migrateStorage(cluster, [V1])).rejects.toThrow('expected a Kind');
  await expect(migrateStorage(cluster, V1, { concurrency: 0 })).rejects.toThrow('option "concurrency"');
  await expect(migrateStorage(cluster, V1, { signal: AbortSignal.abort(new Error('no')) })).rejects.toThrow('no');
  expect(cluster.requests).toEqual([]);
});
