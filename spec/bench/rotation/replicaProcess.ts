// One replica of an operator that has nothing but hooks. It tells its parent the port of its probes.
import { subscribe } from 'node:diagnostics_channel';
import { connect, run } from 'rxkube';
import { ConfigMap } from 'rxkube/kinds';
import { mutating, validating, webhookServer } from 'rxkube/webhooks';

const { kubeConfig, ...options } = JSON.parse(process.argv[2]!);
const cluster = connect({ kubeConfig });
const only = { namespaceSelector: { 'kubernetes.io/metadata.name': 'load' } };
const hooks = [
  mutating(ConfigMap, (draft) => void (draft.data = { reviewed: 'yes' }), only),
  validating(ConfigMap, () => undefined, only),
];

// The API server would not notice a bad leaf on a connection that it keeps. Most are kept, to try the draining too.
let replies = 0;
subscribe('http.server.request.start', ({ response }: any) => {
  if (++replies % 10 === 0) response.setHeader('connection', 'close');
});

await run((until) => until, {
  http: { port: 0, onListening: (probes) => process.send!({ probes }) },
  services: (until) => webhookServer(cluster, hooks, { ...options, until }),
});
cluster.close();
process.disconnect();
