// One contender of the benchmark `webhooks`, in a process of its own: `node server.js bare|rxkube CERT_DIR`.
import { Buffer } from 'node:buffer';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { firstValueFrom, ReplaySubject } from 'rxjs';
import * as z from 'zod';

const [contender, certDir] = process.argv.slice(2);
const load = (entry) => import(new URL(entry, process.env.RXKUBE_ENTRY).href);
const { crdsOf, customKind, versionOf } = await load('crd/index.js');

const rest = { image: z.string(), settings: z.record(z.string(), z.string()) };
const App = customKind({
  ...{ group: `${contender}.example.com`, version: 'v1', kind: 'App', plural: 'apps', namespaced: true },
  spec: z.object({ replicas: z.int(), ...rest }),
});
const renaming = (from, to) => (app) => {
  if (!app.spec) return app;
  const { [from]: value, ...spec } = app.spec;
  return { ...app, spec: { ...spec, [to]: value } };
};
const [toStored, fromStored] = [renaming('size', 'replicas'), renaming('replicas', 'size')];
const AppV2 = versionOf(App, { version: 'v2', spec: z.object({ size: z.int(), ...rest }), toStored, fromStored });

const PATCH = [{ op: 'add', path: '/metadata/labels/checked', value: 'true' }];

/** Parses each review and answers it, with no check, limit or deadline. */
async function bare() {
  function responseTo({ uid, objects, desiredAPIVersion: apiVersion }) {
    if (!objects)
      return {
        uid,
        allowed: true,
        patchType: 'JSONPatch',
        patch: Buffer.from(JSON.stringify(PATCH)).toString('base64'),
      };
    const convert = apiVersion === App.apiVersion ? toStored : fromStored;
    return {
      uid,
      result: { status: 'Success' },
      convertedObjects: objects.map((each) => ({ ...convert(each), apiVersion })),
    };
  }
  const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(`${certDir}/${name}`));
  const server = createServer({ key, cert, keepAliveTimeout: 120_000 }, (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const { apiVersion, kind, request: review } = JSON.parse(Buffer.concat(chunks).toString());
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ apiVersion, kind, response: responseTo(review) }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function rxkube() {
  const [{ connect }, { Pod }, webhooks] = await Promise.all(
    ['', 'kinds/', 'webhooks/'].map((folder) => load(`${folder}index.js`)),
  );
  const hooks = [
    webhooks.mutating(Pod, (draft) => void (draft.metadata.labels.checked = 'true'), { name: 'mutate' }),
    webhooks.converting([App, AppV2]),
  ];
  const url = (port) => `https://127.0.0.1:${port}`;
  const events$ = new ReplaySubject(1);
  webhooks
    .webhookServer(connect(), hooks, { name: 'bench', namespace: 'default', port: 0, url, certDir })
    .subscribe(events$);
  return (await firstValueFrom(events$)).port;
}

const port = await { bare, rxkube }[contender]();
const [definition] = crdsOf([App, AppV2], { conversion: { url: `https://127.0.0.1:${port}` } });
process.on('message', () => process.send({ port, definition, cpu: process.cpuUsage() }));
process.send('loaded');
