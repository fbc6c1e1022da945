import { describe, expect, it } from '@jest/globals';
import { converting } from '../../../src/webhooks/conversion/converting.js';
import { pruneInPlace } from '../../../src/webhooks/conversion/pruneInPlace.js';
import { releaseOf } from './releases.js';

const pool = (version, spec) => ({ apiVersion: `example.com/${version}`, kind: 'Pool', metadata: { name: 'a' }, spec });
const otherThan = (version) => (version === 'v1' ? 'v2' : 'v1');

describe.each(['spread', 'rebuild'])('in a rollout that adds a field, with converters that %s', (style) => {
  /** A conversion by each release, after which the server prunes by the new definition. */
  function rollout(names, oldNames = {}) {
    const installed = releaseOf('example.com', style, names);
    const by = (kinds) => (object, version) => {
      const converted = converting(kinds).convert(object, `example.com/${version}`);
      const { schema } = installed[version === 'v1' ? 0 : 1]['~crd'].spec.versions[0];
      return { ...converted, spec: pruneInPlace(converted.spec, schema.openAPIV3Schema.properties.spec) };
    };
    return { old: by(releaseOf('example.com', style, oldNames)), next: by(installed) };
  }
  const specIn = (version, name) => ({
    [version === 'v1' ? 'replicas' : 'size']: 1,
    [version === 'v1' ? 'disk' : 'volume']: { gb: 1, [name]: 'ssd' },
    nodes: [{ name: 'a' }, { name: 'b', [name]: 'silver' }],
    [name]: 'gold',
  });
  const flat = (version, more) => pool(version, { nodes: [{ name: 'a', ...more }], ...more });
  const both = { v1: 'tier', v2: 'tier' };

  it('a client of the other version sees a field that both have', () => {
    expect(rollout(both).old(flat('v1', { tier: 'gold' }), 'v2').spec).toEqual(flat('v2', { tier: 'gold' }).spec);
  });

  describe.each([
    ['old', 'old'],
    ['old', 'next'],
    ['next', 'old'],
  ])('there by the %s release and back by the %s one', (first, second) => {
    it.each([
      ['v1', both],
      ['v2', both],
      ['v1', { v1: 'tier' }],
      ['v2', { v2: 'tier' }],
    ])('a field of %s survives: %j', (version, names) => {
      const releases = rollout(names);
      for (const object of [flat(version, { tier: 'gold' }), pool(version, { tier: 'gold' })]) {
        expect(releases[second](releases[first](object, otherThan(version)), version).spec).toEqual(object.spec);
      }
    });

    it.each([
      ['v1', both, {}],
      ['v1', { v1: 'tier' }, {}],
      ['v2', { v2: 'tier' }, {}],
      ['v1', { v1: 'tier', v2: 'grade' }, {}],
      ['v2', { v1: 'tier', v2: 'grade' }, {}],
      ['v2', both, { v2: 'tier' }],
      ['v1', both, { v2: 'tier' }],
    ])('the new release finds a field of %s that is renamed or moved: %j after %j', (version, names, oldNames) => {
      const releases = rollout(names, oldNames);
      const object = pool(version, specIn(version, names[version]));
      const back = releases[second](releases[first](object, otherThan(version)), version);
      expect(releases.next(releases.next(back, otherThan(version)), version)).toEqual(object);
    });

    it.each([{}, { v1: 'tier' }, { v2: 'tier' }])('an edit of the field wins: after %j', (oldNames) => {
      const releases = rollout(both, oldNames);
      const { metadata } = releases[first](flat('v1', { tier: 'gold' }), 'v2');
      const edited = flat('v2', { tier: 'iron' });
      const stored = releases[second]({ ...edited, metadata }, 'v1');
      expect(releases.next(stored, 'v2').spec).toEqual(edited.spec);
    });
  });

  it('the new release does not bring back a field that a client saw and removed', () => {
    const { old, next } = rollout(both);
    const { metadata } = old(flat('v2', { tier: 'gold' }), 'v1');
    expect(next({ ...flat('v1'), metadata }, 'v2')).toEqual(flat('v2'));
  });

  it('the annotation names the fields that were passed on', () => {
    expect(rollout(both).old(pool('v1', { tier: 'gold' }), 'v2').metadata.annotations).toEqual({
      'rxkube/kept-fields': '{"v1":{"fields":{"spec":{"fields":{"tier":{"value":"gold"}}}},"passed":[".spec.tier"]}}',
    });
  });
});
