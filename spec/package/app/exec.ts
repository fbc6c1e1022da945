import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, exec, kubeConfigOf } from 'rxkube';
import { WebSocketServer } from 'ws';

/** Runs a command on a stand-in API server. `look` is called after that, and again after `kubeConfigOf`. */
export async function runCommand(look) {
  const server = createServer();
  new WebSocketServer({ server }).on('connection', (socket) => {
    socket.send(Buffer.from('\x01done'));
    socket.send(Buffer.from('\x03{"status":"Success"}'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kubeConfig = {
    clusters: [{ name: 'a', cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
    contexts: [{ name: 'a', context: { cluster: 'a' } }],
    'current-context': 'a',
  };
  writeFileSync('kubeconfig', JSON.stringify(kubeConfig));
  const cluster = connect({ kubeConfig: 'kubeconfig' });
  try {
    const { stdout } = await exec(cluster, { namespace: 'default', name: 'web' }, ['true']);
    return [stdout, look(), (await kubeConfigOf(cluster)).getCurrentContext(), look()];
  } finally {
    cluster.close();
    server.close();
  }
}
