import { isDeepStrictEqual } from 'node:util';
import { asyncScheduler } from 'rxjs';
import type { ResourceRequest } from '../../../src/model/request.js';
import type { Transport } from '../../../src/model/transport.js';
import { MemoryServer } from '../../../src/testing/memory/memoryServer.js';
import { memoryTransport } from '../../../src/testing/memory/memoryTransport.js';
import { eventually } from '../../support/eventually.js';
import { Client, type OpenWatch } from '../client.js';
import { gadgetDefinition } from '../kinds.js';
import { SUBJECTS, type Subject } from './contents.js';
import { Dice } from './dice.js';
import { randomRequest, type Seen } from './requests.js';
import { Transcript } from './transcript.js';

const STEPS = 30;

/** The first thing on which the servers disagree, with the requests that led to it. */
export interface Disagreement {
  requests: string[];
  real: unknown;
  memory: unknown;
}

/** One server's side of a sequence. */
class Side {
  private readonly seen: Seen = { versions: new Map() };
  private readonly transcript = new Transcript();
  private watches: OpenWatch[] = [];

  constructor(
    readonly client: Client,
    private readonly subject: Subject,
    private readonly seed: number,
  ) {}

  async open(): Promise<void> {
    const { kind } = this.subject;
    await this.client.open();
    this.watches = [
      await this.client.watch(kind),
      await this.client.watch(kind, { labelSelector: 'a=x' }, { metadataOnly: true }),
    ];
  }

  async step(step: number) {
    const request = randomRequest(new Dice(`${this.seed} ${step}`), this.subject, this.seen, step);
    const { code, body } = await this.client.send(request);
    if (code < 300 && body.kind === request.kind.kind && !request.query?.dryRun) {
      this.seen.versions.set(body.metadata.name, [...(this.seen.versions.get(body.metadata.name) ?? []), body]);
    }
    if (request.verb === 'list') {
      this.seen.nextPage = body.metadata.continue ? { ...request.query, continue: body.metadata.continue } : undefined;
    }
    return { request, body, reply: this.transcript.of({ code, body }) };
  }

  /** All events so far. One last object, which both watches see, shows that none is still on its way. */
  async events() {
    const { kind, content } = this.subject;
    const metadata = { labels: { a: 'x' } };
    for (let attempt = 0; ; attempt++) {
      const { code } = await this.client.create(kind, 'last', { ...content(new Dice(`${attempt}`)), metadata });
      if (code === 201) break;
      if (code !== 400 && code !== 422) throw new Error(`The last create got ${code}`);
    }
    await eventually(() => this.watches.every(({ frames }) => frames.at(-1)?.object.metadata.name === 'last'));
    return this.transcript.of(this.watches.map(({ frames }) => frames));
  }
}

/**
 * Sends one random sequence to a real server, which must run no garbage collector, and to a fresh in-memory one.
 * `onReply` hears of each request on which they agree.
 */
export async function runSequence(
  transport: Transport,
  seed: number,
  onReply: (request: ResourceRequest, code: number) => void,
): Promise<Disagreement | undefined> {
  // Whether a write changes `managedFields` depends on the second in which it lands, so memory follows the real clock.
  let now = 0;
  const scheduler = { now: () => now, schedule: asyncScheduler.schedule.bind(asyncScheduler) };
  const server = new MemoryServer({ objects: [gadgetDefinition], garbageCollection: false, scheduler });
  const namespace = `sequence-${seed}-${Date.now()}`;
  const subject = SUBJECTS[seed % SUBJECTS.length];
  const [real, memory] = [transport, memoryTransport(server)].map(
    (each) => new Side(new Client(each, namespace), subject, seed),
  );
  const requests: string[] = [];
  const differ = (a: unknown, b: unknown) => (isDeepStrictEqual(a, b) ? undefined : { requests, real: a, memory: b });
  try {
    await Promise.all([real.open(), memory.open()]);
    for (let step = 0; step < STEPS; step++) {
      const sent = Date.now();
      const { request, body, reply } = await real.step(step);
      now = Math.max(sent, ...(body.metadata?.managedFields ?? []).map(({ time }) => Date.parse(time) || 0));
      requests.push(`${reply.code} ${JSON.stringify({ ...request, kind: request.kind.kind })}`);
      const disagreement = differ(reply, (await memory.step(step)).reply);
      if (disagreement) return disagreement;
      onReply(request, reply.code);
    }
    return differ(await real.events(), await memory.events());
  } finally {
    real.client.close();
    memory.client.close();
  }
}
