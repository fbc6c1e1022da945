import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { request as send, type Cluster } from '../../../src/cluster/index.js';
import { installCrds, type CustomKind } from '../../../src/crd/index.js';
import { CustomResourceDefinition } from '../../../src/kinds/index.js';
import { groupOf } from '../../../src/model/kind.js';
import { answerConversion } from '../../../src/webhooks/conversion/answerConversion.js';
import { converting } from '../../../src/webhooks/conversion/converting.js';
import type { ConversionHook } from '../../../src/webhooks/hooks.js';
import { authority } from '../../http/support/certificates.js';
import { eventually } from '../../support/eventually.js';
import { silentLogger } from '../../support/loggers.js';

/** The name of a kind's definition, as a ref. */
export const definitionOf = (kind: CustomKind) => ({ name: `${kind.plural}.${groupOf(kind.apiVersion)}` });

/** A conversion webhook on loopback and nothing else, whose hooks change with each `install`. */
export async function startConversionServer(cluster: Cluster) {
  const ca = authority();
  const hooks = new Map<string, ConversionHook>();
  const server = createServer(ca.issue('webhook', ['127.0.0.1']), (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      response.setHeader('content-type', 'application/json');
      response.end(answerConversion([...hooks.values()], Buffer.concat(chunks).toString(), silentLogger)?.text);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const conversion = { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const caBundle = Buffer.from(ca.cert).toString('base64');

  const webhook = {
    conversion,
    caBundle,
    /** Installs the versions, puts the CA in as another field manager, and waits until the server uses them. */
    async install(...kinds: CustomKind[]) {
      const [stored, other] = kinds as [CustomKind, CustomKind];
      const metadata = definitionOf(stored);
      hooks.set(metadata.name, converting(kinds));
      await installCrds(cluster, kinds, { conversion });
      const spec = { conversion: { webhook: { clientConfig: { caBundle } } } };
      await cluster.apply(CustomResourceDefinition, { metadata, spec } as never, { fieldManager: 'injector' });
      const hash = createHash('sha256').update(`${stored.apiVersion}/${stored.kind}`).digest().toString('base64', 0, 8);
      const discovery = { verb: 'get', path: `/apis/${stored.apiVersion}` } as const;
      await eventually(async () => JSON.stringify(await send(cluster, discovery)).includes(hash));
      const trial = { metadata: { namespace: 'default', name: 'trial' }, spec: {} };
      // Storing an object through another version needs the webhook.
      await eventually(() => cluster.apply(other, trial, { fieldManager: 'trial' }));
      await eventually(() => cluster.delete(stored, trial.metadata));
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return webhook;
}
