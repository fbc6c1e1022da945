import { gzipSync } from 'node:zlib';
import type { Stored, Workload } from './workload.js';

/** What a reader must have been told of, when a step is over. */
export interface Expected {
  readonly changes: number;
  /** The sum of the resource versions of those changes' objects. */
  readonly versionSum?: number;
  /** The object of the last change. */
  readonly last?: Stored;
}

/** Watch events, as the bytes of a chunked response. */
export interface Events extends Expected {
  readonly bytes: readonly Buffer[];
}

/** The lists of `size` objects of a workload. Each reply is rendered and compressed once. */
export class Lists {
  private readonly replies = new Map<string, Buffer>();
  readonly expected: Expected;

  /** `limits` are the page sizes to render ahead, where 0 is the whole list. Each object is at `revision`. */
  constructor(
    readonly workload: Workload,
    readonly size: number,
    limits: readonly number[],
    private readonly revision = 0,
  ) {
    for (const limit of limits) for (let from = 0; from < size; from += limit || size) this.gzipped(from, limit);
    const first = Number(workload.objectAt(0, revision).metadata.resourceVersion);
    const versionSum = size * first + (size * (size - 1)) / 2;
    this.expected = { changes: size, versionSum, last: workload.objectAt(size - 1, revision) };
  }

  /** The page that starts at object `from`, at the API server's level of compression. */
  gzipped(from: number, limit: number): Buffer {
    const key = `${from} ${limit}`;
    if (!this.replies.has(key)) this.replies.set(key, gzipSync(this.render(from, limit), { level: 1 }));
    return this.replies.get(key)!;
  }

  private render(from: number, limit: number): Buffer {
    const { kind, objectAt } = this.workload;
    const to = Math.min(this.size, limit ? from + limit : Infinity);
    const { resourceVersion } = objectAt(this.size - 1, this.revision).metadata;
    const more = to < this.size ? String(to) : undefined;
    const [apiVersion, listKind] = [kind.apiVersion, `${kind.kind}List`];
    // A list of custom resources differs in its order of keys, its last token, and in that its items name their kind.
    const isCustom = apiVersion.includes('.');
    const list = isCustom
      ? { apiVersion, items: [], kind: listKind, metadata: { continue: more ?? '', resourceVersion } }
      : { kind: listKind, apiVersion, metadata: { resourceVersion, continue: more }, items: [] };
    // Item by item, since a page may be longer than the longest string.
    const items = Array.from({ length: to - from }, (_, i) => {
      const item = {
        ...objectAt(from + i, this.revision),
        ...(!isCustom && { kind: undefined, apiVersion: undefined }),
      };
      return Buffer.from((i > 0 ? ',' : '') + JSON.stringify(item));
    });
    const [head, tail] = JSON.stringify(list).split('[]');
    return Buffer.concat([Buffer.from(`${head}[`), ...items, Buffer.from(`]${tail}\n`)]);
  }
}

/** One event in an HTTP chunk of its own, as the API server sends it. */
export function chunkOf(type: string, object: object): string {
  const line = `${JSON.stringify({ type, object })}\n`;
  return `${Buffer.byteLength(line).toString(16)}\r\n${line}\r\n`;
}

/** `count` updates that go round the objects of `lists` in a scattered order. */
export function updatesOf({ workload, size }: Lists, count: number): Events {
  const bytes: Buffer[] = [];
  let [text, versionSum, last] = ['', 0, workload.objectAt(0, 0)];
  for (let n = 0; n < count; n++) {
    last = workload.objectAt((n * 7907) % size, 1 + Math.floor(n / size));
    versionSum += Number(last.metadata.resourceVersion);
    text += chunkOf('MODIFIED', last);
    if (text.length < 2 ** 20 && n < count - 1) continue;
    bytes.push(Buffer.from(text));
    text = '';
  }
  return { bytes, changes: count, versionSum, last };
}
