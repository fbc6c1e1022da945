import { describe, expect, it } from '@jest/globals';
import { from } from 'rxjs';
import { decodeEvents } from '../../../src/http/decode/decodeEvents.js';
import { parseJson } from '../../../src/http/decode/parseJson.js';
import { parseObjects } from '../../../src/http/decode/parseObjects.js';
import { databases } from '../../bench/watch/databases.js';
import { pods } from '../../bench/watch/pods.js';
import { damaged, listsWithSpecs, objectsWithSpecs, singleFaultsOf, spelled } from '../support/jsonTexts.js';
import { checkAll, exactly, lean, leanList, type Route } from '../support/shortcuts.js';

/** The specs that came from `readSpec`. */
const read = new WeakSet();

function readSpec(text: string) {
  const spec = JSON.parse(text);
  read.add(spec);
  return spec;
}

function routeOf(text: string, objects: any): Route {
  if (!Array.isArray(objects)) return 'other';
  if (objects.some((object) => read.has(object?.spec))) return 'cut';
  return text.includes('},"spec":{') ? 'fallback' : 'other';
}

describe.each([false, true])('with a reader of specs, and dropManagedFields %s', (dropManagedFields) => {
  const shortcuts = { readSpec, dropManagedFields };
  const parseList = (text: string) => parseObjects(text, (list) => list.items, shortcuts) as any;

  describe('a list', () => {
    function agrees(text: string): Route {
      const result = parseList(text);
      const comparable = (list: unknown) => exactly(dropManagedFields ? leanList(list) : list);
      expect(comparable(result)).toBe(comparable(parseJson(text)));
      return routeOf(text, result?.items);
    }

    it('is what JSON.parse gives, however it is spelled', () => {
      checkAll(spelled(listsWithSpecs), agrees, { cut: 0.3, fallback: 0.03 });
    });

    it('that is damaged is refused exactly when JSON.parse refuses it', () => {
      checkAll(damaged(spelled(listsWithSpecs)), agrees, { cut: 0.03, fallback: 0.005 });
    });

    it('is refused exactly when JSON.parse refuses it, when it ends at any byte or one is lost, doubled or replaced', () => {
      const item = { metadata: { managedFields: [{}] }, spec: { a: '}"\\', b: [{}, 1], spec: {} }, status: {} };
      for (const faulty of singleFaultsOf(JSON.stringify({ items: [item, item] }))) agrees(faulty);
    });

    it.each([pods, databases])('of $kind.kind has every spec from the reader, in its own object', ({ objectAt }) => {
      const items = [objectAt(0, 0), objectAt(11, 0)];
      const result = parseList(JSON.stringify({ items })).items;
      expect(result.map(lean)).toEqual(items.map(lean));
      expect(result.map(({ spec }) => read.has(spec))).toEqual([true, true]);
    });

    it('has a spec from the reader whole, with the spec and status of its templates, and with no status after it', () => {
      const spec = { templates: [{ metadata: {}, spec: { a: 1 }, status: {} }] };
      const [item] = parseList(JSON.stringify({ items: [{ metadata: {}, spec }] })).items;
      expect([item.spec, read.has(item.spec)]).toEqual([spec, true]);
    });

    it.each([
      ['is not its own', '"template":{"metadata":{},"spec":{"a":1}}'],
      ['is null', '"spec":null'],
      ['is too deep to cut', `"spec":${'{"a":'.repeat(100)}{}${'}'.repeat(100)}`],
    ])('is parsed whole when a spec %s', (_, fields) => {
      expect(agrees(`{"items":[{"metadata":{},${fields}}]}`)).not.toBe('cut');
    });

    it('is parsed whole when a spec is too long to cut', () => {
      const text = `{"items":[{"metadata":{},"spec":{${'"a":{},'.repeat(3_000_000)}"b":{}}}]}`;
      expect(parseList(text).items).toEqual([{ metadata: {}, spec: { a: {}, b: {} } }]);
    });
  });

  it('an event is what JSON.parse gives, with a chunk boundary at any byte', () => {
    const lines = spelled(objectsWithSpecs).map((text) => `{"type":"ADDED","object":${text.replaceAll('\n', '\t')}}\n`);
    function agrees(line: string): Route {
      const bytes = Buffer.from(line);
      const objects: any[] = [];
      from([...bytes.keys()].flatMap((at) => [bytes.subarray(0, at), bytes.subarray(at)]))
        .pipe(decodeEvents(shortcuts))
        .subscribe((event: any) => objects.push(event.object));
      expect(objects).toHaveLength(bytes.length);
      expect(new Set(objects.map(lean).map(exactly))).toEqual(new Set([exactly(lean(JSON.parse(line).object))]));
      return routeOf(line, objects);
    }
    checkAll(lines, agrees, { cut: 0.4, fallback: 0.02 }, 60);
  });
});
