import { AsyncResource } from 'node:async_hooks';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers';
import { Observable } from 'rxjs';
import { LinkedList, type ListNode } from '../model/linkedList.js';

/** Taking in this many bytes of objects takes some tens of milliseconds. */
export const BYTES_PER_TURN = 2 ** 19;

/** Opening a connection and sending a request takes about as long as this many bytes. */
export const OPENING_BYTES = 2 ** 13;

/** Few bytes may still be much work: a 410 closes a connection and starts a list. */
const LEAST_BYTES = 2 ** 11;

interface Task {
  readonly bytes: number;
  readonly work: () => void;
  node?: ListNode<Task>;
}

// One for the process, like the event loop: the replies of 200 clusters hold it as long as those of 200 namespaces.
const waiting = new LinkedList<Task>();
let bytesLeft = BYTES_PER_TURN;

/** {@link inTurn}, as an Observable that emits once. */
export function turnFor(bytes: number): Observable<void> {
  return new Observable((subscriber) => {
    inTurn(bytes, () => {
      subscriber.next();
      subscriber.complete();
    });
  });
}

/**
 * Calls `work` at once, or in a later turn of the event loop when this one has had its share of bytes. Calls are made in
 * order. `source` is paused meanwhile, so that what follows waits in the server.
 *
 * Node handles every socket that is ready before it runs a timer, so many lists or watches together would otherwise be
 * one stall.
 */
export function inTurn(bytes: number, work: () => void, source?: Readable): void {
  if (bytesLeft > 0 && !waiting.first) return take(bytes, work);
  source?.pause();
  const task: Task = { bytes, work: AsyncResource.bind(() => (source?.resume(), work())) };
  task.node = waiting.push(task);
}

function take(bytes: number, work: () => void): void {
  bytesLeft -= Math.max(bytes, LEAST_BYTES);
  if (bytesLeft <= 0) setImmediate(nextTurn);
  work();
}

function nextTurn(): void {
  bytesLeft = BYTES_PER_TURN;
  for (let task; bytesLeft > 0 && (task = waiting.first);) {
    waiting.remove(task.node!);
    take(task.bytes, task.work);
  }
}
