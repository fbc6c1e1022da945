import type { Socket } from 'node:net';

/** An API server opens a connection for each call that is under way, and keeps some of them open afterwards. */
export const MOST_CONNECTIONS = 2048;

/**
 * Keeps the number of connections bounded, with no refusal of a new one: clients that only hold connections open could
 * otherwise lock the API server out. It closes the oldest that has never sent a review, or else the longest unused.
 */
export class Connections {
  /** By the client's address, which the TCP socket and the TLS socket over it have in common. */
  private readonly strangers = new Map<string, Socket>();
  private readonly callers = new Map<string, Socket>();

  /** Takes a TCP socket, before its handshake. */
  add(socket: Socket): void {
    const key = keyOf(socket);
    if (this.strangers.size + this.callers.size >= MOST_CONNECTIONS) {
      const group = this.strangers.size > 0 ? this.strangers : this.callers;
      const [[oldestKey, oldest]] = group as Iterable<[string, Socket]> as [[string, Socket]];
      group.delete(oldestKey);
      oldest.destroy();
    }
    this.strangers.set(key, socket);
    socket.once('close', () => {
      for (const group of [this.strangers, this.callers]) if (group.get(key) === socket) group.delete(key);
    });
  }

  /** Notes that a well-formed review has come over this connection. */
  noteReview(secured: Socket): void {
    const key = keyOf(secured);
    const socket = this.callers.get(key) ?? this.strangers.get(key);
    this.strangers.delete(key);
    this.callers.delete(key);
    if (socket) this.callers.set(key, socket);
  }

  /** Closes those that have sent no review. Node's own `closeIdleConnections` misses one that is in its handshake. */
  closeStrangers(): void {
    for (const socket of this.strangers.values()) socket.destroy();
  }

  closeAll(): void {
    this.closeStrangers();
    for (const socket of this.callers.values()) socket.destroy();
  }
}

function keyOf({ remoteAddress, remotePort }: Socket): string {
  return `${remoteAddress} ${remotePort}`;
}
