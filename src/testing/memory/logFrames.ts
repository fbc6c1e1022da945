import { from, isObservable, Observable } from 'rxjs';
import type { Pod } from '../../kinds/workloads.js';
import { aString, listOf } from '../../model/options.js';
import { isFollowed } from '../../model/request.js';
import { timestampOf } from '../../model/timestamps.js';
import type { StreamFrame } from '../../model/transport.js';
import type { RoutedRequest } from './routing.js';

/**
 * Serves a handler's log as a kubelet would. The lines have no times of their own, so `sinceTime` and `sinceSeconds` select
 * them all, and each is stamped a nanosecond after the one before, from the pod's creation.
 */
export function logFrames(
  log: string | readonly string[] | Observable<string>,
  pod: Pod,
  request: RoutedRequest,
): Observable<StreamFrame> {
  if (typeof log !== 'string' && !isObservable(log)) listOf(aString)(log, 'The result of the handler "logs"');
  const texts$ = typeof log === 'string' ? from(log ? [log] : []) : from(log);
  const { tailLines = Infinity, limitBytes = Infinity, timestamps } = request.query ?? {};
  const created = timestampOf(Date.parse(pod.metadata.creationTimestamp ?? '') || 0);

  return new Observable((client) => {
    let count = 0;
    let room = Number(limitBytes);
    let backlog: string[] | undefined = [];
    const stamp = () => (timestamps ? created.replace('Z', `.${String(++count).padStart(9, '0')}Z `) : '');
    function send(line: string): void {
      const bytes = Buffer.from(line).subarray(0, room);
      room -= bytes.length;
      client.next({ type: 'STDOUT', bytes });
    }
    function flush(): void {
      const lines = backlog ?? [];
      backlog = undefined;
      lines.slice(Math.max(0, lines.length - Number(tailLines))).forEach(send);
    }

    client.next({ type: 'OPENED', code: 200 });
    const source = texts$.subscribe({
      next(text) {
        for (const line of String(text).replace(/\n$/, '').split('\n')) {
          if (backlog) backlog.push(`${stamp()}${line}\n`);
          else send(`${stamp()}${line}\n`);
        }
      },
      error: (error: unknown) => (flush(), client.error(error)),
      complete: () => (flush(), client.complete()),
    });
    flush();
    if (!isFollowed(request)) client.complete();
    return source;
  });
}
