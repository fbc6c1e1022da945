import assert from 'node:assert/strict';
import fc from 'fast-check';
import { from } from 'rxjs';
import { ObjectCache } from '../../../src/cluster/watch/objectCache.js';
import { isRawObject } from '../../../src/cluster/client/replies.js';
import { decodeEvents } from '../../../src/http/decode/decodeEvents.js';
import { ListDecoder } from '../../../src/http/decode/listDecoder.js';
import { deepFreeze, getField, isRecord } from '../../../src/model/json.js';
import { jsonIn, writeJson } from '../../../src/model/jsonText.js';
import { defineKind } from '../../../src/model/kind.js';
import type { Decoding } from '../../../src/model/transport.js';
import { isDeeplyFrozen } from '../../support/objects.js';
import { damages, events, gaps, lists, objects, textOf } from './jsonTexts.js';

// What the decoder promises, as properties. The spec runs each briefly, and `npm run fuzz` for as long as it is told.

const kind = defineKind<any>({ apiVersion: 'v1', kind: 'Thing', plural: 'things', namespaced: true });

/** Tells apart all that differs, 0 and -0 too, but for the order of keys. */
export const exactly = (value: unknown): string =>
  writeJson(value, {
    sortKeys: true,
    textOf: (part) => (typeof part === 'string' ? JSON.stringify(part) : Object.is(part, -0) ? '-0' : String(part)),
  });

const parsed = (text: string): any => jsonIn(Buffer.from(text, 'latin1').toString());

/** `text` in chunks of these sizes, over and over. */
function chunksOf(text: string, sizes: readonly number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let at = 0; at < text.length;) {
    chunks.push(Buffer.from(text.slice(at, (at += sizes[chunks.length % sizes.length]!)), 'latin1'));
  }
  return chunks;
}

/** Takes `metadata.managedFields` from an object, as the cluster does when the transport has not. */
function lean(object: any, { dropManagedFields }: Decoding): any {
  if (!dropManagedFields || !isRecord(object) || !isRecord(object.metadata)) return object;
  const { managedFields, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** A sort of reply. Each function gives `undefined` for a text that it refuses. */
export interface Reply {
  decode(text: string, decoding: Decoding, sizes?: readonly number[]): any;
  parse(text: string): any;
  /** The part of either result that must agree. */
  essence(value: any, decoding: Decoding): unknown;
}

export const anEvent: Reply = {
  decode(text, decoding, sizes = [Infinity]) {
    let frame: unknown;
    from(chunksOf(`${text}\n`, sizes))
      .pipe(decodeEvents(decoding))
      .subscribe({ next: (each) => (frame = each), error: (error) => assert.match(error.message, /^The watch sent/) });
    return frame;
  },
  parse(text) {
    const event = parsed(text);
    return ['ADDED', 'MODIFIED'].includes(event?.type) && isRecord(event.object) ? event : undefined;
  },
  essence: ({ type, object }, decoding) => [type, lean(object, decoding)],
};

export const aList: Reply = {
  decode: (text, decoding, sizes = [Infinity]) =>
    chunksOf(text, sizes)
      .reduce((decoder, chunk) => decoder.write(chunk), new ListDecoder(decoding))
      .end(),
  parse: parsed,
  essence: (list, decoding) =>
    Array.isArray(list?.items) ? { ...list, items: list.items.map((item: unknown) => lean(item, decoding)) } : list,
};

/** Checks that the decoder refuses `text` or reads it as `JSON.parse` does, which need not see what is dropped. */
export function checkAgrees(reply: Reply, text: string, decoding: Decoding, sizes?: readonly number[]): any {
  const decoded = reply.decode(text, decoding, sizes);
  let wanted = reply.parse(text);
  if (wanted === undefined && decoded !== undefined && decoding.dropManagedFields) {
    const readings = [...text.matchAll(/(?<=(?:Fields|anagedFields)":)\[[^[\]]*\]/g)].map(({ 0: list, index }) =>
      reply.parse(`${text.slice(0, index)}[]${text.slice(index + list.length)}`),
    );
    wanted = readings.find((each) => each !== undefined);
  }
  const [got, expected] = [decoded, wanted].map((each) => each !== undefined && exactly(reply.essence(each, decoding)));
  assert.equal(got, expected);
  return decoded;
}

/** Checks that each part of `value` which equals the one at the same place in `like` is that one. */
function checkShares(value: any, like: any, depth = 0): void {
  if (value === like || !value || !like || typeof value !== 'object' || typeof like !== 'object') return;
  // Deeper parts are shared whole or not at all.
  if (Array.isArray(value) !== Array.isArray(like) || depth > 200) return;
  if (depth < 8) assert.notEqual(exactly(value), exactly(like), 'an equal part is not shared');
  for (const key of Object.keys(value)) checkShares(value[key], getField(like, key), depth + 1);
}

const chunkings = fc.oneof(
  fc.constant([Infinity]),
  fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 3000 })), { minLength: 1, maxLength: 4 }),
);
const maybeDamages = fc.oneof(fc.constant(undefined), damages);

/** Reads an earlier version, and then a later one that may be damaged, beside the earlier or beside something else. */
function agreement(reply: Reply, trees: typeof events, indent: string, firstIn: (decoded: any) => any) {
  const strangers = fc.oneof(
    fc.constant(undefined),
    fc.constant(undefined),
    objects.map((tree) => deepFreeze(parsed(textOf(tree, 'after')))),
    fc.constant({ metadata: new Map(), spec: new Date(0), status: Object.freeze([NaN, undefined]) }),
  );
  const inputs = { tree: trees, gap: gaps(indent), damage: maybeDamages, sizes: chunkings, stranger: strangers };
  return fc.property(fc.record(inputs), fc.boolean(), ({ tree, gap, damage, sizes, stranger }, dropManagedFields) => {
    const earlier = checkAgrees(reply, textOf(tree, 'before'), { dropManagedFields });
    const like = stranger ?? deepFreeze(firstIn(earlier));
    const text = textOf(tree, 'after', gap);
    checkAgrees(reply, damage?.(text) ?? text, { dropManagedFields, held: () => like }, sizes);
  });
}

/** Versions of a few objects come to a cache in events and lists. A delayed event is read before the one ahead is taken in. */
const caching = fc.property(
  fc.record({
    trees: fc.array(objects, { minLength: 1, maxLength: 2 }),
    steps: fc.array(
      fc.record({
        by: fc.constantFrom('event', 'event', 'delayed event', 'list'),
        which: fc.nat(1),
        side: fc.constantFrom('before', 'after'),
        gap: gaps(' '),
        sizes: chunkings,
      }),
      { minLength: 3, maxLength: 6 },
    ),
    dropManagedFields: fc.boolean(),
    isTransformed: fc.boolean(),
  }),
  ({ trees, steps, dropManagedFields, isTransformed }) => {
    const transform = ({ status, spec, ...rest }: any) => ({ ...rest, spec: { ...spec, a: 1 }, moved: [status] });
    const cache = new ObjectCache({ kind, dropManagedFields }, isTransformed ? transform : undefined, assert.ifError);
    const pending: (() => void)[] = [];

    function expectIn(text: string, takeIn: () => void): void {
      const sent = { ...lean(parsed(text), cache.decoding), apiVersion: 'v1', kind: 'Thing' };
      const previous = cache.get(sent.metadata);
      takeIn();
      const object = cache.get(sent.metadata);
      assert.equal(exactly(object), exactly(isTransformed ? transform(sent) : sent));
      assert.ok(isDeeplyFrozen(object));
      checkShares(object, previous);
    }

    for (const { by, which, side, gap, sizes } of steps) {
      const text = textOf(trees[which % trees.length]!, side, gap);
      assert.ok(isRawObject(parsed(text)));
      if (by !== 'list') {
        const { object, like } = anEvent.decode(`{"type":"MODIFIED","object":${text}}`, cache.decoding, sizes);
        pending.push(() => expectIn(text, () => cache.apply('MODIFIED', object, like)));
      }
      if (by !== 'delayed event') for (const takeIn of pending.splice(0)) takeIn();
      if (by !== 'list') continue;
      expectIn(text, () => {
        cache.addPage(aList.decode(`{"items":[${text}]}`, cache.decoding, sizes).items);
        cache.finishList();
      });
    }
  },
);

export const LAWS: Record<string, fc.IProperty<any>> = {
  'an event is what JSON.parse gives': agreement(anEvent, events, ' \t', (event) => event?.object),
  'a list is what JSON.parse gives': agreement(aList, lists, '\r\n  ', (list) => list?.items?.[0]),
  'a cached object is what was sent, is deeply frozen, and shares every equal part with its previous version': caching,
};
