import type { Socket } from 'node:net';

/** Of each sort. An API server opens a connection for each call that is under way, and keeps some open afterwards. */
export const MOST_CONNECTIONS = 1024;

/**
 * Keeps the number of connections bounded, with no refusal of a new one: clients that only hold connections open could
 * otherwise lock the API server out. Those that have sent a review and those that have not are counted apart, so neither
 * sort can push the other out. In each, the longest unused gives way.
 */
export class Connections {
  /** By the client's address, which the TCP socket and the TLS socket over it have in common. */
  private readonly strangers = new Map<string, Socket>();
  private readonly callers = new Map<string, Socket>();

  /** Takes a TCP socket, before its handshake. */
  add(socket: Socket): void {
    const key = keyOf(socket);
    enter(this.strangers, key, socket);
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
    if (socket) enter(this.callers, key, socket);
  }

  /** Node's own `closeAllConnections` misses one that is in its handshake. */
  closeAll(): void {
    for (const socket of [...this.strangers.values(), ...this.callers.values()]) socket.destroy();
  }
}

function enter(group: Map<string, Socket>, key: string, socket: Socket): void {
  for (const [oldestKey, oldest] of group) {
    if (group.size < MOST_CONNECTIONS) break;
    group.delete(oldestKey);
    oldest.destroy();
  }
  group.set(key, socket);
}

function keyOf({ remoteAddress, remotePort }: Socket): string {
  return `${remoteAddress} ${remotePort}`;
}
