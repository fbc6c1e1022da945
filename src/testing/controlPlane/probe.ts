import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { performance } from 'node:perf_hooks';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** A server, and what it takes to talk to it. */
export interface ProbeTarget {
  readonly url: string;
  readonly ca?: string;
  readonly token?: string;
}

export interface Reply {
  readonly code: number;
  readonly body: string;
}

const POLL_INTERVAL = 100;
const REQUEST_TIMEOUT = 30_000;

/** One GET or, with a `body`, one POST. It needs no `Cluster`, as etcd and the health endpoints have none. */
export function probe({ url, ca, token }: ProbeTarget, path: string, body?: object): Promise<Reply> {
  const request = url.startsWith('https:') ? httpsRequest : httpRequest;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const options = { method: body ? 'POST' : 'GET', headers, ca, agent: false, timeout: REQUEST_TIMEOUT };
  return new Promise((resolve, reject) => {
    const sent = request(url + path, options, (response) => {
      text(response).then((received) => resolve({ code: response.statusCode ?? 0, body: received }), reject);
    });
    sent.on('timeout', () => sent.destroy(new Error(`No reply from ${url}${path}`)));
    sent.on('error', reject).end(body && JSON.stringify(body));
  });
}

/** Asks until the answer is yes, and gives `false` after `timeout`. It keeps real time, as the servers do. */
export async function pollUntil(condition: () => Promise<boolean>, timeout: number): Promise<boolean> {
  const deadline = performance.now() + timeout;
  while (!(await condition())) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_INTERVAL);
  }
  return true;
}
