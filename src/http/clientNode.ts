import type { KubeConfig } from '@kubernetes/client-node';
import type { WebSocketHandler } from '@kubernetes/client-node/dist/web-socket-handler.js';
import { KubeConfigError, messageOf } from '../model/errors/errors.js';

// This is the only file that loads @kubernetes/client-node. The whole of it about doubles the memory of a small process,
// so each part is loaded when it is first needed. `user` names what needs it, for the error.

/** An empty `KubeConfig`. This loads nearly all of client-node. */
export async function newKubeConfig(user: string): Promise<KubeConfig> {
  return new (await loaded(user, () => import('@kubernetes/client-node'))).KubeConfig();
}

/** client-node's WebSocket code, which brings in `ws` and nothing else. */
export async function webSocketHandlerClass(user: string): Promise<typeof WebSocketHandler> {
  return (await loaded(user, () => import('@kubernetes/client-node/dist/web-socket-handler.js'))).WebSocketHandler;
}

async function loaded<M>(user: string, load: () => Promise<M>): Promise<M> {
  try {
    return await load();
  } catch (error) {
    throw new KubeConfigError(`${user} needs @kubernetes/client-node, which failed to load: ${messageOf(error)}`);
  }
}
