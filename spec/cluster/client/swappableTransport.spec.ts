import { describe, expect, it, jest } from '@jest/globals';
import { Subject } from 'rxjs';
import { swappableTransport } from '../../../src/cluster/client/swappableTransport.js';

function fake(host = 'host') {
  const [replies, frames] = [new Subject(), new Subject()];
  return { replies, frames, request: () => replies, watch: () => frames, host: () => host, close: jest.fn() };
}

describe('swappableTransport', () => {
  it('sends what follows a swap through the new transport, and closes an idle old one', () => {
    const [old, next] = [fake('old'), fake('next')];
    const transport = swappableTransport(old);
    const request$ = transport.request({});
    transport.swap(next);
    request$.subscribe();
    expect([old.replies.observed, next.replies.observed, transport.host()]).toEqual([false, true, 'next']);
    expect([old.close.mock.calls.length, next.close.mock.calls.length]).toEqual([1, 0]);
  });

  it('ends an open watch cleanly, and one that resumes at once is on the new transport', () => {
    const [old, next] = [fake(), fake()];
    const transport = swappableTransport(old);
    transport.watch({}).subscribe({ complete: () => transport.watch({}).subscribe() });
    transport.swap(next);
    expect([old.frames.observed, next.frames.observed]).toEqual([false, true]);
    expect(old.close).toHaveBeenCalledTimes(1);
  });

  it('lets a request finish on the old transport before closing that', () => {
    const old = fake();
    const transport = swappableTransport(old);
    const replies = [];
    transport.request({}).subscribe((reply) => replies.push(reply));
    transport.swap(fake());
    expect(old.close).not.toHaveBeenCalled();
    old.replies.next('created');
    old.replies.complete();
    expect(replies).toEqual(['created']);
    expect(old.close).toHaveBeenCalledTimes(1);
  });

  it('closes every transport once, and stays closed through a later swap', () => {
    const all = [fake(), fake(), fake()];
    const transport = swappableTransport(all[0]);
    const request = transport.request({}).subscribe();
    transport.swap(all[1]);
    transport.close();
    request.unsubscribe();
    transport.swap(all[2]);
    expect(all.map(({ close }) => close.mock.calls.length)).toEqual([1, 1, 1]);
  });
});
