import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Pod } from 'rxkube/kinds';
import { fixture } from 'rxkube/testing';

export const pod = (namespace: string, name: string, status: object = { phase: 'Running' }) =>
  fixture(Pod, { metadata: { namespace, name }, status });

/** The status of a pod whose container cannot start. */
export const stuck = (message: string) => ({ containerStatuses: [{ name: 'web', state: { waiting: { message } } }] });

/** The events of the dashboard's stream, without its heartbeats. */
export async function* eventsIn(response: Readable): AsyncGenerator<any> {
  for await (const line of createInterface({ input: response })) {
    if (line && line !== 'data: {}') yield JSON.parse(line.replace(/^data: /, ''));
  }
}

/** The view that a client has after one more event. */
export function applied(view: any, { whole, ...tables }: any): any {
  if (whole) return tables;
  const merged = (name: string) =>
    Object.entries({ ...view[name], ...tables[name] }).filter(([, value]) => value !== null);
  return Object.fromEntries(Object.keys(view).map((name) => [name, Object.fromEntries(merged(name))]));
}
