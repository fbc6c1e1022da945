import { describeObject, type KubeObject } from '../../../model/object.js';
import type { ApiReply } from '../../../model/transport.js';
import type { RoutedRequest } from '../../memory/routing.js';
import { contentOf, describePath, differencesOf } from '../compare/fields.js';
import { START, type Clock } from '../time/clock.js';
import type { StoredChange } from './world.js';

interface TraceLine {
  readonly time: number;
  readonly type: 'operator' | 'workload' | 'server' | 'fault' | 'rest';
  /** Most traces are never read, so a line that takes work is made when it is. */
  readonly text: string | (() => string);
}

/** An excerpt has this many lines from the start of the last step and from its end, and round each fault. */
const [HEAD, TAIL, NEARBY] = [8, 10, 2];
const SHOWN_FIELDS = 3;

/** What happened in one run. It holds no value of any object, so it is the same for a seed and shows no Secret. */
export class Trace {
  private entries: TraceLine[] = [];
  private stepStart = 0;
  /** Set for a trace that shares its entries with one that goes on. */
  private end: number | undefined;

  constructor(private readonly clock: Clock) {}

  add(type: TraceLine['type'], text: TraceLine['text']): void {
    this.entries.push({ time: this.clock.now - START, type, text });
  }

  beginStep(): void {
    this.stepStart = this.entries.length;
  }

  /** A trace that ends here, whatever is added to this one. */
  soFar(): Trace {
    const copy = new Trace(this.clock);
    copy.entries = this.entries;
    copy.end = this.end ?? this.entries.length;
    copy.stepStart = this.stepStart;
    return copy;
  }

  lines(): string[] {
    return this.entries.slice(0, this.end).map(lineOf);
  }

  /** The lines round each fault, and the start and the end of the last step. */
  excerpt(): string[] {
    const [entries, from] = [this.entries.slice(0, this.end), this.stepStart];
    const isShown = (index: number): boolean =>
      (index >= from && (index < from + HEAD || index >= entries.length - TAIL)) ||
      entries.slice(Math.max(0, index - NEARBY), index + NEARBY + 1).some(({ type }) => type === 'fault');

    const lines: string[] = [];
    let skipped = 0;
    entries.forEach((entry, index) => {
      if (!isShown(index)) return void skipped++;
      if (skipped > 0)
        lines.push(skipped === 1 ? lineOf(entries[index - 1]!) : `${'…'.padStart(10)}  ${skipped} lines`);
      lines.push(lineOf(entry));
      skipped = 0;
    });
    return lines;
  }
}

function lineOf({ time, type, text }: TraceLine): string {
  return `${(time / 1000).toFixed(3).padStart(9)}s  ${type.padEnd(8)}  ${typeof text === 'string' ? text : text()}`;
}

/** `patch status of WebApp default/shop`. */
export function describeRequest(request: RoutedRequest): string {
  const { verb, kind, namespace, name, subresource, patchType, body, unrouted } = request;
  if (unrouted) return `${verb} ${unrouted}`;
  if (verb === 'delete' && !name) return `delete each matching ${kind.kind}${namespace ? ` in ${namespace}` : ''}`;
  const created = (body as Partial<KubeObject> | undefined)?.metadata;
  const metadata = { namespace, name: name ?? created?.name ?? `${created?.generateName}*****` };
  if (request.command) return `exec in ${describeObject({ kind: kind.kind, metadata })}`;
  const action = patchType === 'apply' ? 'apply' : verb;
  return `${action} ${subresource ? `${subresource} of ` : ''}${describeObject({ kind: kind.kind, metadata })}`;
}

/** Tells later what a write did: `409 Conflict`, `created`, or the fields that it changed. */
export function describeResult(
  request: RoutedRequest,
  { code, body }: ApiReply,
  changes: readonly StoredChange[],
): () => string {
  if (code >= 400) return () => `${code} ${(body as { reason?: string }).reason ?? 'refused'}`;
  if (request.command) return () => 'started';
  if (request.verb === 'delete' && !request.name && changes.length > 0) return () => 'deleted';
  const name = request.name ?? (body as KubeObject).metadata.name;
  const own = changes.find(
    ({ before, after = before! }) => after.kind === request.kind.kind && after.metadata.name === name,
  );
  const others = changes.length - Number(own !== undefined);
  return () =>
    `${effectOf(own)}${others > 0 ? `, and with it ${others} other ${others > 1 ? 'objects' : 'object'}` : ''}`;
}

function effectOf(change: StoredChange | undefined): string {
  if (!change) return 'no change';
  const { before, after } = change;
  if (!before || !after) return after ? 'created' : 'deleted';
  const differences = [...differencesOf(contentOf(before, []), contentOf(after, []))];
  const fields = [...new Set(differences.map(({ path }) => describePath(path.slice(0, 2))))];
  return `changed ${fields.slice(0, SHOWN_FIELDS).join(', ')}${fields.length > SHOWN_FIELDS ? ', …' : ''}`.trim();
}
