import { request, type IncomingMessage } from 'node:http';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { probe } from '../../src/testing/controlPlane/probe.js';
import { addressOf, type Address } from './site.js';

/** One change that etcd stored. After a deletion, `object` is the last state. */
export interface Stored {
  readonly revision: number;
  readonly address: Address;
  readonly object: any;
  readonly isDeleted: boolean;
}

const encode = (text: string) => Buffer.from(text).toString('base64');
const decode = (base64: string) => Buffer.from(base64, 'base64').toString();
const OURS = /^\/registry\/(?:sites\.example\.com\/)?(sites|configmaps|secrets)\/(?:sites|directory)\//;
const MARKER = encode('/registry/soak');

/** etcd's own JSON API. What it shows depends on neither rxkube nor the API server's watch cache. */
export class Etcd {
  constructor(private readonly url: string) {}

  /** Makes one more revision, and gives its number. */
  async advance(): Promise<number> {
    return Number((await this.call('/v3/kv/put', { key: MARKER })).header.revision);
  }

  async compact(revision: number): Promise<void> {
    await this.call('/v3/kv/compaction', { revision, physical: true });
  }

  /** Every change to the soak's objects after revision `after`, in order, and the revision that this reaches. */
  async changesAfter(after: number): Promise<{ changes: Stored[]; revision: number }> {
    const revision = await this.advance();
    const range = { key: encode('/registry/'), range_end: encode('/registry0') };
    const watch = request(`${this.url}/v3/watch`, { method: 'POST', agent: false });
    watch.end(JSON.stringify({ create_request: { ...range, start_revision: after + 1, prev_kv: true } }));
    const [response] = (await once(watch, 'response')) as [IncomingMessage];
    const changes: Stored[] = [];
    try {
      for await (const line of createInterface({ input: response })) {
        const { result } = JSON.parse(line);
        if (!result || result.canceled) throw new Error(`etcd ended its watch: ${line}`);
        for (const { type, kv, prev_kv } of result.events ?? []) {
          if (Number(kv.mod_revision) >= revision) return { changes, revision };
          const plural = OURS.exec(decode(kv.key))?.[1];
          if (!plural) continue;
          const isDeleted = type === 'DELETE';
          const object = JSON.parse(decode((isDeleted ? prev_kv : kv).value));
          changes.push({ revision: Number(kv.mod_revision), address: addressOf(plural, object), object, isDeleted });
        }
      }
      throw new Error('etcd closed its watch');
    } finally {
      response.on('error', () => undefined).destroy();
    }
  }

  private async call(path: string, content: object): Promise<any> {
    const { code, body } = await probe({ url: this.url }, path, content);
    if (code !== 200) throw new Error(`etcd answered ${path} with ${code}: ${body}`);
    return JSON.parse(body);
  }
}
