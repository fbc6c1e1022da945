import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import * as z from 'zod';
import { customKind, versionOf } from 'rxkube/crd';
import { cloneJson, deepFreeze } from '../../../src/model/json.js';
import { converting } from '../../../src/webhooks/conversion/converting.js';
import { pruneInPlace } from '../../../src/webhooks/conversion/pruneInPlace.js';
import { backupsIn } from '../../crd/backups.js';

const KEPT = 'rxkube/kept-fields';
const { V1, V2, V3, Stored2, Old1 } = backupsIn('example.com');
const [v1, v2, v3] = [V1, V2, V3].map(({ apiVersion }) => apiVersion);
const { convert } = converting([V1, V2, V3]);
const backup = (apiVersion, content) => ({ apiVersion, kind: 'Backup', metadata: { name: 'a' }, ...content });

/** The conversion of a kind whose specs hold anything, by converters of the whole object. */
function conversionBy(toStored, fromStored = (it) => it) {
  const spec = z.looseObject({});
  const Open = customKind({
    group: 'example.com',
    version: 'v1',
    kind: 'Backup',
    plural: 'backups',
    namespaced: true,
    spec,
  });
  return converting([versionOf(Open, { version: 'v2', spec, toStored, fromStored })]).convert;
}
const ofSpec = (change) => (object) => ({ ...object, spec: object.spec && change(object.spec) });

/** v1 has `port`, `cert` and `hosts` of v2's `net`, and v2 has no object or list that would be empty. */
const unlessEmpty = (it) => (Object.values(it).some((value) => value !== undefined) ? it : undefined);
const flattening = conversionBy(
  ofSpec(({ net }) => ({
    port: net?.port,
    cert: net?.tls?.cert,
    hosts: unlessEmpty(net?.hosts?.filter(({ ip }) => !ip) ?? []),
  })),
  ofSpec(({ port, cert, hosts }) => ({ net: unlessEmpty({ port, tls: unlessEmpty({ cert }), hosts }) })),
);

/** What becomes of a v2 spec when a client of v1 replaces it with `edit` of what it read. */
function afterEdit(conversion, spec, edit) {
  const old = conversion(backup(v2, { spec }), v1);
  return conversion({ ...old, spec: edit(old.spec) }, v2).spec;
}

describe('converting', () => {
  it.each([
    [[V1], 'must include a version from versionOf'],
    [[], 'must include a version from versionOf'],
    [[{ ...V1 }], 'kinds[0] must be a kind from customKind or versionOf'],
    [[V2, backupsIn('other.example.com').V2], 'give each kind its own hook'],
    [[V2, Old1], 'two of the kinds are named'],
  ])('refuses kinds that are not the versions of one: %#', (kinds, cause) => {
    expect(() => converting(kinds)).toThrow(cause);
  });

  it('names a version that it does not know', () => {
    expect(() => convert(backup(v1, {}), 'example.com/v7')).toThrow('has no version example.com/v7 here');
  });

  it('invents no spec, even when the converter does', () => {
    expect(convert(backup(v1, {}), v2)).toStrictEqual(backup(v2, {}));
  });

  it("takes only labels and annotations from a converter's metadata, and sets the rest", () => {
    const metadata = { name: 'a', uid: 'u', annotations: { a: 'b' }, managedFields: [{ manager: 'm' }] };
    const conversion = conversionBy(() => ({ kind: 'Other', metadata: { name: 'b', labels: { c: 'd' } } }));
    expect(conversion(backup(v2, { metadata }), v1)).toEqual(
      backup(v1, { metadata: { ...metadata, labels: { c: 'd' } } }),
    );
  });

  it('gives a converter a copy, which it may change', () => {
    const conversion = conversionBy((object) => (delete object.spec.zone, object));
    const object = deepFreeze(backup(v2, { spec: { zone: 'UTC' } }));
    expect(conversion(conversion(object, v1), v2)).toEqual(object);
  });

  it.each([() => undefined, async () => Promise.reject(new Error('late'))])(
    'refuses a result that is no object: %#',
    (toStored) => {
      expect(() => conversionBy(toStored)(backup(v2, {}), v1)).toThrow('toStored of v2 must return an object');
    },
  );

  it('converts an object that is deeper than the stack', () => {
    const deep = () => JSON.parse(`${'{"a":'.repeat(9_000)}1${'}'.repeat(9_000)}`);
    const back = convert(convert(backup(v2, { spec: { data: deep(), extra: deep() } }), v1), v2);
    expect(Object.keys(back.spec).sort()).toEqual(['data', 'extra']);
  });
});

describe('kept fields', () => {
  it('are stored in the documented form', () => {
    const spec = { zone: 'UTC', targets: [{ name: 'a', region: 'north' }] };
    expect(convert(backup(v2, { spec }), v1).metadata.annotations[KEPT]).toMatchInlineSnapshot(
      `"{"v2":{"fields":{"spec":{"fields":{"targets":{"items":[{"is":"d9d719b27480","key":"0eb5b8d6f81b","loss":{"fields":{"region":{"value":"north"}}}}]},"zone":{"value":"UTC"}}}}}}"`,
    );
  });

  it('come back after the storage version has moved', () => {
    const object = backup(v2, { spec: { replicas: 1, zone: 'UTC' } });
    expect(converting([Stored2, Old1]).convert(convert(object, v1), v2)).toEqual(object);
  });

  it('of a version that this replica does not know yet are passed on', () => {
    const object = backup(v3, { spec: { size: 1, tier: 'gold' } });
    const older = converting([V1, V2]).convert;
    expect(convert(older(older(convert(object, v1), v2), v1), v3)).toEqual(object);
  });

  it('give way to an edit of the field that they were rounded to', () => {
    const conversion = conversionBy(
      ofSpec(({ ms, note }) => ({ seconds: Math.round(ms / 1000), note })),
      ofSpec(({ seconds, note }) => ({ ms: seconds * 1000, note })),
    );
    expect(afterEdit(conversion, { ms: 1400 }, (spec) => ({ ...spec, note: 'a' }))).toEqual({ ms: 1400, note: 'a' });
    expect(afterEdit(conversion, { ms: 1400 }, () => ({ seconds: 5 }))).toEqual({ ms: 5000 });
  });

  it('give way to a live field that they would override, while the others come back', () => {
    const conversion = conversionBy(ofSpec(({ every, cron }) => ({ cron: every ? `*/${every}` : cron })));
    const spec = { every: 5, zone: 'UTC' };
    expect(afterEdit(conversion, spec, (same) => same)).toEqual(spec);
    expect(afterEdit(conversion, spec, () => ({ cron: '0' }))).toEqual({ cron: '0', zone: 'UTC' });
  });

  it('bring back no parent that was removed', () => {
    expect(afterEdit(convert, { zone: 'UTC' }, () => undefined)).toBeUndefined();
  });

  it('bring back no object that the client saw and removed', () => {
    const conversion = conversionBy(ofSpec(({ net }) => ({ net: net && { port: net.port } })));
    expect(afterEdit(conversion, { net: { port: 80, zone: 'eu' } }, () => ({}))).toEqual({});
  });

  it('join a parent that an edit creates, and outlast one that it empties', () => {
    expect(afterEdit(flattening, { net: { zone: 'eu' } }, () => ({ port: 80 }))).toEqual({
      net: { port: 80, zone: 'eu' },
    });
    expect(afterEdit(flattening, { net: { port: 80, zone: 'eu' } }, () => ({}))).toEqual({ net: { zone: 'eu' } });
  });

  it('bring back no parent that would lack a required field', () => {
    const names = { group: 'example.com', version: 'v1', kind: 'Backup', plural: 'backups', namespaced: true };
    const Flat = versionOf(customKind({ ...names, spec: z.object({ url: z.string().optional() }) }), {
      version: 'v2',
      spec: z.object({ git: z.object({ url: z.string(), depth: z.int() }).optional() }),
      toStored: ofSpec(({ git }) => ({ url: git?.url })),
      fromStored: ofSpec(({ url }) => ({ git: url && { url } })),
    });
    expect(afterEdit(converting([Flat]).convert, { git: { url: 'a', depth: 1 } }, () => ({}))).toEqual({});
  });

  it('follow items without keys that move, or are edited in place, and no others', () => {
    const conversion = conversionBy(ofSpec(({ list }) => ({ list: list.map(({ n }) => ({ n })) })));
    const [one, two] = [1, 2].map((n) => ({ n, more: n }));
    const after = (...ns) => afterEdit(conversion, { list: [one, two] }, () => ({ list: ns.map((n) => ({ n })) })).list;
    expect(after(2, 0, 1)).toEqual([two, { n: 0 }, one]);
    expect(after(1, 7)).toEqual([one, { n: 7, more: 2 }]);
    expect(after(2, 7)).toEqual([two, { n: 7 }]);
  });

  it('keep the rest of a list of which the old version holds one item, and repeat none', () => {
    const conversion = conversionBy(
      ofSpec(({ hosts }) => ({ host: hosts[0] })),
      ofSpec(({ host }) => ({ hosts: [host] })),
    );
    expect(afterEdit(conversion, { hosts: ['a', 'b'] }, () => ({ host: 'c' }))).toEqual({ hosts: ['c', 'b'] });
    expect(afterEdit(conversion, { hosts: ['a', 'b'] }, () => ({ host: 'b' }))).toEqual({ hosts: ['b'] });
  });

  it('keep the items that a converter leaves out, when the others are edited', () => {
    const conversion = conversionBy(ofSpec(({ list }) => ({ list: list.filter(({ bucket }) => !bucket) })));
    const list = [{ name: 'a', bucket: 's3' }, { name: 'b' }, { name: 'c', bucket: 's3' }];
    const edited = [{ name: 'b', path: '/' }, { name: 'c' }];
    expect(afterEdit(conversion, { list }, () => ({ list: edited }))).toEqual({ list: [list[0], ...edited] });
  });

  it('count against the limit together with the other annotations', () => {
    const metadata = { annotations: { large: 'a'.repeat(200_000) } };
    expect(() => convert(backup(v2, { metadata, spec: { zone: 'é'.repeat(40_000) } }), v1)).toThrow(
      'too large to keep',
    );
  });
});

describe('for random objects', () => {
  const text = fc.constantFrom('a', 'b', 'c', '');
  const some = (fields) => fc.record(fields, { requiredKeys: [] });
  const json = fc.jsonValue({ maxDepth: 2 });
  const targets = (more) =>
    fc.uniqueArray(fc.record({ name: text, path: text, ...more }, { requiredKeys: ['name'] }), {
      selector: ({ name }) => name,
    });
  const objectOf = (apiVersion, spec, status = {}) =>
    some({ spec: some(spec), status: some({ count: fc.nat(3), ...status }) }).map((it) =>
      cloneJson(backup(apiVersion, it)),
    );
  const inV1 = objectOf(v1, { copies: fc.nat(3), legacy: text, data: json, targets: targets({}) });
  const inV2 = objectOf(
    v2,
    { replicas: fc.nat(3), zone: text, extra: json, targets: targets({ region: text }) },
    { phase: text },
  );
  const anyObject = fc.oneof(inV1, inV2, objectOf(v3, { size: fc.nat(3), tier: text }));
  const route = fc.array(fc.constantFrom(v1, v2, v3), { maxLength: 6 });
  const check = (...args) => fc.assert(fc.property(...args), { seed: 20261231, numRuns: 500 });

  it('any route through the versions leads back to the same object, with no annotation', () => {
    check(anyObject, route, (object, versions) => {
      expect([...versions, object.apiVersion].reduce((it, version) => convert(it, version), object)).toEqual(object);
    });
  });

  it('a client reads back what it wrote, whatever was kept for another version', () => {
    check(inV2, inV1, (earlier, written) => {
      const { metadata } = convert(earlier, v1);
      const { spec, status } = convert(convert({ ...written, metadata }, v2), v1);
      expect({ spec, status }).toEqual({ spec: written.spec, status: written.status });
    });
  });

  it('kept fields come back after any edit of the others, whichever parents it creates or empties', () => {
    const shown = some({ port: fc.nat(2), cert: text, hosts: fc.constant([{ name: 'a' }]) });
    const hidden = some({ zone: text, cipher: text, host: fc.constant({ name: 'b', ip: '1' }) });
    const specOf = ({ port, cert, hosts = [] }, { zone, cipher, host }) => {
      const net = {
        port,
        zone,
        tls: unlessEmpty({ cert, cipher }),
        hosts: unlessEmpty(host ? [host, ...hosts] : hosts),
      };
      return cloneJson({ net: unlessEmpty(net) });
    };
    check(shown, hidden, shown, (before, kept, after) => {
      expect(afterEdit(flattening, specOf(before, kept), () => ({ ...after }))).toEqual(specOf(after, kept));
    });
  });

  it('converters that sort, filter and fill in lose nothing either', () => {
    const conversion = conversionBy(
      ofSpec(({ list }) => ({ list: list?.filter(({ n }) => n !== 0).sort((a, b) => (a.n ?? 0) - (b.n ?? 0)) })),
      ofSpec(({ list }) => ({ list: list?.map(({ n, name }) => ({ n: n ?? 1, name })), filled: true })),
    );
    const spec = some({ list: fc.array(some({ n: fc.nat(2), name: text, more: text })), other: json });
    check(spec, (given) => {
      const object = cloneJson(backup(v2, { spec: given }));
      expect(conversion(conversion(object, v1), v2)).toEqual(object);
    });
  });

  it('no annotation makes a conversion throw, or changes a live field or the metadata', () => {
    const { node } = fc.letrec((tie) => ({
      node: fc.oneof(
        { maxDepth: 5 },
        json,
        some({ value: json, was: text }),
        fc.record({
          fields: fc.dictionary(fc.constantFrom('spec', 'metadata', 'targets', 'replicas', '__proto__'), tie('node')),
        }),
        some({
          items: fc.array(some({ loss: tie('node') }), { maxLength: 2 }),
          more: fc.array(json, { maxLength: 2 }),
        }),
      ),
    }));
    check(node, (kept) => {
      const metadata = { name: 'a', annotations: { [KEPT]: JSON.stringify({ v2: kept }) } };
      const spec = { copies: 1, targets: [{ name: 'a' }] };
      const read = convert(backup(v1, { metadata, spec }), v2);
      // The server prunes what else the annotation adds.
      pruneInPlace(read.spec, V2['~crd'].spec.versions[0].schema.openAPIV3Schema.properties.spec);
      expect([read.metadata, read.spec]).toEqual([{ name: 'a' }, { replicas: 1, targets: spec.targets }]);
    });
  });
});
