import { describe, expect, it } from '@jest/globals';
import { from } from 'rxjs';
import { decodeEvents } from '../../../src/http/decode/decodeEvents.js';
import { parseJson } from '../../../src/http/decode/parseJson.js';
import { parseWithoutManagedFields } from '../../../src/http/decode/parseWithoutManagedFields.js';
import { databases } from '../../bench/watch/databases.js';
import { pods } from '../../bench/watch/pods.js';
import { damaged, kubeObjects, lists, singleFaultsOf, spelled } from '../support/jsonTexts.js';
import { checkAll, exactly, lean, leanList, type Route } from '../support/shortcuts.js';

/** How `result` came about, where `whole` is what JSON.parse gives. A fallback is a whole parse in spite of a list to cut. */
function routeOf(text: string, result: unknown, whole: unknown): Route {
  if (exactly(result) !== exactly(whole)) return 'cut';
  return whole !== undefined && text.includes('"managedFields":[{"manager"') ? 'fallback' : 'other';
}

describe('parseWithoutManagedFields', () => {
  const parseList = (text: string) => parseWithoutManagedFields(text, (list) => list.items) as any;

  function agrees(text: string): Route {
    const [result, whole] = [parseList(text), parseJson(text)];
    expect(exactly(leanList(result))).toBe(exactly(leanList(whole)));
    return routeOf(text, result, whole);
  }

  it('gives what JSON.parse gives, however the list is spelled', () => {
    checkAll(spelled(lists), agrees, { cut: 0.3, fallback: 0.05 });
  });

  it('refuses exactly the damaged lists that JSON.parse refuses', () => {
    checkAll(damaged(spelled(lists)), agrees, { cut: 0.03, fallback: 0.01 });
  });

  it('refuses exactly what JSON.parse refuses, when the text ends at any byte or one is lost, doubled or replaced', () => {
    const managedFields = [{ manager: 'a\u0001', fieldsV1: { 'k:{"b":1}': { '.': {} }, c: {} } }, {}];
    const text = JSON.stringify({ items: [{ metadata: { name: 'a', managedFields, uid: '' } }] });
    for (const faulty of singleFaultsOf(text)) agrees(faulty);
  });

  it.each([pods, databases])('cuts those of every $kind.kind of a list', ({ objectAt }) => {
    const items = [objectAt(0, 0), objectAt(1, 0)];
    expect(parseList(JSON.stringify({ items }))).toEqual({ items: items.map(lean) });
  });

  it("leaves those in a pod template, a spec and an annotation, where they are a user's data", () => {
    const metadata = { managedFields: [{ manager: 'mine', fieldsV1: { 'f:a': {} } }] };
    const annotations = { copy: JSON.stringify({ metadata }) };
    const item = { metadata: { annotations, ...metadata }, spec: { ...metadata, template: { metadata } } };
    expect(lean(parseList(JSON.stringify({ items: [item] })).items[0])).toEqual(lean(item));
  });

  it.each([
    ['deep', `${'{"f:a":'.repeat(100)}{}${'}'.repeat(100)}`],
    ['long', `{${'"a":{},'.repeat(3_000_000)}"b":{}}`],
  ])('parses those that are too %s to cut', (_, fields) => {
    const text = `{"items":[{"metadata":{"name":"a","managedFields":[{"fieldsV1":${fields}}]}}]}`;
    expect(lean(parseList(text).items[0])).toEqual({ metadata: { name: 'a' } });
  });
});

describe('decodeEvents, when managed fields are dropped', () => {
  /** The one event in `chunks`, or `undefined` after an error. */
  function decode(...chunks: Buffer[]): any {
    let event: unknown;
    from(chunks)
      .pipe(decodeEvents({ dropManagedFields: true }))
      .subscribe({ next: (frame) => (event = frame), error: () => undefined });
    return event;
  }

  const lines = spelled(kubeObjects).map((text) => `{"type":"MODIFIED","object":${text.replaceAll('\n', '\t')}}\n`);

  function agrees(line: string): Route {
    const [result, whole] = [decode(Buffer.from(line)).object, JSON.parse(line).object];
    expect(exactly(lean(result))).toBe(exactly(lean(whole)));
    return routeOf(line, result, whole);
  }

  it('gives what JSON.parse gives, however the event is spelled', () => {
    checkAll(lines, agrees, { cut: 0.4, fallback: 0.05 });
  });

  it('gives what JSON.parse gives, with a chunk boundary at any byte', () => {
    function agreesWhenSplit(line: string): Route {
      const bytes = Buffer.from(line);
      const objects = [...bytes.keys()].map((at) => decode(bytes.subarray(0, at), bytes.subarray(at)).object);
      expect(new Set(objects.map(exactly))).toEqual(new Set([exactly(decode(bytes).object)]));
      return agrees(line);
    }
    checkAll(lines, agreesWhenSplit, { cut: 0.4, fallback: 0.05 }, 30);
  });

  it.each([pods, databases])('cuts those of a $kind.kind', ({ objectAt }) => {
    const event = { type: 'MODIFIED', object: objectAt(7, 1) };
    expect(decode(Buffer.from(`${JSON.stringify(event)}\n`)).object).toEqual(lean(event.object));
  });
});
