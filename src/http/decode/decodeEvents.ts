import { defer, filter, map, type OperatorFunction } from 'rxjs';
import { isRecord } from '../../model/json.js';
import type { Decoding, WatchFrame } from '../../model/transport.js';
import { Cursor } from './guided/cursor.js';
import { ObjectReader } from './guided/objectReader.js';
import { parseJson } from './parseJson.js';
import { splitLines } from './splitLines.js';

const CHANGES = ['MODIFIED', 'ADDED', 'DELETED'] as const;
const TYPES: ReadonlySet<unknown> = new Set([...CHANGES, 'BOOKMARK', 'ERROR']);

/** Decodes the bytes of a watch. It emits every whole event up to the first fault, and then errors. */
export function decodeEvents(decoding: Decoding = {}): OperatorFunction<Buffer, WatchFrame> {
  return (source) =>
    defer(() => {
      const reader = new ObjectReader(decoding);
      return source.pipe(
        splitLines(),
        map((line) => changeIn(line, reader) ?? anyEventIn(line.toString())),
        filter((event) => event !== undefined),
      );
    });
}

/** The event in `line`, if that is a change of an object, written as an API server writes it. */
function changeIn(line: Buffer, reader: ObjectReader): WatchFrame | undefined {
  const cursor = new Cursor(line, 0);
  const type = cursor.takeText('{"type":') && CHANGES.find((each) => cursor.takeString(each));
  const read = type && cursor.takeText(',"object":') && reader.read(cursor);
  return read && cursor.takeText('}\n') ? { type, object: read.object, like: read.like } : undefined;
}

/** A blank line has no event. */
function anyEventIn(line: string): WatchFrame | undefined {
  if (line.trim() === '') return undefined;
  const event = parseJson(line);
  if (event === undefined) throw new Error('The watch sent a line that is not valid JSON');
  if (!isRecord(event) || !TYPES.has(event.type) || !isRecord(event.object)) {
    throw new Error('The watch sent JSON that is not an event with a known type and an object');
  }
  return { type: event.type, object: event.object } as WatchFrame;
}
