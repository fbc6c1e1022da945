import { filter, map, pipe, type OperatorFunction } from 'rxjs';
import { isRecord } from '../../model/json.js';
import type { WatchFrame } from '../../model/transport.js';
import { parseObjects, type Shortcuts } from './parseObjects.js';
import { splitLines } from './splitLines.js';

const TYPES: ReadonlySet<unknown> = new Set(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']);

/** Decodes the bytes of a watch. It emits every whole event up to the first fault, and then errors. */
export function decodeEvents(shortcuts: Shortcuts = {}): OperatorFunction<Buffer, WatchFrame> {
  return pipe(
    splitLines(),
    map((line) => line.toString()),
    filter((line) => /\S/.test(line)),
    map((line) => eventOf(parseObjects(line, objectsOf, shortcuts))),
  );
}

function objectsOf(event: Record<string, unknown>): unknown[] {
  return [event.object];
}

function eventOf(event: unknown): WatchFrame {
  if (event === undefined) throw new Error('The watch sent a line that is not valid JSON');
  if (!isRecord(event) || !TYPES.has(event.type) || !isRecord(event.object)) {
    throw new Error('The watch sent JSON that is not an event with a known type and an object');
  }
  return { type: event.type, object: event.object } as WatchFrame;
}
