import { jest } from '@jest/globals';
import { Observable, type Subscriber } from 'rxjs';
import { createCluster } from '../../../src/cluster/createCluster.js';
import { defineKind, type ClusterScoped, type Namespaced } from '../../../src/model/index.js';
import { cloneJson } from '../../../src/model/json.js';
import { isMetadataOnly, patchTypeOf, type ClusterRequest } from '../../../src/model/request.js';
import type { Decoding } from '../../../src/model/transport.js';
import { recordingLogger } from '../../support/loggers.js';

export type Thing = Namespaced<'Thing', { spec?: any; status?: any }>;
export const Thing = defineKind<Thing>({
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  plural: 'things',
  namespaced: true,
});

export type Zone = ClusterScoped<'Zone'>;
export const Zone = defineKind<Zone>({
  apiVersion: 'example.com/v1',
  kind: 'Zone',
  plural: 'zones',
  namespaced: false,
});

/** A Thing as a server sends it. */
export function thing(name: string, version = 1, body: any = {}): any {
  const metadata = { namespace: 'ns', name, uid: `uid-${name}`, resourceVersion: String(version), ...body.metadata };
  return { apiVersion: Thing.apiVersion, kind: 'Thing', ...body, metadata };
}

/** One request that reached the transport, and the server's end of it. */
export class Call {
  readonly at = Date.now();

  constructor(
    readonly request: any,
    private readonly subscriber: Subscriber<any>,
  ) {}

  get isOpen() {
    return !this.subscriber.closed;
  }

  reply(body: unknown, code = 200, retryAfter?: number) {
    const reply = { code, body: cloneJson(body), retryAfter };
    this.subscriber.next(this.request.verb === 'watch' ? { type: 'REFUSED', reply } : reply);
    this.end();
  }

  page(items: unknown[], version: number | string = 1, more?: string) {
    this.reply({ metadata: { resourceVersion: String(version), continue: more }, items });
  }

  refuse(code: number, status: object = {}, retryAfter?: number) {
    this.reply({ kind: 'Status', code, ...status }, code, retryAfter);
  }

  open() {
    this.subscriber.next({ type: 'OPENED' });
    return this;
  }

  event(type: string, object: unknown) {
    this.subscriber.next({ type, object: cloneJson(object) });
  }

  end() {
    this.subscriber.complete();
  }

  fail(error: unknown = new Error('connection reset')) {
    this.subscriber.error(error);
  }
}

/** A cluster whose server is the test. It answers each call later, or synchronously from `answer`. */
export function scriptedCluster(answer: (call: Call) => void = () => undefined, options = {}) {
  const calls: Call[] = [];
  const exchange = (request: ClusterRequest, decoding: Decoding) =>
    new Observable<any>((subscriber) => {
      calls.push(
        new Call(
          { ...request, ...decoding, patchType: patchTypeOf(request), metadataOnly: isMetadataOnly(request) },
          subscriber,
        ),
      );
      answer(calls.at(-1)!);
    });
  const transport = { request: exchange, watch: exchange, defaultNamespace: async () => 'home', close: jest.fn() };
  const logger = recordingLogger();
  const last = () => calls.at(-1)!;
  return {
    cluster: createCluster({ name: 'test', transport, logger, ...options }),
    transport,
    logger,
    calls,
    last,
    verbs: () => calls.map(({ request }) => request.verb).join(' '),
    /** Answers the pending list, opens the watch that follows, and gives that. */
    sync(items: unknown[] = [], version: number | string = 1) {
      last().page(items, version);
      return last().open();
    },
  };
}
