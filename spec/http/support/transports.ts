import { inspect } from 'node:util';
import { lastValueFrom, VirtualTimeScheduler } from 'rxjs';
import { httpTransport, type HttpTransportOptions } from '../../../src/http/httpTransport.js';
import { defineKind } from '../../../src/model/kind.js';
import type { ResourceRequest, Transport } from '../../../src/model/transport.js';
import { afterTest } from './servers.js';

export const kind = defineKind<any>({ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true });
export const GET: ResourceRequest = { verb: 'get', kind, namespace: 'shop', name: 'settings' };
export const LIST: ResourceRequest = { verb: 'list', kind };
export const WATCH: ResourceRequest = { verb: 'watch', kind };
export const CREATE: ResourceRequest = { verb: 'create', kind, namespace: 'shop', body: { metadata: { name: 'new' } } };

/** A transport that is closed when the test has ended, and that never looks at this machine's own kubeconfig. */
export function open(options: HttpTransportOptions): Transport {
  const transport = httpTransport({ machine: { env: {}, serviceAccount: '' }, ...options });
  afterTest(() => transport.close());
  return transport;
}

export const ask = (transport: Transport, request = GET) => lastValueFrom(transport.request(request));

/** The error with which `work` fails. */
export async function failureOf(work: Promise<unknown> | (() => unknown)): Promise<any> {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    return error;
  }
  throw new Error('It did not fail');
}

/** All that a logger could print of an error: its message, stack, fields and causes. */
export const everythingIn = (error: unknown) => inspect(error, { depth: Infinity, showHidden: true });

/** A scheduler whose time starts at 0 and moves only with `advance`. */
export function manualClock() {
  const scheduler = new VirtualTimeScheduler();
  const advance = (ms: number) => {
    scheduler.maxFrames = scheduler.frame + ms;
    scheduler.flush();
    scheduler.frame = scheduler.maxFrames;
  };
  return { scheduler, advance };
}
